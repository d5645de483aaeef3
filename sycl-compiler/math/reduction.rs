//! Takes the nearest multiple of π/2 out of an angle.

use core::f64::consts::FRAC_2_PI;

use crate::coefficients::{QUARTER_PI, TWO_OVER_PI};
use crate::real::Real;

/// `x` as `r + quadrant * π/2`, with `|r|` below 0.79. Only the quadrant's two low bits count.
pub fn reduce<T: Real>(x: T) -> (T, i32) {
    let limit = T::power_of_two(if T::DIGITS > 24 { 30 } else { 16 });
    if x.abs() > limit && x.abs() < T::INFINITY {
        let (r, quadrant) = reduce_huge(x.abs().into());
        return if x < T::ZERO { (-T::of(r), -quadrant) } else { (T::of(r), quadrant) };
    }
    let (multiple, quadrant) = x.round_product(T::of(FRAC_2_PI));
    let [high, middle, low] = T::HALF_PI;
    (multiple.fma(-low, multiple.fma(-middle, multiple.fma(-high, x))), quadrant)
}

/// Payne and Hanek's method: of 2/π, earlier bits than these 192 give whole turns, and later ones
/// nothing. No `f64` is within 2^-62 of a multiple of π/2, so 64 bits of the result are right.
#[unsafe(export_name = "sycl.rare.reduce_huge")]
fn reduce_huge(x: f64) -> (f64, i32) {
    let significand = u128::from(x.to_bits() & ((1 << 52) - 1) | 1 << 52);
    // The bit of the table that, times the significand's last place, is worth two quadrants.
    let start = ((x.to_bits() >> 52) as usize).wrapping_sub(1075 + 2 - 64);
    let word = |at: usize| TWO_OVER_PI.get(start / 64 + at).copied().unwrap_or(0);
    let product = |at: usize| {
        let window = word(at) << (start % 64) | word(at + 1) >> 1 >> (63 - start % 64);
        significand * u128::from(window)
    };
    // Quadrants, with 126 bits after the point.
    let turns = (product(0) << 64).wrapping_add(product(1)).wrapping_add(product(2) >> 64);
    let quadrant = (turns.wrapping_add(1 << 125) >> 126) as i32;
    let fraction = (turns << 2).cast_signed();

    let zeros = (fraction.unsigned_abs() | 1).leading_zeros();
    let leading = (fraction.unsigned_abs() << zeros) >> 64;
    let radians = ((leading * u128::from(QUARTER_PI)) >> 64) as u64;
    let r = radians as f64 * f64::power_of_two(-63 - zeros as i32);
    (if fraction < 0 { -r } else { r }, quadrant)
}
