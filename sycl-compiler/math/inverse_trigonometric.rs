//! The inverses of sine, cosine and tangent.

use crate::real::Real;

/// `count * π/2 - angle`.
fn quadrants_minus<T: Real>(count: T, angle: T) -> T {
    count.fma(T::HALF_PI[0], count.fma(T::HALF_PI[1], -angle))
}

/// `asin a` up to ½. Beyond that the series is slow, so it is `acos a`, as `2 asin √((1 - a) / 2)`.
fn arc<T: Real>(a: T) -> T {
    let is_near = a <= T::HALF;
    let square = if is_near { a * a } else { a.fma(-T::HALF, T::HALF) };
    let sine = if is_near { a } else { square.sqrt() * T::TWO };
    (square.polynomial(T::ASIN) * square).fma(sine, sine)
}

pub fn asin<T: Real>(x: T) -> T {
    let angle = arc(x.abs());
    if x.abs() <= T::HALF { angle } else { quadrants_minus(T::ONE, angle) }.copysign(x)
}

pub fn acos<T: Real>(x: T) -> T {
    let angle = arc(x.abs());
    if x.abs() <= T::HALF {
        quadrants_minus(T::ONE, angle.copysign(x))
    } else if x < T::ZERO {
        quadrants_minus(T::TWO, angle)
    } else {
        angle
    }
}

pub fn atan<T: Real>(x: T) -> T {
    let is_steep = x.abs() > T::ONE;
    let angle = if is_steep { T::ONE / x.abs() } else { x.abs() }.odd_polynomial(T::ATAN);
    if is_steep { quadrants_minus(T::ONE, angle) } else { angle }.copysign(x)
}

pub fn atan2<T: Real>(y: T, x: T) -> T {
    let is_steep = y.abs() > x.abs();
    let (small, large) = if is_steep { (x.abs(), y.abs()) } else { (y.abs(), x.abs()) };
    // Two zeros or two infinities have no quotient.
    let slope = if small != large {
        small / large
    } else if large == T::ZERO {
        T::ZERO
    } else {
        T::ONE
    };
    let angle = slope.odd_polynomial(T::ATAN);
    if is_steep {
        quadrants_minus(T::ONE, angle.copysign(x))
    } else if x.is_sign_negative() {
        quadrants_minus(T::TWO, angle)
    } else {
        angle
    }
    .copysign(y)
}
