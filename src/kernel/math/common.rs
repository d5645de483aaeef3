//! Comparisons and interpolation.

use super::Float;

/// `x - y` if that is positive, and otherwise +0; NaN if either is. Correctly rounded.
pub fn fdim<T: Float>(x: T, y: T) -> T {
    if x <= y { T::of(0.0) } else { x - y }
}

/// The one of greater magnitude, or else `x.max(y)`. Exact.
pub fn maxmag<T: Float>(x: T, y: T) -> T {
    if x.abs() > y.abs() {
        x
    } else if y.abs() > x.abs() {
        y
    } else {
        x.max(y)
    }
}

/// The one of lesser magnitude, or else `x.min(y)`. Exact.
pub fn minmag<T: Float>(x: T, y: T) -> T {
    if x.abs() < y.abs() {
        x
    } else if y.abs() < x.abs() {
        y
    } else {
        x.min(y)
    }
}

/// `a * b + c`, rounded twice, or once if the kernel's `fma` or `fast_math` option fuses it.
pub fn mad<T: Float>(a: T, b: T, c: T) -> T {
    a * b + c
}

/// The blend `x + (y - x) * a`, with the rounding of those three operations.
pub fn mix<T: Float>(x: T, y: T, a: T) -> T {
    x + (y - x) * a
}

/// 0 if `x < edge`, and otherwise 1. Exact.
pub fn step<T: Float>(edge: T, x: T) -> T {
    if x < edge { T::of(0.0) } else { T::of(1.0) }
}

/// 0 up to `edge0`, 1 from `edge1` on, and Hermite's cubic between them, to within 10⁻⁵.
///
/// The result means nothing unless `edge0 < edge1`.
pub fn smoothstep<T: Float>(edge0: T, edge1: T, x: T) -> T {
    let t = ((x - edge0) / (edge1 - edge0)).max(T::of(0.0)).min(T::of(1.0));
    t * t * (T::of(3.0) - T::of(2.0) * t)
}

/// ±1 with the sign of `x`. Unlike `signum`, it keeps a zero, and gives 0 for NaN. Exact.
pub fn sign<T: Float>(x: T) -> T {
    if x.is_nan() {
        T::of(0.0)
    } else if x == T::of(0.0) {
        x
    } else {
        T::of(1.0).copysign(x)
    }
}
