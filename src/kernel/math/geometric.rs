//! Geometric functions (SYCL 2020, 4.17.9), of anything that converts to an array of floats.

use std::array;

use super::float::{Float, Wide};

/// The dot product of two [`Vector`](crate::Vector)s, [`Marray`](crate::Marray)s or arrays, summed
/// from the first lane on. Unless the products cancel, it is within 2`N` - 1 ULP.
pub fn dot<T: Float, const N: usize, V: Into<[T; N]>>(a: V, b: V) -> T {
    T::narrow(sum_of_products(widen(a), widen(b)))
}

/// The cross product of the first three lanes; a fourth becomes zero. Other lengths do not build.
///
/// Each lane is within 3 ULP of the greater of its two products.
pub fn cross<T: Float, const N: usize, V: Into<[T; N]> + From<[T; N]>>(a: V, b: V) -> V {
    const { assert!(N == 3 || N == 4, "a cross product needs 3 or 4 lanes") };
    let (a, b) = (widen(a), widen(b));
    V::from(array::from_fn(|at| {
        let (next, last) = ((at + 1) % 3, (at + 2) % 3);
        if at < 3 { T::narrow(a[next] * b[last] - a[last] * b[next]) } else { T::default() }
    }))
}

/// The Euclidean length, within `N` + 1 ULP even if the squares would overflow or vanish.
pub fn length<T: Float, const N: usize>(v: impl Into<[T; N]>) -> T {
    T::narrow(norm(widen(v)))
}

/// The [`length`] of `a - b`, within `N` + 2 ULP.
pub fn distance<T: Float, const N: usize, V: Into<[T; N]>>(a: V, b: V) -> T {
    T::narrow(norm(difference(widen(a), widen(b))))
}

/// `v` divided by its [`length`], within `N` + 2 ULP.
///
/// Zeros stay as they are, infinities count as ±1 among zeros, and one NaN makes every lane NaN.
pub fn normalize<T: Float, const N: usize, V: Into<[T; N]> + From<[T; N]>>(v: V) -> V {
    let (mut v, of) = (widen(v), T::Wide::of);
    let is_infinite = |lane: T::Wide| lane.abs() == of(f64::INFINITY);
    if v.into_iter().any(is_infinite) {
        v = v.map(|lane| if is_infinite(lane) { of(1.0).copysign(lane) } else { lane * of(0.0) });
    }
    let (scaled, exponent) = scaled_length(v);
    let divisor = if scaled == of(0.0) { of(1.0) } else { scaled };
    // Scaling down first would lose the small lanes.
    let [up, down] = [exponent.max(0), exponent.min(0)].map(T::Wide::power_of_two);
    V::from(v.map(|lane| T::narrow(lane * up / divisor * down)))
}

/// [`length`], for lanes whose squares neither overflow nor vanish.
pub fn fast_length<T: Float, const N: usize>(v: impl Into<[T; N]>) -> T {
    let v = widen(v);
    T::narrow(sum_of_products(v, v).sqrt())
}

/// [`distance`], for differences whose squares neither overflow nor vanish.
pub fn fast_distance<T: Float, const N: usize, V: Into<[T; N]>>(a: V, b: V) -> T {
    T::narrow(fast_length(difference(widen(a), widen(b))))
}

/// `v` times the [`rsqrt`](super::rsqrt) of its squares, within `N` + 3 ULP unless they overflow or
/// vanish. If they are all zero, it is `v`.
pub fn fast_normalize<T: Float, const N: usize, V: Into<[T; N]> + From<[T; N]>>(v: V) -> V {
    let (v, of) = (widen(v), T::Wide::of);
    let squares = sum_of_products(v, v);
    let factor = if squares == of(0.0) { of(1.0) } else { super::rsqrt(squares) };
    V::from(v.map(|lane| T::narrow(lane * factor)))
}

fn widen<T: Float, const N: usize>(v: impl Into<[T; N]>) -> [T::Wide; N] {
    v.into().map(T::widen)
}

fn difference<T: Wide, const N: usize>(a: [T; N], b: [T; N]) -> [T; N] {
    array::from_fn(|at| a[at] - b[at])
}

fn sum_of_products<T: Wide, const N: usize>(a: [T; N], b: [T; N]) -> T {
    // Adding -0 changes nothing, so it costs no instruction.
    (0..N).fold(T::of(-0.0), |sum, at| sum + a[at] * b[at])
}

fn norm<T: Wide, const N: usize>(v: [T; N]) -> T {
    let (scaled, exponent) = scaled_length(v);
    scaled * T::power_of_two(-exponent)
}

/// The length of `v * 2^e`, and an `e` with which the squares neither overflow nor vanish.
fn scaled_length<T: Wide, const N: usize>(v: [T; N]) -> (T, i32) {
    let (squares, reach) = (sum_of_products(v, v), T::MAX_EXP / 2 + T::DIGITS);
    let is_tiny = squares < T::power_of_two(T::DIGITS - T::MAX_EXP);
    if squares.is_finite() && !is_tiny {
        return (squares.sqrt(), 0);
    }
    let exponent = if is_tiny { reach } else { -reach };
    let scaled = v.map(|lane| lane * T::power_of_two(exponent));
    (sum_of_products(scaled, scaled).sqrt(), exponent)
}
