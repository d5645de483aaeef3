//! Conversions between lane types, in each rounding mode (SYCL 2020, 4.14.2.5).

use std::cmp::Ordering::{self, Greater, Less};

use super::{Lane, Lanes, Supported, Vector};

/// Where a conversion takes a value that the new type cannot hold exactly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RoundingMode {
    /// As `as` does: [`Rtz`](Self::Rtz) to an integer, and [`Rte`](Self::Rte) to a float.
    #[default]
    Automatic,
    /// To the nearest, and in a tie to the even one.
    Rte,
    /// Toward zero.
    Rtz,
    /// Toward +∞.
    Rtp,
    /// Toward -∞.
    Rtn,
}

impl<T: Lane, const N: usize> Vector<T, N>
where
    Lanes<N>: Supported,
{
    /// Converts each lane as `as` does. An integer wraps. A float that becomes an integer
    /// saturates, and NaN gives 0.
    #[inline]
    pub fn convert<U: Lane>(self) -> Vector<U, N> {
        self.convert_with(RoundingMode::Automatic)
    }

    /// As [`convert`](Self::convert), rounding once as `mode` says.
    #[inline]
    pub fn convert_with<U: Lane>(self, mode: RoundingMode) -> Vector<U, N> {
        self.map(|lane| convert(lane, mode))
    }
}

#[inline]
pub(crate) fn convert<T: Lane, U: Lane>(value: T, mode: RoundingMode) -> U {
    U::from_exact(value.to_exact(), mode)
}

/// Any lane's value. The variant is a constant once a conversion is inlined.
#[derive(Clone, Copy)]
pub(crate) enum Exact {
    Signed(i64),
    Unsigned(u64),
    Single(f32),
    Double(f64),
}

pub(crate) trait Convert {
    fn to_exact(self) -> Exact;
    fn from_exact(value: Exact, mode: RoundingMode) -> Self;
}

/// The floats next to a float, as `next_up` and `next_down` define them.
pub(crate) trait Neighbours: Copy {
    fn above(self) -> Self;
    fn below(self) -> Self;
}

impl Exact {
    /// On which side of this value its rounded form lies.
    #[inline]
    fn side_of(self, rounded: f64) -> Option<Ordering> {
        const SIGNED_END: f64 = -(i64::MIN as f64);
        match self {
            // A cast would saturate, and hide that these are out of range.
            Self::Signed(_) if rounded >= SIGNED_END => Some(Greater),
            Self::Signed(_) if rounded < -SIGNED_END => Some(Less),
            Self::Unsigned(_) if rounded >= 2.0 * SIGNED_END => Some(Greater),
            Self::Signed(value) => (rounded as i64).partial_cmp(&value),
            Self::Unsigned(value) => (rounded as u64).partial_cmp(&value),
            Self::Single(value) => rounded.partial_cmp(&value.into()),
            Self::Double(value) => rounded.partial_cmp(&value),
        }
    }

    /// Steps back from the `nearest` float if that lies on the side that `mode` forbids.
    #[inline]
    fn round<T: Lane + Neighbours>(self, nearest: T, mode: RoundingMode) -> T {
        if matches!(mode, RoundingMode::Automatic | RoundingMode::Rte) {
            return nearest;
        }
        let rounded: f64 = convert(nearest, RoundingMode::Rte);
        match (mode, self.side_of(rounded)) {
            (RoundingMode::Rtp, Some(Less)) => nearest.above(),
            (RoundingMode::Rtn, Some(Greater)) => nearest.below(),
            (RoundingMode::Rtz, Some(Less)) if rounded < 0.0 => nearest.above(),
            (RoundingMode::Rtz, Some(Greater)) if rounded > 0.0 => nearest.below(),
            _ => nearest,
        }
    }
}

/// Rounds a float so that a cast, which truncates, gives the integer that `$mode` asks for.
macro_rules! whole {
    ($float:expr, $mode:expr) => {
        match $mode {
            RoundingMode::Automatic | RoundingMode::Rtz => $float,
            RoundingMode::Rte => $float.round_ties_even(),
            RoundingMode::Rtp => $float.ceil(),
            RoundingMode::Rtn => $float.floor(),
        }
    };
}

macro_rules! integers {
    ($variant:ident: $($type:ty),*) => {$(
        impl Convert for $type {
            #[inline]
            fn to_exact(self) -> Exact {
                Exact::$variant(self as _)
            }

            #[inline]
            fn from_exact(value: Exact, mode: RoundingMode) -> Self {
                match value {
                    Exact::Signed(value) => value as Self,
                    Exact::Unsigned(value) => value as Self,
                    Exact::Single(value) => whole!(value, mode) as Self,
                    Exact::Double(value) => whole!(value, mode) as Self,
                }
            }
        }
    )*};
}
integers!(Signed: i8, i16, i32, i64, isize);
integers!(Unsigned: u8, u16, u32, u64, usize);

macro_rules! floats {
    ($($variant:ident: $type:ty),*) => {$(
        impl Convert for $type {
            #[inline]
            fn to_exact(self) -> Exact {
                Exact::$variant(self)
            }

            #[inline]
            fn from_exact(value: Exact, mode: RoundingMode) -> Self {
                let nearest = match value {
                    Exact::Signed(value) => value as Self,
                    Exact::Unsigned(value) => value as Self,
                    Exact::Single(value) => value as Self,
                    Exact::Double(value) => value as Self,
                };
                value.round(nearest, mode)
            }
        }

        impl Neighbours for $type {
            #[inline]
            fn above(self) -> Self {
                self.next_up()
            }

            #[inline]
            fn below(self) -> Self {
                self.next_down()
            }
        }
    )*};
}
floats!(Single: f32, Double: f64);

#[cfg(feature = "half")]
impl Convert for half::f16 {
    #[inline]
    fn to_exact(self) -> Exact {
        Exact::Single(self.to_f32())
    }

    #[inline]
    fn from_exact(value: Exact, mode: RoundingMode) -> Self {
        // `from_f64` rounds twice. An odd last bit stands for the lost ones, and breaks a false tie.
        // An integer that an `f32` cannot hold overflows either way.
        let single = match value {
            Exact::Double(double) => {
                let cut = f32::from_exact(value, RoundingMode::Rtz);
                f32::from_bits(cut.to_bits() | u32::from(f64::from(cut) != double))
            }
            _ => f32::from_exact(value, RoundingMode::Rte),
        };
        value.round(Self::from_f32(single), mode)
    }
}

#[cfg(feature = "half")]
impl Neighbours for half::f16 {
    #[inline]
    fn above(self) -> Self {
        if self.is_nan() || self == Self::INFINITY {
            self
        } else if self == Self::ZERO {
            Self::MIN_POSITIVE_SUBNORMAL
        } else if self.is_sign_negative() {
            Self::from_bits(self.to_bits() - 1)
        } else {
            Self::from_bits(self.to_bits() + 1)
        }
    }

    #[inline]
    fn below(self) -> Self {
        -(-self).above()
    }
}
