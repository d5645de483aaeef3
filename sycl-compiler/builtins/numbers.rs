//! What LLVM expects from a C library or from `compiler_builtins`, neither of which a device has.

const FRACTION_BITS: u32 = 52;
const IMPLICIT_BIT: u64 = 1 << FRACTION_BITS;
/// The exponent field of a float whose last place is 1.
const INTEGER_EXPONENT: i32 = 1075;

/// A finite float's magnitude as `significand * 2^exponent`.
fn decompose(value: f64) -> (u64, i32) {
    let bits = value.abs().to_bits();
    let (field, fraction) = ((bits >> FRACTION_BITS) as i32, bits & (IMPLICIT_BIT - 1));
    if field == 0 {
        (fraction, 1 - INTEGER_EXPONENT)
    } else {
        (fraction | IMPLICIT_BIT, field - INTEGER_EXPONENT)
    }
}

/// For exponents from -1022 to 1023.
fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << FRACTION_BITS)
}

/// Exact, unlike the `x - trunc(x / y) * y` that LLVM would emit.
#[unsafe(export_name = "sycl.remainder.double")]
fn remainder(x: f64, y: f64) -> f64 {
    if !x.is_finite() || y.is_nan() {
        return f64::NAN;
    }
    if x.abs() < y.abs() {
        return x;
    }
    let ((mut rest, high), (divisor, low)) = (decompose(x), decompose(y));
    let Some(divisor) = core::num::NonZero::new(divisor) else { return f64::NAN };
    // Long division, with as many bits a step as a significand leaves free in a word.
    let mut gap = high - low;
    rest %= divisor;
    while gap > 0 {
        rest = (rest << gap.min(11)) % divisor;
        gap -= 11;
    }
    // Two steps, because the scale itself may be subnormal. The result is representable.
    (rest as f64 * power_of_two(low / 2) * power_of_two(low - low / 2)).copysign(x)
}

#[unsafe(export_name = "sycl.remainder.float")]
fn remainder_f32(x: f32, y: f32) -> f32 {
    remainder(x.into(), y.into()) as f32
}

#[unsafe(export_name = "sycl.double.to_u128")]
fn to_u128(value: f64) -> u128 {
    if value >= power_of_two(128) {
        return u128::MAX;
    }
    match decompose(value) {
        (significand, exponent) if value >= power_of_two(64) => u128::from(significand) << exponent,
        _ => (value as u64).into(),
    }
}

#[unsafe(export_name = "sycl.double.to_i128")]
fn to_i128(value: f64) -> i128 {
    let magnitude = to_u128(value.abs());
    if value < 0.0 {
        0i128.saturating_sub_unsigned(magnitude)
    } else {
        0i128.saturating_add_unsigned(magnitude)
    }
}

#[unsafe(export_name = "sycl.float.to_u128")]
fn f32_to_u128(value: f32) -> u128 {
    to_u128(value.into())
}

#[unsafe(export_name = "sycl.float.to_i128")]
fn f32_to_i128(value: f32) -> i128 {
    to_i128(value.into())
}

macro_rules! for_each_float {
    ($($module:ident: $float:ty, $name:literal;)*) => {$(
        mod $module {
            #[unsafe(export_name = concat!("sycl.", $name, ".from_u128"))]
            pub fn from_u128(value: u128) -> $float {
                // The bits that are shifted out only break ties, so one bit can stand for them all.
                let shift = 64u32.saturating_sub(value.leading_zeros());
                let is_inexact = value & ((1 << shift) - 1) != 0;
                let kept = (value >> shift) as u64 | u64::from(is_inexact);
                kept as $float * super::power_of_two(shift as i32) as $float
            }

            #[unsafe(export_name = concat!("sycl.", $name, ".from_i128"))]
            pub fn from_i128(value: i128) -> $float {
                let magnitude = from_u128(value.unsigned_abs());
                if value < 0 { -magnitude } else { magnitude }
            }

            /// By squaring, low bits first, as the host does.
            #[unsafe(export_name = concat!("sycl.powi.", $name))]
            pub fn powi(mut base: $float, exponent: i32) -> $float {
                let (mut power, mut bits): ($float, _) = (1.0, exponent.unsigned_abs());
                while bits != 0 {
                    if bits & 1 == 1 {
                        power *= base;
                    }
                    (base, bits) = (base * base, bits >> 1);
                }
                if exponent < 0 { 1.0 / power } else { power }
            }
        }
    )*};
}
for_each_float! {
    single: f32, "float";
    double: f64, "double";
}

#[unsafe(export_name = "sycl.memcmp")]
unsafe fn compare_bytes(left: *const u8, right: *const u8, count: usize) -> i32 {
    // SAFETY: `memcmp`'s callers give `count` readable bytes on each side.
    let difference = |at| unsafe { i32::from(*left.add(at)) - i32::from(*right.add(at)) };
    (0..count).map(difference).find(|&difference| difference != 0).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use std::hint::black_box;

    use super::*;

    /// Words that are often sparse, so that ties, subnormals and powers of two turn up.
    fn words() -> impl Iterator<Item = u64> + Clone {
        let mut state = 1u64;
        std::iter::repeat_with(move || {
            let mut next = || {
                state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
                state ^ state >> 32
            };
            (0..next() % 5).fold(next(), |word, _| word & next())
        })
    }

    fn doubles() -> impl Iterator<Item = f64> + Clone {
        let edges = [0.0, 1.0, 3.0, 1e10, 5e-324, f64::MAX, f64::INFINITY, f64::NAN];
        let edges = edges.into_iter().chain([63, 64, 127, 128].map(power_of_two));
        let near_integers =
            words().map(|word| (word as i64) as f64 * power_of_two((word % 140) as i32 - 70));
        edges
            .flat_map(|x| [x, -x])
            .chain(words().map(f64::from_bits).take(200))
            .chain(near_integers.take(200))
    }

    fn same(found: f64, expected: f64) -> bool {
        found.to_bits() == expected.to_bits() || found.is_nan() && expected.is_nan()
    }

    #[test]
    fn remainders_are_the_hosts() {
        for (x, y) in doubles().flat_map(|x| doubles().map(move |y| (x, y))) {
            assert!(same(remainder(x, y), x % y), "{x:e} % {y:e}");
            let (x, y) = (x as f32, y as f32);
            assert!(same(remainder_f32(x, y).into(), (x % y).into()), "{x:e} % {y:e}");
        }
    }

    #[test]
    fn wide_casts_are_the_hosts() {
        for x in doubles() {
            assert_eq!((to_u128(x), to_i128(x)), (x as u128, x as i128), "{x:e}");
            assert_eq!(
                (f32_to_u128(x as f32), f32_to_i128(x as f32)),
                (x as f32 as u128, x as f32 as i128)
            );
        }
        let wide = words()
            .zip(words().skip(1))
            .map(|(a, b)| (u128::from(a) << 64 | u128::from(b)) >> (b % 128));
        // Halfway cases of both floats, and their neighbours.
        let ties = [103, 74]
            .map(|last| 1u128 << 127 | 1 << last)
            .into_iter()
            .flat_map(|tie| [tie - 1, tie, tie + 1]);
        for n in wide.take(50_000).chain(ties).chain([0, 1 << 127, u128::MAX]) {
            assert_eq!((single::from_u128(n), double::from_u128(n)), (n as f32, n as f64), "{n}");
            let n = n.cast_signed();
            assert_eq!((single::from_i128(n), double::from_i128(n)), (n as f32, n as f64), "{n}");
        }
    }

    #[test]
    fn integer_powers_are_the_hosts() {
        for (x, n) in
            doubles().flat_map(|x| [i32::MIN, -7, -1, 0, 1, 2, 3, 13, i32::MAX].map(|n| (x, n)))
        {
            assert!(same(double::powi(x, n), x.powi(black_box(n))), "{x:e} ^ {n}");
            assert!(same(single::powi(x as f32, n).into(), (x as f32).powi(black_box(n)).into()));
        }
    }

    #[test]
    fn bytes_compare_as_slices_do() {
        for (left, right) in [(b"abc", b"abc"), (b"abc", b"abd"), (b"\xffaa", b"azz")] {
            // SAFETY: each side has three bytes.
            let difference = unsafe { compare_bytes(left.as_ptr(), right.as_ptr(), 3) };
            assert_eq!(difference.cmp(&0), left.cmp(right));
        }
    }
}
