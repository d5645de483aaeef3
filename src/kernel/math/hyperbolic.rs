//! The inverse hyperbolic functions, for which the standard library's formulas overflow or cancel.

use std::f64::consts::LN_2;

use super::Float;

/// The inverse hyperbolic sine, within 4 ULP. The method of that name overflows near `MAX`.
pub fn asinh<T: Float>(x: T) -> T {
    let (a, one) = (x.abs(), T::of(1.0));
    area(a, a.mul_add(a / (one + a.mul_add(a, one).sqrt()), a)).copysign(x)
}

/// The inverse hyperbolic cosine, within 4 ULP. The method of that name loses digits near 1, and
/// overflows for huge arguments.
pub fn acosh<T: Float>(x: T) -> T {
    let above = x - T::of(1.0);
    let angle = area(x, above + above.mul_add(above, above + above).sqrt());
    if x < T::of(1.0) { T::of(f64::NAN) } else { angle }
}

/// The inverse hyperbolic tangent, within 5 ULP. The method of that name loses digits near -1.
pub fn atanh<T: Float>(x: T) -> T {
    let a = x.abs();
    (((a + a) / (T::of(1.0) - a)).ln_1p() * T::of(0.5)).copysign(x)
}

/// `ln(1 + excess)`, or `ln 2a` where that is the same and `excess` may have overflowed.
fn area<T: Float>(a: T, excess: T) -> T {
    let is_huge = a > T::power_of_two(T::DIGITS);
    (if is_huge { a } else { excess }).ln_1p() + T::of(if is_huge { LN_2 } else { 0.0 })
}
