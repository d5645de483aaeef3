//! The inverse hyperbolic functions, for which the standard library's formulas overflow or cancel.

use std::f64::consts::LN_2;

use super::float::{Float, Wide};

/// The inverse hyperbolic sine, within 4 ULP. The method of that name overflows near `MAX`.
pub fn asinh<T: Float>(x: T) -> T {
    let (a, one) = (x.widen().abs(), T::Wide::of(1.0));
    T::narrow(area(a, a.mul_add(a / (one + a.mul_add(a, one).sqrt()), a)).copysign(x.widen()))
}

/// The inverse hyperbolic cosine, within 4 ULP. The method of that name loses digits near 1, and
/// overflows for huge arguments.
pub fn acosh<T: Float>(x: T) -> T {
    let (x, of) = (x.widen(), T::Wide::of);
    let above = x - of(1.0);
    let angle = area(x, above + above.mul_add(above, above + above).sqrt());
    T::narrow(if x < of(1.0) { of(f64::NAN) } else { angle })
}

/// The inverse hyperbolic tangent, within 5 ULP. The method of that name loses digits near -1.
pub fn atanh<T: Float>(x: T) -> T {
    let (a, of) = (x.widen().abs(), T::Wide::of);
    T::narrow((((a + a) / (of(1.0) - a)).ln_1p() * of(0.5)).copysign(x.widen()))
}

/// `ln(1 + excess)`, or `ln 2a` where that is the same and `excess` may have overflowed.
fn area<T: Wide>(a: T, excess: T) -> T {
    let is_huge = a > T::power_of_two(T::DIGITS);
    (if is_huge { a } else { excess }).ln_1p() + T::of(if is_huge { LN_2 } else { 0.0 })
}
