//! Arithmetic is Rust's: the same bits on every device, a NaN's sign and payload aside.
//!
//! Operands come from buffers, so that nothing is computed at build time.

use std::fmt::Debug;
use std::hint::black_box;

use fastrand::Rng;

use crate::support::*;

/// Runs `f` on each input, in a kernel and on the host.
///
/// Results are compared as text, which tells every float from every other but no NaN from another.
#[track_caller]
pub(super) fn compare<In, Out, F>(queue: &Queue, inputs: &[In], f: F) -> Outcome
where
    In: DeviceCopy + Debug,
    Out: DeviceCopy + Debug,
    F: Fn(In) -> Out + Copy + Send + Sync + 'static,
{
    let (from, to) = (Buffer::from(inputs), filled([inputs.len()], None));
    let kernel = kernel!([f = DeviceFn::new(f), from = from.read(), to = to.each_mut()] |i: Item| {
        *to = Some(f(from[i]));
    });
    queue.parallel_for(inputs.len(), kernel)?;
    for (&input, found) in inputs.iter().zip(to.to_vec()?) {
        assert_eq!(format!("{found:?}"), format!("{:?}", Some(f(input))), "for {input:?}");
    }
    Ok(())
}

fn pairs<T: Copy>(values: &[T]) -> Vec<(T, T)> {
    ids([values.len(); 2]).map(|[a, b]| (values[a], values[b])).collect()
}

/// Values on either side of each integer type's limits, and some of every length.
fn integers() -> Vec<u128> {
    let mut rng = Rng::with_seed(1);
    let powers = [0, 7, 8, 15, 16, 24, 31, 32, 53, 63, 64, 127].map(|bit| 1u128 << bit);
    let edges =
        powers.into_iter().flat_map(|power| [power - 1, power, power + 1, power.wrapping_neg()]);
    edges.chain((0..128).step_by(5).map(|shift| rng.u128(..) >> shift)).collect()
}

macro_rules! floats {
    ($($module:ident: $float:ident $bits:ident),*) => {$(
        mod $module {
            use super::*;

            /// The special values, ties, limits of casts, and random ones, both near 1 and not.
            fn values() -> Vec<$float> {
                let mut rng = Rng::with_seed(2);
                let tiny = $float::MIN_POSITIVE;
                let mut values = vec![0.0, $float::from_bits(1), tiny.next_down(), tiny];
                values.extend([0.1, $float::next_down(0.5), 0.5, 1.0, 1.5, 2.5, 3.0, 300.0, 1e10]);
                values.extend([$float::MAX, $float::INFINITY, $float::NAN]);
                for bit in [7, 16, 31, 32, 63, 64, 127] {
                    let limit = (1u128 << bit) as $float;
                    values.extend([limit.next_down(), limit]);
                }
                values.extend((0..12).map(|_| $float::from_bits(rng.$bits(..))));
                values.extend((0..12).map(|_| rng.u64(..) as $float / 1e18));
                values.iter().flat_map(|&value| [value, -value]).collect()
            }

            pub(super) fn operators(queue: &Queue) -> Outcome {
                compare(queue, &pairs(&values()), |(a, b)| [a + b, a - b, a * b, a / b, 1.0 / a])
            }

            pub(super) fn remainder(queue: &Queue) -> Outcome {
                compare(queue, &pairs(&values()), |(a, b)| [a % b, a % 3.0, a.rem_euclid(b)])
            }

            pub(super) fn sqrt_and_mul_add(queue: &Queue) -> Outcome {
                compare(queue, &pairs(&values()), |(a, b)| {
                    [a.sqrt(), 1.0 / b.sqrt(), a.mul_add(b, -(a * b)), a.mul_add(a, b)]
                })
            }

            pub(super) fn rounding(queue: &Queue) -> Outcome {
                compare(queue, &values(), |a| {
                    let whole = [a.floor(), a.ceil(), a.trunc(), a.round(), a.round_ties_even()];
                    (whole, a.fract(), a.abs())
                })
            }

            pub(super) fn comparisons(queue: &Queue) -> Outcome {
                // Adding zero hides the sign of a zero, which Rust leaves open for `min` and `max`.
                compare(queue, &pairs(&values()), |(a, b)| {
                    let picks = [a.min(b) + 0.0, a.max(b) + 0.0, a.copysign(b), a.clamp(-1.0, 2.0)];
                    ([a < b, a <= b, a == b, a != b, a.is_normal()], a.partial_cmp(&b), picks)
                })
            }

            pub(super) fn casts(queue: &Queue) -> Outcome {
                compare(queue, &values(), |a| {
                    let signed = (a as i8, a as i16, a as i32, a as i64, a as i128);
                    let unsigned = (a as u8, a as u16, a as u32, a as u64, a as u128);
                    (signed, unsigned, a as f32, a as f64)
                })?;
                compare(queue, &integers(), |n| {
                    let signed = [n as i8 as $float, n as i32 as _, n as i64 as _, n as i128 as _];
                    (signed, [n as u16 as $float, n as u32 as _, n as u64 as _, n as _])
                })
            }

            pub(super) fn powi(queue: &Queue) -> Outcome {
                // Rust promises no precision, so these are cases that any method gets exactly.
                let bases = [0.0, 1.0, -1.0, 2.0, -2.0, 0.5, $float::INFINITY, $float::NAN];
                let powers = [0, 1, 2, 3, -1, -2, 31, -100, i32::MAX, i32::MIN];
                let mut inputs = Vec::from_iter(ids([8, 10]).map(|[b, p]| (bases[b], powers[p])));
                inputs.extend([(3.0, 13), (-1.5, 7), (10.0, 9)]);
                compare(queue, &inputs, |(x, power): ($float, i32)| [x.powi(power), x.powi(3)])
            }
        }
    )*};
}
floats!(single: f32 u32, double: f64 u64);

/// `+ - * /` are correctly rounded, and keep subnormals.
#[apply(case)]
fn float_operators(queue: &Queue) -> Outcome {
    single::operators(queue)?;
    double::operators(queue)
}

/// `%` is exact, so `1e10 % 3` is 1.
#[apply(case)]
fn float_remainder(queue: &Queue) -> Outcome {
    single::remainder(queue)?;
    double::remainder(queue)
}

/// `sqrt` and `mul_add` round once.
#[apply(case)]
fn sqrt_and_mul_add(queue: &Queue) -> Outcome {
    single::sqrt_and_mul_add(queue)?;
    double::sqrt_and_mul_add(queue)
}

/// 4.17.4: `round` takes ties away from zero, and each function keeps a zero's sign.
#[apply(case)]
fn float_rounding(queue: &Queue) -> Outcome {
    single::rounding(queue)?;
    double::rounding(queue)
}

/// 4.17.4: a NaN is unordered, and `min` and `max` ignore one.
#[apply(case)]
fn float_comparisons(queue: &Queue) -> Outcome {
    single::comparisons(queue)?;
    double::comparisons(queue)
}

/// Casts to integers saturate and send NaN to zero; casts to floats round to nearest.
#[apply(case)]
fn casts(queue: &Queue) -> Outcome {
    single::casts(queue)?;
    double::casts(queue)
}

/// `powi` works with an exponent known only at run time.
#[apply(case)]
fn powi(queue: &Queue) -> Outcome {
    single::powi(queue)?;
    double::powi(queue)
}

macro_rules! compare_integers {
    ($queue:ident: $($type:ty),*) => {$(
        let values = Vec::from_iter(integers().into_iter().map(|n| n as $type));
        compare($queue, &pairs(&values), |(a, b)| {
            let by = b as u32;
            (
                [a.overflowing_add(b), a.overflowing_sub(b), a.overflowing_mul(b)],
                [a.checked_div(b), a.checked_rem(b), a.checked_rem_euclid(b), a.checked_shl(by)],
                [a.saturating_add(b), a.saturating_sub(b), a.min(b), a / 7, a.wrapping_pow(by % 9)],
                [a.wrapping_shr(by), a.rotate_left(by), a.swap_bytes(), a.reverse_bits()],
                [a.count_ones(), a.leading_zeros(), a.trailing_zeros()],
                a.cmp(&b),
            )
        })?;
    )*};
}

/// Integers narrower than a GPU's registers still wrap at their own width.
#[apply(case)]
fn narrow_integers(queue: &Queue) -> Outcome {
    compare_integers!(queue: i8, u8, i16);
    Ok(())
}

/// Division, shifts, overflow flags and bit counts.
#[apply(case)]
fn native_integers(queue: &Queue) -> Outcome {
    compare_integers!(queue: i32, u32, i64, u64);
    Ok(())
}

/// GPUs have no instructions for these.
#[apply(case)]
fn wide_integers(queue: &Queue) -> Outcome {
    compare_integers!(queue: i128, u128);
    Ok(())
}

/// Without an option, a product is rounded before it is added. With `fma` it need not be.
#[apply(case)]
fn only_an_option_allows_fusing(queue: &Queue) -> Outcome {
    // Both squares end in a bit that rounding drops.
    let (a, b) = (1.0 + 1.0 / 8192.0f32, 1.0 + 1.0 / 134_217_728.0f64);
    let (c, d) = (-black_box(a * a), -black_box(b * b));
    let fused = (a.mul_add(a, c), b.mul_add(b, d));
    assert!(fused.0 > 0.0 && fused.1 > 0.0);
    // All three call it, and one kernel's option must not reach another's copy.
    #[inline(never)]
    fn residue((a, c): (f32, f32), (b, d): (f64, f64)) -> (f32, f64) {
        (a * a + c, b * b + d)
    }
    let (x, y, out) = ((a, c), (b, d), filled([1], (1.0, 1.0)));
    let is_allowed = |(s, t)| [0.0, fused.0].contains(&s) && [0.0, fused.1].contains(&t);

    queue.single_task(kernel!(
        #[fma]
        [x, y, out = out.each_mut()]
            || *out = residue(x, y)
    ))?;
    let with_fma = out.host_read()?[0];
    assert!(is_allowed(with_fma), "{with_fma:?}");
    if queue.device().backend() == Backend::Cuda {
        assert_eq!(with_fma, fused, "the option did not reach the image");
    }
    queue.single_task(kernel!([x, y, out = out.each_mut()] || *out = residue(x, y)))?;
    expect(&out, [(0.0, 0.0)])?;
    queue.fill(&out, (1.0, 1.0))?;
    queue.single_task(kernel!(
        #[fast_math]
        [x, y, out = out.each_mut()]
            || *out = residue(x, y)
    ))?;
    assert!(is_allowed(out.host_read()?[0]));
    Ok(())
}

/// Sums are not reordered: this one is 0 only from left to right.
#[apply(case)]
fn sums_keep_their_order(queue: &Queue) -> Outcome {
    let mut terms = [1.0f32; 64];
    (terms[0], terms[63]) = (1e8, -1e8);
    compare(queue, &[terms], |terms| terms.iter().sum::<f32>())
}

/// Overflow panics in a kernel just when it does on the host.
#[apply(case)]
fn overflow_checks_follow_the_profile(queue: &Queue) -> Outcome {
    // The suite's profiles turn both on or both off.
    let is_checked = cfg!(debug_assertions);
    let data = Buffer::from([u8::MAX]);
    let result = queue.single_task(kernel!([x = data.each_mut()] || *x += 2))?.wait();
    if !is_checked {
        return expect(&data, [1]);
    }
    assert_mentions(&refused(result, Errc::Kernel), "attempt to add with overflow");
    Ok(())
}

/// So does a debug assertion.
#[apply(case)]
fn debug_assertions_follow_the_profile(queue: &Queue) -> Outcome {
    let result = queue.single_task(kernel!([n = 3] || debug_assert!(n == 4, "not four")))?.wait();
    assert_eq!(result.is_err(), cfg!(debug_assertions), "{result:?}");
    Ok(())
}
