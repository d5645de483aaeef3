//! Powers and roots.

use super::float::{Float, Wide};

/// `1 / √x`, within 2 ULP. Under `fast_math`, it is the hardware's approximation.
pub fn rsqrt<T: Float>(x: T) -> T {
    T::narrow(T::Wide::of(1.0) / x.widen().sqrt())
}

/// `10^x`, within 3 ULP.
pub fn exp10<T: Float>(x: T) -> T {
    T::narrow(T::Wide::of(10.0).powf(x.widen()))
}

/// `x^y` as `exp(y ln x)` defines it, within 16 ULP.
///
/// Unlike `powf`, it is NaN for a negative `x`, for 0⁰, ∞⁰ and 1^∞, and whenever an argument is.
pub fn powr<T: Float>(x: T, y: T) -> T {
    let (x, y, of) = (x.widen(), y.widen(), T::Wide::of);
    let zero = of(0.0);
    let is_indeterminate =
        (y == zero && (x == zero || !x.is_finite())) || (x == of(1.0) && !y.is_finite());
    T::narrow(if x < zero || is_indeterminate { of(f64::NAN) } else { x.abs().powf(y) })
}

/// The `n`th root of `x`, within 16 ULP. It is NaN if `n` is 0, or is even and `x` is negative.
pub fn rootn<T: Float>(x: T, n: i32) -> T {
    T::narrow(root(x.widen(), n))
}

fn root<T: Wide>(x: T, n: i32) -> T {
    let (a, degree, one) = (x.abs(), T::of_integer(n), T::of(1.0));
    let exponent = one / degree;
    let rough = a.powf(exponent);
    // The logarithm magnifies the exponent's rounding by hundreds, so that is put back.
    let lost = exponent.mul_add(-degree, one) * exponent;
    let is_ordinary = rough.is_finite() && rough != T::of(0.0);
    let root = if is_ordinary { rough.mul_add(lost * a.ln(), rough) } else { rough };
    if n & 1 == 1 {
        root.copysign(x)
    } else if n == 0 || x < T::of(0.0) {
        T::of(f64::NAN)
    } else {
        root
    }
}
