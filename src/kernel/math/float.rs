//! The trait that the built-ins are generic over.

use std::ops::{Add, Div, Mul, Neg, Rem, Sub};

use super::coefficients::Coefficients;

/// `f32` or `f64`. It is sealed.
///
/// It brings the arithmetic operators and comparisons, and no methods that could clash with those of
/// another bound, such as `num_traits::Float`.
#[allow(private_bounds, reason = "that seals it, and hides the methods")]
pub trait Float:
    Methods
    + Copy
    + PartialOrd
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
    + Neg<Output = Self>
{
}

macro_rules! methods {
    ($($name:ident($($parameter:ident),*) -> $result:ty;)*) => {
        /// What the built-ins need of a float.
        pub(super) trait Methods: Coefficients + Copy {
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

        impl Methods for $float {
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
    next_down() -> Self;
    next_up() -> Self;
    powf(exponent) -> Self;
    round_ties_even() -> Self;
    sqrt() -> Self;
    trunc() -> Self;
}
