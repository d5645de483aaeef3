//! Trigonometry with angles in units of π.

use super::coefficients::Coefficients;
use super::float::{Float, Wide};

/// `sin(πx)`, within 4 ULP. At an integer it is zero, with the sign of `x`.
pub fn sinpi<T: Float>(x: T) -> T {
    let (r, quadrant) = reduce(x.widen());
    let value = sine(r, quadrant);
    T::narrow(if value == T::Wide::of(0.0) { value.copysign(x.widen()) } else { value })
}

/// `cos(πx)`, within 4 ULP. Halfway between integers it is +0.
pub fn cospi<T: Float>(x: T) -> T {
    let (r, quadrant) = reduce(x.widen());
    T::narrow(sine(r, quadrant + 1) + T::Wide::of(0.0))
}

/// `tan(πx)`, within 6 ULP. Its zeros and infinities have the signs of `sinpi(x) / cospi(x)`.
pub fn tanpi<T: Float>(x: T) -> T {
    T::narrow(sinpi(x.widen()) / cospi(x.widen()))
}

/// `x.asin() / π`, within 5 ULP.
pub fn asinpi<T: Float>(x: T) -> T {
    T::narrow(x.widen().asin() / T::Wide::PI[0])
}

/// `x.acos() / π`, within 5 ULP.
pub fn acospi<T: Float>(x: T) -> T {
    T::narrow(x.widen().acos() / T::Wide::PI[0])
}

/// `x.atan() / π`, within 5 ULP.
pub fn atanpi<T: Float>(x: T) -> T {
    T::narrow(x.widen().atan() / T::Wide::PI[0])
}

/// `y.atan2(x) / π`, within 6 ULP.
pub fn atan2pi<T: Float>(y: T, x: T) -> T {
    T::narrow(y.widen().atan2(x.widen()) / T::Wide::PI[0])
}

/// `x` as `r + quadrant / 2` and whole turns, exactly, with `|r|` at most ¼.
fn reduce<T: Wide>(x: T) -> (T, i32) {
    let turn = (x * T::of(0.5)).trunc().mul_add(T::of(-2.0), x);
    let quadrant = (turn * T::of(2.0)).round_ties_even();
    (quadrant.mul_add(T::of(-0.5), turn), quadrant.to_integer())
}

fn sine<T: Wide>(r: T, quadrant: i32) -> T {
    let square = r * r;
    let sin = r.mul_add(T::PI[0], r * square.polynomial(T::SINPI).mul_add(square, T::PI[1]));
    let cos = square.polynomial(T::COSPI).mul_add(square, T::of(1.0));
    let value = if quadrant & 1 == 0 { sin } else { cos };
    if quadrant & 2 == 0 { value } else { -value }
}
