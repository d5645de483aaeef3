//! Comparisons and interpolation.

use super::float::{Float, Wide};
use crate::kernel::vector::{RoundingMode, convert};

/// `x - y` if that is positive, and otherwise +0; NaN if either is. Correctly rounded.
pub fn fdim<T: Float>(x: T, y: T) -> T {
    if x <= y { T::default() } else { x - y }
}

/// The one of greater magnitude, or else `x.max(y)`. Exact.
pub fn maxmag<T: Float>(x: T, y: T) -> T {
    let (a, b) = (x.widen(), y.widen());
    if a.abs() > b.abs() {
        x
    } else if b.abs() > a.abs() {
        y
    } else {
        T::narrow(a.max(b))
    }
}

/// The one of lesser magnitude, or else `x.min(y)`. Exact.
pub fn minmag<T: Float>(x: T, y: T) -> T {
    let (a, b) = (x.widen(), y.widen());
    if a.abs() < b.abs() {
        x
    } else if b.abs() < a.abs() {
        y
    } else {
        T::narrow(a.min(b))
    }
}

/// `a * b + c`, correctly rounded. It is `mul_add`, which `f16` lacks.
pub fn fma<T: Float>(a: T, b: T, c: T) -> T {
    if size_of::<T>() == size_of::<T::Wide>() {
        T::narrow(a.widen().mul_add(b.widen(), c.widen()))
    } else {
        // Rounding to an `f32` first could make a false tie.
        let [a, b, c] = [a, b, c].map(|value| convert::<T, f64>(value, RoundingMode::Rte));
        convert(a.mul_add(b, c), RoundingMode::Rte)
    }
}

/// `a * b + c`, rounded twice, or once if the kernel's `fma` or `fast_math` option fuses it.
pub fn mad<T: Float>(a: T, b: T, c: T) -> T {
    a * b + c
}

/// The blend `x + (y - x) * a`, with the rounding of those three operations.
pub fn mix<T: Float>(x: T, y: T, a: T) -> T {
    let (x, y, a) = (x.widen(), y.widen(), a.widen());
    T::narrow(x + (y - x) * a)
}

/// 0 if `x < edge`, and otherwise 1. Exact.
pub fn step<T: Float>(edge: T, x: T) -> T {
    T::narrow(T::Wide::of(if x < edge { 0.0 } else { 1.0 }))
}

/// 0 up to `edge0`, 1 from `edge1` on, and Hermite's cubic between them, to within 10⁻⁵, or for
/// `f16` to within its last place.
///
/// The result means nothing unless `edge0 < edge1`.
pub fn smoothstep<T: Float>(edge0: T, edge1: T, x: T) -> T {
    let (edge0, edge1, x, of) = (edge0.widen(), edge1.widen(), x.widen(), T::Wide::of);
    let t = ((x - edge0) / (edge1 - edge0)).max(of(0.0)).min(of(1.0));
    T::narrow(t * t * (of(3.0) - of(2.0) * t))
}

/// ±1 with the sign of `x`. Unlike `signum`, it keeps a zero, and gives 0 for NaN. Exact.
pub fn sign<T: Float>(x: T) -> T {
    if x.widen().is_nan() {
        T::default()
    } else if x == T::default() {
        x
    } else {
        T::narrow(T::Wide::of(1.0).copysign(x.widen()))
    }
}
