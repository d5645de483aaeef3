//! Logarithms. Each takes out a power of two, which leaves a number near 1.

use crate::pair::Pair;
use crate::real::Real;

/// `ln x` is `exponent * ln 2 + head + tail`, of which only the tail is inexact.
struct Parts<T> {
    exponent: T,
    head: T,
    tail: T,
}

impl<T: Real> Parts<T> {
    fn of(x: T) -> Self {
        let (m, e) = x.split();
        let head = m - T::ONE;
        Self { exponent: T::of_integer(e), head, tail: head.polynomial(T::LN) * head * head }
    }

    fn natural(self) -> T {
        let [high, low] = T::LN_2;
        self.exponent.fma(high, self.head + self.exponent.fma(low, self.tail))
    }

    /// `(head + tail) * factor + small`.
    fn fraction_times(&self, [high, low]: [T; 2], small: T) -> T {
        self.head.fma(high, self.tail.fma(high, self.head.fma(low, small)))
    }
}

/// The logarithm of `x` in any base, given what it is if `x` is positive and finite.
fn or_special<T: Real>(x: T, ordinary: T) -> T {
    let special = if x == T::ZERO {
        -T::INFINITY
    } else if x < T::ZERO {
        T::NAN
    } else {
        x
    };
    if x.is_positive_and_finite() { ordinary } else { special }
}

pub fn log<T: Real>(x: T) -> T {
    or_special(x, Parts::of(x).natural())
}

pub fn log2<T: Real>(x: T) -> T {
    let parts = Parts::of(x);
    or_special(x, parts.exponent + parts.fraction_times(T::LOG2_E, T::ZERO))
}

pub fn log10<T: Real>(x: T) -> T {
    let (parts, [high, low]) = (Parts::of(x), T::LOG10_2);
    or_special(x, parts.exponent.fma(high, parts.fraction_times(T::LOG10_E, parts.exponent * low)))
}

pub fn log1p<T: Real>(x: T) -> T {
    let sum = T::ONE + x;
    let mut parts = Parts::of(sum);
    // What the sum lost, times the logarithm's slope.
    parts.tail = parts.tail + (x - (sum - T::ONE)) / sum;
    if sum == T::ONE { x } else { or_special(sum, parts.natural()) }
}

/// `ln x` with a dozen bits to spare, for a positive, finite `x`.
pub fn precise_log<T: Real>(x: T) -> Pair<T> {
    // ln m = 2 atanh s, where s = (m - 1) / (m + 1).
    let (m, e) = x.split();
    let (above, below) = (m - T::ONE, Pair::sum(T::ONE, m));
    let inverse = T::ONE / below.0;
    let high = above * inverse;
    let s = Pair(high, high.fma(-below.1, high.fma(-below.0, above)) * inverse);
    let square = s * s;
    let series = Pair(T::TWO_THIRDS[0], T::TWO_THIRDS[1])
        + Pair(square.0.polynomial(T::ATANH) * square.0, T::ZERO);
    let fraction = Pair(s.0 * T::TWO, s.1 * T::TWO) + square * s * series;
    Pair(T::LN_2[0], T::LN_2[1]) * T::of_integer(e) + fraction
}
