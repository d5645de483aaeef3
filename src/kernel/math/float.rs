//! The trait that the floating-point built-ins are generic over.

use std::ops::Neg;

use super::coefficients::Coefficients;
use crate::kernel::vector::{Lane, Neighbours};

/// `f32`, `f64`, or with the `half` feature `half::f16`. It is sealed.
///
/// It brings the arithmetic operators and comparisons, and no methods that could clash with those of
/// another bound, such as `num_traits::Float`.
#[allow(private_bounds, reason = "that seals it, and hides the methods")]
pub trait Float: Widen + Lane + Neg<Output = Self> {}

/// Leads to the type that the built-ins compute in: `f32` for `f16`, and otherwise the same one.
pub(super) trait Widen: Neighbours {
    type Wide: Wide;

    fn widen(self) -> Self::Wide;
    fn narrow(wide: Self::Wide) -> Self;
}

#[cfg(feature = "half")]
impl Float for half::f16 {}

#[cfg(feature = "half")]
impl Widen for half::f16 {
    type Wide = f32;

    #[inline]
    fn widen(self) -> f32 {
        self.to_f32()
    }

    #[inline]
    fn narrow(wide: f32) -> Self {
        Self::from_f32(wide)
    }
}

macro_rules! methods {
    ($($name:ident($($parameter:ident),*) -> $result:ty;)*) => {
        /// What the built-ins need of a float that they compute in.
        pub(super) trait Wide: Float + Coefficients {
            /// The bits of a significand.
            const DIGITS: i32;
            /// Two to this power is the first to overflow.
            const MAX_EXP: i32;

            fn of(value: f64) -> Self;
            fn of_integer(value: i32) -> Self;
            /// Saturates, as `as` does.
            fn to_integer(self) -> i32;
            /// For the exponents of normal numbers.
            fn power_of_two(exponent: i32) -> Self;
            /// A normal number as `m * 2^e`, with `|m|` from ½ up to 1.
            fn split_normal(self) -> (Self, i32);
            $(fn $name(self, $($parameter: Self),*) -> $result;)*

            #[inline]
            fn polynomial(self, coefficients: &[Self]) -> Self {
                let [first, rest @ ..] = coefficients else { return Self::of(0.0) };
                rest.iter().fold(*first, |sum, &coefficient| sum.mul_add(self, coefficient))
            }
        }

        methods!(f32, i32: $($name($($parameter),*) -> $result;)*);
        methods!(f64, i64: $($name($($parameter),*) -> $result;)*);
    };
    ($float:ident, $signed:ident: $($name:ident($($parameter:ident),*) -> $result:ty;)*) => {
        impl Float for $float {}

        impl Widen for $float {
            type Wide = Self;

            #[inline]
            fn widen(self) -> Self {
                self
            }

            #[inline]
            fn narrow(wide: Self) -> Self {
                wide
            }
        }

        impl Wide for $float {
            const DIGITS: i32 = $float::MANTISSA_DIGITS as i32;
            const MAX_EXP: i32 = $float::MAX_EXP;

            #[inline]
            fn of(value: f64) -> Self {
                value as Self
            }

            #[inline]
            fn of_integer(value: i32) -> Self {
                value as Self
            }

            #[inline]
            fn to_integer(self) -> i32 {
                self as i32
            }

            #[inline]
            fn power_of_two(exponent: i32) -> Self {
                let field = $signed::from(exponent + Self::MAX_EXP - 1);
                Self::from_bits((field << (Self::MANTISSA_DIGITS - 1)).cast_unsigned())
            }

            #[inline]
            fn split_normal(self) -> (Self, i32) {
                let field = self.to_bits() & Self::INFINITY.to_bits();
                let exponent = (field >> (Self::MANTISSA_DIGITS - 1)) as i32 - (Self::MAX_EXP - 2);
                (Self::from_bits(self.to_bits() ^ field | Self::to_bits(0.5)), exponent)
            }

            $(
                #[inline]
                fn $name(self, $($parameter: Self),*) -> $result {
                    self.$name($($parameter),*)
                }
            )*
        }
    };
}
methods! {
    abs() -> Self;
    acos() -> Self;
    asin() -> Self;
    atan() -> Self;
    atan2(x) -> Self;
    copysign(sign) -> Self;
    exp() -> Self;
    floor() -> Self;
    is_finite() -> bool;
    is_nan() -> bool;
    is_subnormal() -> bool;
    ln() -> Self;
    ln_1p() -> Self;
    max(other) -> Self;
    min(other) -> Self;
    mul_add(factor, addend) -> Self;
    powf(exponent) -> Self;
    round_ties_even() -> Self;
    sqrt() -> Self;
    trunc() -> Self;
}
