//! The values that kernels start from. Many lie on an edge, which uniform bits would never hit.

use std::array;
use std::ops::RangeInclusive;

use crate::random::Random;

/// One work-item's inputs: integers, and the bits of floats.
pub type Row = [u64; 10];

pub(crate) const INTEGER_COLUMNS: RangeInclusive<usize> = 0..=5;
pub(crate) const F32_COLUMNS: RangeInclusive<usize> = 6..=7;
pub(crate) const F64_COLUMNS: RangeInclusive<usize> = 8..=9;

pub(super) fn row(random: &mut Random) -> Row {
    array::from_fn(|column| match column {
        _ if INTEGER_COLUMNS.contains(&column) => integer(random),
        _ if F32_COLUMNS.contains(&column) => (float(random, true) as f32).to_bits().into(),
        _ => float(random, false).to_bits(),
    })
}

fn integer(random: &mut Random) -> u64 {
    let nearby = (random.below(3) as u64).wrapping_sub(1);
    match random.below(8) {
        0 => nearby,
        1 => random.below(20) as u64,
        2 => (1u64 << random.pick(&[7, 8, 15, 16, 31, 32, 63])).wrapping_add(nearby),
        3 => (random.next().cast_signed() >> random.below(64)).cast_unsigned(),
        _ => random.next(),
    }
}

/// Never a signalling NaN, for which `min` and `max` have two right answers.
fn float(random: &mut Random, is_single: bool) -> f64 {
    let bits = match random.percent(70) {
        true => random.next(),
        // Subnormal in either width.
        false => random.next() >> 12 & !(0x1ff << 23),
    };
    let magnitude = match random.below(10) {
        0 => random.pick(&[0.0, 0.0, 1.0, 0.5f64.next_down(), f64::INFINITY, f64::NAN]),
        // Ties, for rounding.
        1 | 2 => random.below(40) as f64 / 2.0,
        // The limits of casts.
        3 => integer(random) as f64,
        4 | 5 if is_single => f32::from_bits(bits as u32).into(),
        4 | 5 => f64::from_bits(bits),
        _ => random.next() as f64 / (1u64 << random.within(50..=63)) as f64,
    };
    match magnitude {
        _ if magnitude.is_nan() => f64::NAN,
        _ if random.percent(40) => -magnitude,
        _ => magnitude,
    }
}
