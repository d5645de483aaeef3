//! Sine, cosine and tangent.

use crate::real::Real;
use crate::reduction::reduce;

/// The sine of `r + quadrant * π/2`.
fn sine<T: Real>(r: T, quadrant: i32) -> T {
    let square = r * r;
    let (sin, cos) = (r.odd_polynomial(T::SIN), square.polynomial(T::COS).fma(square, T::ONE));
    let value = if quadrant & 1 == 0 { sin } else { cos };
    if quadrant & 2 == 0 { value } else { -value }
}

pub fn sin<T: Real>(x: T) -> T {
    let (r, quadrant) = reduce(x);
    if x == T::ZERO { x } else { sine(r, quadrant) }
}

pub fn cos<T: Real>(x: T) -> T {
    let (r, quadrant) = reduce(x);
    sine(r, quadrant.wrapping_add(1))
}

pub fn tan<T: Real>(x: T) -> T {
    let (r, quadrant) = reduce(x);
    let tangent = r.odd_polynomial(T::TAN);
    let value = if quadrant & 1 == 0 { tangent } else { -T::ONE / tangent };
    if x == T::ZERO { x } else { value }
}
