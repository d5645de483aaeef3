//! The error function and its complement.

use super::coefficients::Coefficients;
use super::float::{Float, Wide};

/// The error function, within 16 ULP.
pub fn erf<T: Float>(x: T) -> T {
    let (x, one) = (x.widen(), T::Wide::of(1.0));
    T::narrow(if x.abs() < one {
        (x * x).polynomial(T::Wide::ERF).mul_add(x, x)
    } else {
        (one - tail(x.abs())).copysign(x)
    })
}

/// `1 - erf(x)`, within 16 ULP even where that is tiny.
pub fn erfc<T: Float>(x: T) -> T {
    let (x, of) = (x.widen(), T::Wide::of);
    let tail = tail(x.abs());
    T::narrow(if x < of(0.0) {
        of(2.0) - tail
    } else if x == of(0.0) {
        of(1.0)
    } else {
        tail
    })
}

/// `erfc(a)`, for an `a` that is not negative.
fn tail<T: Wide>(a: T) -> T {
    // It has vanished by 28.
    let a = if a > T::of(28.0) { T::of(28.0) } else { a };
    let t = (a - T::of(3.0)) / (a + T::of(3.0));
    let scaled = t.polynomial(T::ERFC) / a.mul_add(T::of(2.0), T::of(1.0));
    // The exponential would magnify the square's rounding by hundreds.
    let square = a * a;
    scaled.mul_add(a.mul_add(-a, square), scaled) * (-square).exp()
}
