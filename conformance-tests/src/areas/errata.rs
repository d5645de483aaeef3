//! Arithmetic that LLVM or a vendor's compiler gets wrong unless the device compiler steers around it.

use std::hint::black_box;

use super::arithmetic::compare;
use crate::support::*;

const SHORTS: [i64; 5] = [0x8000, 0x8001, 0x7fff, 0, -0x8000];

#[apply(case)]
fn negating_the_least_i16_wraps(queue: &Queue) -> Outcome {
    compare(queue, &SHORTS, |n| (i64::from((n as i16).wrapping_neg()), n))?;
    compare(queue, &SHORTS, |n| (i64::from((n as i16).wrapping_abs()), n))?;
    compare(queue, &SHORTS, |n| (i64::from((n as i16).saturating_neg()), n))
}

/// Each use has an operand of its own, since a compiler joins an instruction to its only use.
#[apply(case)]
fn the_least_integer_keeps_its_sign(queue: &Queue) -> Outcome {
    macro_rules! check {
        ($($signed:ty),*) => {$(
            check!($signed: wrapping_abs);
            check!($signed: wrapping_neg);
        )*};
        ($signed:ty: $method:ident) => {
            let inputs = [<$signed>::MIN, <$signed>::MAX, -7, 0].map(|n| [n; 11]);
            compare(queue, &inputs, |operands| {
                let n = operands.map(<$signed>::$method);
                let unsigned = n.map(<$signed>::cast_unsigned);
                let floats = (n[0] as f32, n[1] as f64, unsigned[2] as f32, unsigned[3] as f64);
                let widened = (i128::from(n[4]), u128::from(unsigned[5]));
                (floats, widened, n[6] < 5, n[7] >> 3, n[8] / 3, n[9].max(1), unsigned[10] % 7)
            })?;
        };
    }
    check!(i8, i16, i32, i64);
    Ok(())
}

#[apply(case)]
fn storing_a_floats_low_bits(queue: &Queue) -> Outcome {
    let floats = [0.1, -3.7e9, 300.3, 1e-300];
    compare(queue, &floats, |x: f64| (x + 0.2).to_bits() as u32)?;
    compare(queue, &floats, |x: f64| (x + 0.2).to_bits() as u16)?;
    compare(queue, &floats, |x: f64| (x as f32 + 0.2).to_bits() as u8)
}

/// The flag comes from two branches, and is used in a third.
#[apply(case)]
fn widening_the_bits_of_a_bool_as_a_float(queue: &Queue) -> Outcome {
    let inputs = Vec::from_iter(ids([4, 4, 3]).map(|id| id.map(|n| n as u32)));
    compare(queue, &inputs, |[a, b, path]| {
        let flag = b != 0 && a.pow(3) / b > 1;
        let bits = u64::from(f32::from(u8::from(flag)).to_bits());
        let product = bits.wrapping_mul(0x2545_f491_4f6c_dd1d);
        (if path == 1 { black_box(product) } else { 99 / u64::from(path + 1) }, flag)
    })
}

/// After 127 comes -128, so the second element is not always next to the first.
#[apply(case)]
fn a_signed_index_wraps(queue: &Queue) -> Outcome {
    let table = Buffer::from(Vec::from_iter((0..256).map(|at| [at; 3])));
    let (starts, found) = (Buffer::from([0i8, -1, 126, 127]), filled([4], [0u32; 2]));
    let kernel = kernel!([table = table.read(), at = starts.read(), found = found.each_mut()] |i: Item| {
        let table = &table[..256];
        let entry = |at: i8| table[(isize::from(at) + 128) as usize][0];
        *found = [entry(at[i]), entry(at[i].wrapping_add(1))];
    });
    queue.parallel_for(4, kernel)?;
    expect(&found, [[128, 129], [127, 128], [254, 255], [255, 0]])
}

/// Each is the same in every turn, so it is computed once, before the first barrier.
#[apply(case)]
fn a_negated_float_outlasts_a_barrier(queue: &Queue) -> Outcome {
    static FACTOR: SpecializationId<f32> = SpecializationId::new(-1.0);
    fn negations(x: f32, scale: f32, factor: f32) -> [f32; 5] {
        let flipped = f32::from_bits(x.to_bits() ^ 1 << 31);
        [-x, -x.abs() * scale, 7.0 - (x + 1.0) * scale, flipped / scale, (x + 2.0) * factor]
    }
    let (turns, scale, found) = (3, 2.0, filled([64], [0.0f32; 5]));
    let kernel = kernel!(
        [turns, scale, factor = &FACTOR, found = found.each_mut(), tile = Local::<f32>::new(5 * 64)]
        |it: NdItem| {
            let me = it.local_id()[0];
            for _ in 0..turns {
                for (at, value) in negations(me as f32, scale, factor).into_iter().enumerate() {
                    tile.set(5 * me + at, value);
                }
                it.barrier();
            }
            *found = std::array::from_fn(|at| tile.get(5 * me + at));
        }
    );
    queue.parallel_for(NdRange::new(64, 64), kernel)?;
    expect(&found, (0..64u8).map(|me| negations(me.into(), scale, -1.0)))
}

/// Each loop goes on while its counter is at or beyond a bound that lies near its start.
#[apply(case)]
fn a_counter_moves_away_from_its_bound(queue: &Queue) -> Outcome {
    macro_rules! check {
        ($($integer:ty),*) => {
            compare(queue, &[(0, 9), (1, 9), (77, 30), (-1, 5), (-20, 30)], |(start, turns): (i64, u64)| [$({
                let start = start as $integer;
                let sum_while = |step: i64, holds: fn($integer, $integer) -> bool| {
                    let (mut at, mut sum) = (start, 0u64);
                    for turn in 0..turns {
                        if !holds(at, start) {
                            break;
                        }
                        (at, sum) = (at.wrapping_add(step as $integer), sum.rotate_left(5) ^ turn);
                    }
                    sum
                };
                [
                    sum_while(1, |at, start| at >= start),
                    sum_while(3, |at, start| at >= start.wrapping_sub(1)),
                    sum_while(-1, |at, start| at <= start),
                    sum_while(-3, |at, start| at <= start.wrapping_add(2)),
                ]
            }),*])
        };
    }
    check!(u64, i64, u32, i32, i16)
}
