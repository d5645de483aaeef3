//! Takes floats apart, and puts them together.

use super::Float;

/// `x - x.floor()`, kept below 1, and `x.floor()`. Correctly rounded.
///
/// Unlike the method of that name, it is not negative, bar -0 for -0 and -∞.
pub fn fract<T: Float>(x: T) -> (T, T) {
    let fraction = if x.is_nan() {
        x
    } else if is_ordinary(x) {
        (x - x.floor()).min(T::of(1.0).next_down())
    } else {
        T::of(0.0).copysign(x)
    };
    (fraction, x.floor())
}

/// The fractional and the whole part of `x`, both with its sign. Exact.
pub fn modf<T: Float>(x: T) -> (T, T) {
    let whole = x.trunc();
    ((if x == whole { T::of(0.0) } else { x - whole }).copysign(x), whole)
}

/// `x` as `m * 2^e`, with `|m|` from ½ up to 1. Exact. A zero, an infinity or NaN gives `(x, 0)`.
pub fn frexp<T: Float>(x: T) -> (T, i32) {
    let shift = if x.is_subnormal() { T::DIGITS } else { 0 };
    let (m, e) = (x * T::power_of_two(shift)).split_normal();
    if is_ordinary(x) { (m, e - shift) } else { (x, 0) }
}

/// `x * 2^exponent`, correctly rounded.
pub fn ldexp<T: Float>(x: T, exponent: i32) -> T {
    let (m, e) = frexp(x);
    let reach = T::MAX_EXP + T::DIGITS + 8;
    let total = e.saturating_add(exponent).clamp(-reach, reach);
    // Each half is a normal number, and only the second product rounds.
    m * T::power_of_two(total / 2) * T::power_of_two(total - total / 2)
}

/// The exponent of `x`, `floor(log2 |x|)`. Exact. A zero gives `i32::MIN`; an infinity or NaN, `i32::MAX`.
pub fn ilogb<T: Float>(x: T) -> i32 {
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
    if is_ordinary(x) {
        T::of_integer(ilogb(x))
    } else if x.is_finite() {
        T::of(f64::NEG_INFINITY)
    } else {
        x.abs()
    }
}

/// The float next to `x` in the direction of `y`, or `y` if they are equal. Exact.
pub fn nextafter<T: Float>(x: T, y: T) -> T {
    if x < y {
        x.next_up()
    } else if x > y {
        x.next_down()
    } else if x.is_nan() {
        x
    } else {
        y
    }
}

fn is_ordinary<T: Float>(x: T) -> bool {
    x.is_finite() && x != T::of(0.0)
}
