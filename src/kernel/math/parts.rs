//! Takes floats apart, and puts them together.

use super::float::{Float, Wide};

/// `x - x.floor()`, kept below 1, and `x.floor()`. Correctly rounded.
///
/// Unlike the method of that name, it is not negative, bar -0 for -0 and -∞.
pub fn fract<T: Float>(x: T) -> (T, T) {
    let (x, of) = (x.widen(), T::Wide::of);
    let fraction = if x.is_nan() {
        x
    } else if is_ordinary(x) {
        (x - x.floor()).min(T::narrow(of(1.0)).below().widen())
    } else {
        of(0.0).copysign(x)
    };
    (T::narrow(fraction), T::narrow(x.floor()))
}

/// The fractional and the whole part of `x`, both with its sign. Exact.
pub fn modf<T: Float>(x: T) -> (T, T) {
    let (x, whole) = (x.widen(), x.widen().trunc());
    let fraction = if x == whole { T::Wide::of(0.0) } else { x - whole };
    (T::narrow(fraction.copysign(x)), T::narrow(whole))
}

/// `x` as `m * 2^e`, with `|m|` from ½ up to 1. Exact. A zero, an infinity or NaN gives `(x, 0)`.
pub fn frexp<T: Float>(x: T) -> (T, i32) {
    let wide = x.widen();
    let shift = if wide.is_subnormal() { T::Wide::DIGITS } else { 0 };
    let (m, e) = (wide * T::Wide::power_of_two(shift)).split_normal();
    if is_ordinary(wide) { (T::narrow(m), e - shift) } else { (x, 0) }
}

/// `x * 2^exponent`, correctly rounded.
pub fn ldexp<T: Float>(x: T, exponent: i32) -> T {
    let (m, e) = frexp(x.widen());
    let reach = T::Wide::MAX_EXP + T::Wide::DIGITS + 8;
    let total = e.saturating_add(exponent).clamp(-reach, reach);
    // Each half is a normal number, and only the second product rounds.
    T::narrow(m * T::Wide::power_of_two(total / 2) * T::Wide::power_of_two(total - total / 2))
}

/// The exponent of `x`, `floor(log2 |x|)`. Exact. A zero gives `i32::MIN`; an infinity or NaN, `i32::MAX`.
pub fn ilogb<T: Float>(x: T) -> i32 {
    let x = x.widen();
    if is_ordinary(x) {
        frexp(x).1 - 1
    } else if x.is_finite() {
        i32::MIN
    } else {
        i32::MAX
    }
}

/// [`ilogb`] as a float. Exact. A zero gives -∞, and an infinity +∞.
pub fn logb<T: Float>(x: T) -> T {
    let x = x.widen();
    T::narrow(if is_ordinary(x) {
        T::Wide::of_integer(ilogb(x))
    } else if x.is_finite() {
        T::Wide::of(f64::NEG_INFINITY)
    } else {
        x.abs()
    })
}

/// The float next to `x` in the direction of `y`, or `y` if they are equal. Exact.
pub fn nextafter<T: Float>(x: T, y: T) -> T {
    if x < y {
        x.above()
    } else if x > y {
        x.below()
    } else if x.widen().is_nan() {
        x
    } else {
        y
    }
}

fn is_ordinary<T: Wide>(x: T) -> bool {
    x.is_finite() && x != T::of(0.0)
}
