//! Numbers of twice a float's precision.

use core::ops::{Add, Mul};

use crate::real::Real;

/// A sum whose second part is near or below the last place of its first.
#[derive(Clone, Copy)]
pub struct Pair<T>(pub T, pub T);

impl<T: Real> Pair<T> {
    /// Exact, if `large` is zero or the larger in magnitude.
    pub fn sum(large: T, small: T) -> Self {
        let sum = large + small;
        Self(sum, small - (sum - large))
    }
}

/// The left side must be zero or the larger in magnitude.
impl<T: Real> Add for Pair<T> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let Self(high, low) = Self::sum(self.0, other.0);
        Self(high, low + (self.1 + other.1))
    }
}

impl<T: Real> Mul for Pair<T> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let Self(high, low) = self * other.0;
        Self(high, self.0.fma(other.1, low))
    }
}

impl<T: Real> Mul<T> for Pair<T> {
    type Output = Self;

    fn mul(self, factor: T) -> Self {
        let high = self.0 * factor;
        Self(high, self.1.fma(factor, self.0.fma(factor, -high)))
    }
}
