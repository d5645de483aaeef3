//! Exponentials. Each takes out a power of two, which leaves `e^r` with `|r|` at most ½ ln 2.

use core::f64::consts::{LN_2, LN_10, LOG2_10, LOG10_2};

use crate::coefficients::Coefficients;
use crate::pair::Pair;
use crate::real::Real;

fn expm1_near_zero<T: Real>(r: T) -> T {
    (r.polynomial(T::EXP) * r).fma(r, r)
}

fn exp_near_zero<T: Real>(r: T) -> T {
    r.polynomial(T::EXP).fma(r, T::ONE).fma(r, T::ONE)
}

/// Brings `x` to where the result has only just overflowed or vanished. `step` doubles the result.
fn saturate<T: Real>(x: T, step: f64) -> T {
    let limit = T::of(f64::from(T::REACH) * step);
    x.within(-limit, limit)
}

/// `x` as `r + k * step`.
fn reduce<T: Real>(x: T, [high, low]: [T; 2], inverse: T) -> (T, i32) {
    let (multiple, k) = x.round_product(inverse);
    (multiple.fma(-low, multiple.fma(-high, x)), k)
}

/// `e^x * 2^shift`, which may be finite where `e^x` is not.
pub fn shifted_exp<T: Real>(x: T, shift: i32) -> T {
    let (r, k) = reduce(saturate(x, LN_2), T::LN_2, T::LOG2_E[0]);
    exp_near_zero(r).scale(k.wrapping_add(shift))
}

pub fn exp_of_pair<T: Real>(Pair(high, low): Pair<T>) -> T {
    let x = saturate(high, LN_2);
    let (r, k) = reduce(x, T::LN_2, T::LOG2_E[0]);
    // The low part of something huge is huge too, or NaN.
    exp_near_zero(if x == high { r + low } else { r }).scale(k)
}

pub fn exp<T: Real>(x: T) -> T {
    shifted_exp(x, 0)
}

/// `e^x`, from hardware whose `exp2` is good to two units and may flush subnormals.
pub fn exp_through(exp2: impl Fn(f32) -> f32, x: f32) -> f32 {
    // The power that is taken out stays normal, and `exp2` supplies any overflow or underflow.
    const SHIFT: f32 = 1.5 * (1 << 23) as f32;
    let [high, low] = f32::LOG2_E;
    #[expect(clippy::manual_clamp, reason = "passing NaN on would take more instructions")]
    let shifted = x.fma(high, SHIFT).max(SHIFT - 126.0).min(SHIFT + 127.0);
    let rest = x.fma(low, x.fma(high, SHIFT - shifted));
    // The low bits of the shifted number are the exponent.
    exp2(rest) * f32::from_bits((shifted.to_bits() << 23).wrapping_add(1f32.to_bits()))
}

pub fn exp2<T: Real>(x: T) -> T {
    let x = saturate(x, 1.0);
    let (whole, k) = x.round_product(T::ONE);
    exp_near_zero((x - whole) * T::LN_2[0]).scale(k)
}

pub fn exp10<T: Real>(x: T) -> T {
    let (r, k) = reduce(saturate(x, LOG10_2), T::LOG10_2, T::of(LOG2_10));
    exp_near_zero(r * T::of(LN_10)).scale(k)
}

pub fn expm1<T: Real>(x: T) -> T {
    let highest = T::of((f64::from(T::MAX_EXP) + 0.25) * LN_2);
    let (r, k) = reduce(x.within(T::of_integer(-T::DIGITS), highest), T::LN_2, T::LOG2_E[0]);
    let near = expm1_near_zero(r);
    // Halved, because `2^k` may overflow where the result does not.
    let half = T::power_of_two(k.wrapping_sub(1));
    if k == 0 { near.copysign(x) } else { half.fma(near, half - T::HALF) * T::TWO }
}

pub fn ldexp<T: Real>(x: T, exponent: i32) -> T {
    let (m, e) = x.abs().split();
    let total = e.saturating_add(exponent);
    let total =
        if total.unsigned_abs() > T::REACH as u32 { T::REACH * total.signum() } else { total };
    if x.abs().is_positive_and_finite() { m.scale(total).copysign(x) } else { x }
}
