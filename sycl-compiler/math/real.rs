//! What the functions need of `f32` and `f64`.

use core::ops::{Add, Div, Mul, Neg, Sub};

use crate::coefficients::Coefficients;

pub trait Real:
    Coefficients
    + Copy
    + PartialOrd
    + Into<f64>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    /// The bits of a significand.
    const DIGITS: i32;
    /// Two to this power is the first to overflow.
    const MAX_EXP: i32;
    /// Beyond two to this power or its negative, anything near 1 overflows or vanishes.
    const REACH: i32 = Self::MAX_EXP + Self::DIGITS + 8;
    const ZERO: Self;
    const HALF: Self;
    const ONE: Self;
    const TWO: Self;
    const INFINITY: Self;
    const NAN: Self;

    fn of(value: f64) -> Self;
    fn of_integer(value: i32) -> Self;
    /// `self * factor + addend`, rounded once.
    fn fma(self, factor: Self, addend: Self) -> Self;
    fn sqrt(self) -> Self;
    fn trunc(self) -> Self;
    fn abs(self) -> Self;
    fn copysign(self, sign: Self) -> Self;
    fn is_nan(self) -> bool;
    fn is_sign_negative(self) -> bool;
    /// For the exponents of normal numbers.
    fn power_of_two(exponent: i32) -> Self;
    /// The integer nearest `self * factor`, which must be below 2^22 for `f32` and 2^31 for `f64`.
    fn round_product(self, factor: Self) -> (Self, i32);
    fn is_positive_and_finite(self) -> bool;
    /// A positive, finite number as `m * 2^e`, with `m` between √½ and √2.
    fn split(self) -> (Self, i32);

    /// `self * 2^exponent` with one rounding, for `self` near 1 and an exponent within `REACH`.
    fn scale(self, exponent: i32) -> Self {
        let half = exponent >> 1;
        self * Self::power_of_two(half) * Self::power_of_two(exponent - half)
    }

    /// NaN stays NaN.
    fn within(self, low: Self, high: Self) -> Self {
        if self < low {
            low
        } else if self > high {
            high
        } else {
            self
        }
    }

    fn polynomial(self, coefficients: &[Self]) -> Self {
        let [first, rest @ ..] = coefficients else { return Self::ZERO };
        rest.iter().fold(*first, |sum, &coefficient| sum.fma(self, coefficient))
    }

    /// `x + x³ P(x²)`.
    fn odd_polynomial(self, coefficients: &[Self]) -> Self {
        let square = self * self;
        (square.polynomial(coefficients) * square).fma(self, self)
    }
}

/// A method that `core` lacks. The compiler supplies it on a device, and `std` does in tests.
macro_rules! instruction {
    ($float:ident, $type:literal, $name:ident = $method:ident($($parameter:ident),*)) => {
        fn $name(self, $($parameter: Self),*) -> Self {
            #[cfg(test)]
            let $name = $float::$method;
            #[cfg(not(test))]
            unsafe extern "C" {
                #[link_name = concat!("sycl.", stringify!($name), ".", $type)]
                safe fn $name(x: $float, $($parameter: $float),*) -> $float;
            }
            $name(self, $($parameter),*)
        }
    };
}

macro_rules! real {
    ($($float:ident, $type:literal, $signed:ident;)*) => {$(
        impl Real for $float {
            const DIGITS: i32 = $float::MANTISSA_DIGITS as i32;
            const MAX_EXP: i32 = $float::MAX_EXP;
            const ZERO: Self = 0.0;
            const HALF: Self = 0.5;
            const ONE: Self = 1.0;
            const TWO: Self = 2.0;
            const INFINITY: Self = $float::INFINITY;
            const NAN: Self = $float::NAN;

            instruction!($float, $type, fma = mul_add(factor, addend));
            instruction!($float, $type, sqrt = sqrt());
            instruction!($float, $type, trunc = trunc());

            fn of(value: f64) -> Self {
                value as Self
            }

            fn of_integer(value: i32) -> Self {
                value as Self
            }

            fn abs(self) -> Self {
                self.abs()
            }

            fn copysign(self, sign: Self) -> Self {
                self.copysign(sign)
            }

            fn is_nan(self) -> bool {
                self.is_nan()
            }

            fn is_sign_negative(self) -> bool {
                self.is_sign_negative()
            }

            fn power_of_two(exponent: i32) -> Self {
                let field = $signed::from(exponent.wrapping_add(Self::MAX_EXP - 1));
                Self::from_bits((field << (<Self as Real>::DIGITS - 1)).cast_unsigned())
            }

            fn round_product(self, factor: Self) -> (Self, i32) {
                // The last place of this sum is 1, so its low bits are the integer.
                let shift = 1.5 * Self::power_of_two(<Self as Real>::DIGITS - 1);
                let sum = self.fma(factor, shift);
                (sum - shift, sum.to_bits().wrapping_sub(shift.to_bits()) as i32)
            }

            fn is_positive_and_finite(self) -> bool {
                // LLVM makes several tests of bits out of the two comparisons.
                self.to_bits().wrapping_sub(1) < Self::MAX.to_bits()
            }

            fn split(self) -> (Self, i32) {
                let digits = <Self as Real>::DIGITS;
                let (normal, bias) = if self < Self::MIN_POSITIVE {
                    (self * Self::power_of_two(digits), digits)
                } else {
                    (self, 0)
                };
                let lowest = core::$float::consts::FRAC_1_SQRT_2.to_bits();
                let exponent = normal.to_bits().wrapping_sub(lowest).cast_signed() >> (digits - 1);
                let rest = normal.to_bits().wrapping_sub((exponent << (digits - 1)).cast_unsigned());
                (Self::from_bits(rest), exponent as i32 - bias)
            }
        }
    )*};
}
real! {
    f32, "float", i32;
    f64, "double", i64;
}
