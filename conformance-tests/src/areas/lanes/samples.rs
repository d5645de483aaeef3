//! Inputs that crowd at each type's edges, and exact arithmetic to judge results by.

use std::fmt::Debug;

use fastrand::Rng;
use half::f16;
use sycl::vector::Lane;
use sycl::{RoundingMode, math};

/// A value that fits a word of a tape.
pub(crate) trait Sample: Copy + Debug {
    /// Every NaN gives the same word.
    fn to_word(self) -> u64;
    fn from_word(word: u64) -> Self;
    fn random(rng: &mut Rng) -> Self;
}

pub(crate) trait Number: Sample + Lane<Mask: Sample> {
    /// Whether `a op b` is free of overflow.
    fn fits(op: &str, a: Self, b: Self) -> bool;
    fn value(self) -> Value;
    fn rounded(value: Value, mode: RoundingMode) -> Self;
}

pub(crate) trait Real: Number + math::Float + Into<f64> {
    fn ulps(self, expected: f64, floor: f64) -> f64;
}

#[derive(Clone, Copy)]
pub(crate) enum Value {
    Integer(i128),
    Float(f64),
}

impl Value {
    /// A finite value's sign, and its magnitude as `m * 2^e`.
    fn parts(self) -> (bool, u128, i32) {
        match self {
            Self::Integer(value) => (value < 0, value.unsigned_abs(), 0),
            Self::Float(value) => {
                let (m, e) = libm::frexp(value.abs());
                (value.is_sign_negative(), libm::scalbn(m, 53) as u128, e - 53)
            }
        }
    }

    /// The magnitude in whole units of `2^unit`. Beyond 2¹¹² it is only something as huge.
    fn in_units(self, unit: i32, mode: RoundingMode) -> u128 {
        let (is_negative, m, e) = self.parts();
        if e >= unit {
            return m << (e - unit).min(60);
        }
        let one = 1 << (unit - e).min(100);
        let (kept, rest) = (m / one, m % one);
        let is_raised = match mode {
            RoundingMode::Rte => 2 * rest > one || (2 * rest == one && kept % 2 == 1),
            _ => rest != 0 && leads_away_from_zero(mode, is_negative),
        };
        kept + u128::from(is_raised)
    }
}

fn leads_away_from_zero(mode: RoundingMode, is_negative: bool) -> bool {
    mode == if is_negative { RoundingMode::Rtn } else { RoundingMode::Rtp }
}

impl Sample for bool {
    fn to_word(self) -> u64 {
        self.into()
    }

    fn from_word(word: u64) -> Self {
        word & 1 == 1
    }

    fn random(rng: &mut Rng) -> Self {
        rng.bool()
    }
}

macro_rules! integers {
    ($($type:ident),*) => {$(
        impl Sample for $type {
            fn to_word(self) -> u64 {
                self as u64
            }

            fn from_word(word: u64) -> Self {
                word as Self
            }

            fn random(rng: &mut Rng) -> Self {
                let edges = [0, 1, !0, Self::MIN, Self::MIN + 1, Self::MAX - 1, Self::MAX];
                let (bit, nudge) = ((1 as Self) << rng.u32(..Self::BITS), rng.i8(-1..2) as Self);
                match rng.u8(..4) {
                    0 => edges[rng.usize(..edges.len())],
                    1 => rng.u32(..Self::BITS) as Self,
                    // At or beside a tie between two floats.
                    2 => (bit | (bit as u128 >> [11, 24, 53][rng.usize(..3)]) as Self).wrapping_add(nudge),
                    _ => rng.$type(..) >> rng.u32(..Self::BITS),
                }
            }
        }

        impl Number for $type {
            #[inline(never)]
            fn fits(op: &str, a: Self, b: Self) -> bool {
                match op.trim_end_matches('=') {
                    "+" => a.checked_add(b).is_some(),
                    "-" => a.checked_sub(b).is_some(),
                    "*" => a.checked_mul(b).is_some(),
                    "/" | "%" => a.checked_div(b).is_some(),
                    "<<" | ">>" => b.to_word() < Self::BITS.into(),
                    _ => true,
                }
            }

            fn value(self) -> Value {
                Value::Integer(self as i128)
            }

            #[inline(never)]
            fn rounded(value: Value, mode: RoundingMode) -> Self {
                match value {
                    Value::Integer(value) => value as Self,
                    Value::Float(float) if !float.is_finite() => float as Self,
                    Value::Float(float) => {
                        let whole = value.in_units(0, mode) as i128 * float.signum() as i128;
                        whole.clamp(Self::MIN as i128, Self::MAX as i128) as Self
                    }
                }
            }
        }
    )*};
}
integers!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);

/// `f16`, for `math_reference`.
#[derive(Clone, Copy)]
pub(crate) struct Half(pub(crate) f16);

impl From<Half> for f64 {
    fn from(half: Half) -> Self {
        half.0.into()
    }
}

impl math_reference::Float for Half {
    const EPSILON: f64 = f16::EPSILON.to_f64_const();
    const MIN_POSITIVE: f64 = f16::MIN_POSITIVE.to_f64_const();
    const MAX: f64 = f16::MAX.to_f64_const();

    fn of(value: f64) -> Self {
        Self(f16::from_f64(value))
    }

    fn with_bits(bits: u64) -> Self {
        Self(f16::from_bits(bits as u16))
    }
}

macro_rules! floats {
    ($($type:ident as $judged:ty, $from_f64:expr;)*) => {$(
        impl Sample for $type {
            fn to_word(self) -> u64 {
                if self.is_nan() { Self::NAN } else { self }.to_bits().into()
            }

            fn from_word(word: u64) -> Self {
                Self::from_bits(word as _)
            }

            fn random(rng: &mut Rng) -> Self {
                let (zero, least) = (Self::from_bits(0), Self::from_bits(1));
                let edges = [zero, least, Self::MIN_POSITIVE, Self::MAX, Self::INFINITY, Self::NAN];
                let magnitude = match rng.u8(..5) {
                    0 => edges[rng.usize(..edges.len())],
                    1 => Self::from_word(rng.u64(..)),
                    2 => $from_f64(f64::from(rng.u8(..16)) / 4.0),
                    3 => $from_f64(rng.f64() * 300.0),
                    // At or beside a power of two, or a tie between two narrower floats.
                    _ => {
                        let tie = 1.0 + libm::scalbn(rng.u8(..4).into(), [-11, -24][rng.usize(..2)]);
                        let tie: Self = $from_f64(libm::scalbn(tie, rng.i32(-26..66)));
                        Self::from_word(tie.to_word().saturating_add_signed(rng.i64(-1..2)))
                    }
                };
                if rng.bool() { magnitude } else { -magnitude }
            }
        }

        impl Number for $type {
            fn fits(_: &str, _: Self, _: Self) -> bool {
                true
            }

            fn value(self) -> Value {
                Value::Float(self.into())
            }

            #[inline(never)]
            fn rounded(value: Value, mode: RoundingMode) -> Self {
                if let Value::Float(float) = value && !float.is_finite() {
                    return $from_f64(float);
                }
                let mode = if mode == RoundingMode::Automatic { RoundingMode::Rte } else { mode };
                let (is_negative, m, e) = value.parts();
                let top = e + (u128::BITS - m.leading_zeros()) as i32;
                let unit = top.max(Self::MIN_EXP) - Self::MANTISSA_DIGITS as i32;
                let mut magnitude = libm::scalbn(value.in_units(unit, mode) as f64, unit);
                if magnitude > Self::MAX.into() {
                    let overflows = mode == RoundingMode::Rte || leads_away_from_zero(mode, is_negative);
                    magnitude = if overflows { f64::INFINITY } else { Self::MAX.into() };
                }
                $from_f64(if is_negative { -magnitude } else { magnitude })
            }
        }

        impl Real for $type {
            fn ulps(self, expected: f64, floor: f64) -> f64 {
                let found = <$judged as math_reference::Float>::of(self.into());
                math_reference::ulps(found, [expected, 0.0], floor)
            }
        }
    )*};
}
floats! {
    f16 as Half, f16::from_f64;
    f32 as f32, <f32 as math_reference::Float>::of;
    f64 as f64, f64::from;
}
