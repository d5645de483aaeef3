//! Arithmetic that LLVM or a vendor's compiler gets wrong unless the device compiler steers around it.

use super::arithmetic::compare;
use crate::support::*;

const SHORTS: [i64; 5] = [0x8000, 0x8001, 0x7fff, 0, -0x8000];

#[apply(case)]
fn negating_the_least_i16_wraps(queue: &Queue) -> Outcome {
    compare(queue, &SHORTS, |n| (i64::from((n as i16).wrapping_neg()), n))?;
    compare(queue, &SHORTS, |n| (i64::from((n as i16).wrapping_abs()), n))?;
    compare(queue, &SHORTS, |n| (i64::from((n as i16).saturating_neg()), n))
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
        let bits = if path == 1 { f32::from(u8::from(flag)).to_bits() } else { 99 / (path + 1) };
        (u64::from(bits).wrapping_mul(0x2545_f491_4f6c_dd1d), flag)
    })
}

/// The narrow integer is stored while a float's register is still in use.
#[apply(case)]
fn widening_a_float_that_was_cast_to_u8(queue: &Queue) -> Outcome {
    compare(queue, &[(0.0, 1), (7.5, 0), (7.5, 1), (300.0, 1)], |(x, at): (f32, usize)| {
        let small = x as u8;
        let pair = [i32::from(1.0 / f32::from(small).sqrt() < 1.0), i32::from(small)];
        (std::hint::black_box(&pair)[at], small & 2)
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
