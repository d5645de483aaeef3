//! Powers, roots and distances.

use crate::exponential::exp_of_pair;
use crate::logarithm::precise_log;
use crate::real::Real;

pub fn pow<T: Real>(x: T, y: T) -> T {
    let base = x.abs();
    let magnitude = if base.is_positive_and_finite() || y.is_nan() {
        exp_of_pair(precise_log(base) * y)
    } else if base.is_nan() {
        base
    } else if (base > T::ONE) == (y > T::ZERO) {
        T::INFINITY
    } else {
        T::ZERO
    };
    signed_power(x, y, magnitude)
}

/// `x^y`, given `2^(y log2 |x|)`.
pub fn signed_power<T: Real>(x: T, y: T, magnitude: T) -> T {
    let is_whole = |value: T| value.trunc() == value;
    let is_one = y == T::ZERO || x == T::ONE || (x == -T::ONE && y.abs() == T::INFINITY);
    if is_one {
        T::ONE
    } else if !is_whole(y) {
        if (-x).is_positive_and_finite() { T::NAN } else { magnitude }
    } else if x.is_sign_negative() && !is_whole(y * T::HALF) {
        -magnitude
    } else {
        magnitude
    }
}

pub fn cbrt<T: Real>(x: T) -> T {
    let (m, e) = x.abs().split();
    let (third, rest) = (e.div_euclid(3), e.rem_euclid(3));
    let cube = m * T::power_of_two(rest);
    let factor = if rest == 0 {
        T::ONE
    } else if rest == 1 {
        T::of(1.259921)
    } else {
        T::of(1.587401)
    };
    // Each of Newton's steps doubles the guess's 14 bits.
    let improve = |root: T| {
        let square = root * root;
        let excess = root.fma(root, -square).fma(root, square.fma(root, -cube));
        root - excess / (T::of(3.0) * square)
    };
    let root = improve(m.polynomial(T::CBRT) * factor);
    let root = if T::DIGITS > 28 { improve(root) } else { root };
    if x.abs().is_positive_and_finite() { (root * T::power_of_two(third)).copysign(x) } else { x }
}

pub fn hypot<T: Real>(x: T, y: T) -> T {
    let (x, y) = (x.abs(), y.abs());
    let (large, small) = if x > y { (x, y) } else { (y, x) };
    // This keeps the larger square normal and finite.
    let (edge, step) = (T::MAX_EXP / 4, T::MAX_EXP * 7 / 10);
    let shift = if large > T::power_of_two(edge) {
        -step
    } else if large < T::power_of_two(-edge) {
        step
    } else {
        0
    };
    let (large, small) = (large * T::power_of_two(shift), small * T::power_of_two(shift));
    let length = large.fma(large, small * small).sqrt() * T::power_of_two(-shift);
    if x == T::INFINITY || y == T::INFINITY { T::INFINITY } else { length }
}

pub fn fdim<T: Real>(x: T, y: T) -> T {
    if x <= y { T::ZERO } else { x - y }
}
