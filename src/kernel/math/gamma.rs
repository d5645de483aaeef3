//! The gamma function and its logarithm.

use super::float::{Float, Wide};
use super::sinpi;

/// The gamma function, within 16 ULP. It is NaN at negative integers, and ±∞ at ±0.
pub fn tgamma<T: Float>(x: T) -> T {
    T::narrow(gamma(x.widen()))
}

fn gamma<T: Wide>(x: T) -> T {
    if x < T::of(0.0) && x == x.trunc() {
        return T::of(f64::NAN);
    }
    if x.abs() < T::of(10.0) {
        return by_recurrence(x);
    }
    // By here the result has overflowed or vanished, and `root` has not.
    let limit = T::of(if T::DIGITS > 24 { 190.0 } else { 44.0 });
    let a = if x.abs() > limit { limit } else { x.abs() };
    // Stirling's formula, with its power in two halves.
    let root = a.powf(a.mul_add(T::of(0.5), T::of(-0.25)));
    let rest = root * (-a).exp() * (T::of(1.0) / a).polynomial(T::STIRLING);
    if x < T::of(0.0) { T::PI[0] / (a * sinpi(x) * rest) / root } else { rest * root }
}

/// `ln |tgamma(x)|`, which is +∞ at zero and at negative integers.
///
/// It is within 16 ULP. For a negative `x` and a result between -1 and 1, those are ULP of 1.
pub fn lgamma<T: Float>(x: T) -> T {
    T::narrow(log_gamma(x.widen()))
}

fn log_gamma<T: Wide>(x: T) -> T {
    let (a, one, half) = (x.abs(), T::of(1.0), T::of(0.5));
    if x == x.trunc() && (x <= T::of(0.0) || !x.is_finite()) {
        T::of(f64::INFINITY)
    } else if a < T::power_of_two(-T::DIGITS) {
        -a.ln()
    } else if x > half && x < T::of(2.5) {
        // Around the zeros at 1 and 2, this finds Γ(x) - 1 without cancelling.
        let is_near_one = x < T::of(1.5);
        let r = x - if is_near_one { one } else { T::of(2.0) };
        let slope = r.polynomial(T::GAMMA);
        let rise = if is_near_one { -slope } else { one - slope };
        (r.mul_add(rise, T::of(0.0)) / r.mul_add(slope, one)).ln_1p()
    } else if a < T::of(30.0) {
        gamma(x).abs().ln()
    } else {
        let log = (a - half).mul_add(a.ln() - one, (one / a).polynomial(T::STIRLING).ln() - half);
        if x < T::of(0.0) { (T::PI[0] / (a * sinpi(x).abs())).ln() - log } else { log }
    }
}

/// Steps from Γ(1 + r), with `|r|` at most ½, by Γ(x + 1) = x Γ(x). Every factor is exact.
fn by_recurrence<T: Wide>(x: T) -> T {
    let (whole, one) = (x.round_ties_even(), T::of(1.0));
    let (r, n) = (if whole == T::of(0.0) { x } else { x - whole }, whole.to_integer());
    let reciprocal = r.polynomial(T::GAMMA).mul_add(r, one);
    if n > 0 {
        (1..n).fold(one, |product, k| product * (r + T::of_integer(k))) / reciprocal
    } else {
        one / (n..0).fold(reciprocal, |product, k| product * (r + T::of_integer(k))) / r
    }
}
