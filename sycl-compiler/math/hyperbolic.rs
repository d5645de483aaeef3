//! The hyperbolic functions and their inverses.
//!
//! The standard library of Rust 1.95 has formulas for the inverses, which rustc inlines. The bodies
//! here serve code that calls them by their C names.

use crate::exponential::{expm1, shifted_exp};
use crate::logarithm::log1p;
use crate::real::Real;

pub fn sinh<T: Real>(x: T) -> T {
    let half = shifted_exp(x.abs(), -1);
    // Near zero, the two exponentials would cancel.
    let (near, far) = (x.odd_polynomial(T::SINH), half - T::of(0.25) / half);
    if x.abs() < T::ONE { near } else { far }.copysign(x)
}

pub fn cosh<T: Real>(x: T) -> T {
    let half = shifted_exp(x.abs(), -1);
    half + T::of(0.25) / half
}

pub fn tanh<T: Real>(x: T) -> T {
    // From 20 on, it rounds to 1.
    let grown = expm1(x.abs().within(T::ZERO, T::of(20.0)) * T::TWO);
    (grown / (grown + T::TWO)).copysign(x)
}

/// `ln(1 + excess)`, or `ln 2a` where that is the same and `excess` may have overflowed.
fn area<T: Real>(a: T, excess: T) -> T {
    let is_huge = a > T::power_of_two(T::DIGITS);
    log1p(if is_huge { a } else { excess }) + if is_huge { T::LN_2[0] } else { T::ZERO }
}

pub fn asinh<T: Real>(x: T) -> T {
    let a = x.abs();
    area(a, a.fma(a / (T::ONE + a.fma(a, T::ONE).sqrt()), a)).copysign(x)
}

pub fn acosh<T: Real>(x: T) -> T {
    let above = x - T::ONE;
    let angle = area(x, above + above.fma(above, above * T::TWO).sqrt());
    if x < T::ONE { T::NAN } else { angle }
}

pub fn atanh<T: Real>(x: T) -> T {
    let a = x.abs();
    (log1p(a * T::TWO / (T::ONE - a)) * T::HALF).copysign(x)
}
