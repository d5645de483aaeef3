//! The types that can be sorted, and their digits.

use crate::data::Pod;

/// How many values a digit has. It is one byte of a key.
pub(super) const RADIX: usize = 256;

/// What [`sort`](super::sort) can order: every integer type, and every float type by `total_cmp`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a key for sorting",
    note = "keys are integers or floats; make some with `transform`, and use `sort_by_key`"
)]
pub trait SortKey: Pod + Digits {}

/// A key as an unsigned number in the same order. It is private, which seals [`SortKey`].
pub trait Digits {
    /// The key that no other comes after.
    #[doc(hidden)]
    const LAST: Self;

    /// The digit at `place`, counted from the least significant.
    #[doc(hidden)]
    fn digit(self, place: u32) -> usize;
}

macro_rules! keys {
    ($($type:ty: $last:expr, |$key:ident| $ordered:expr;)*) => {$(
        impl SortKey for $type {}

        impl Digits for $type {
            const LAST: Self = $last;

            #[inline]
            fn digit(self, place: u32) -> usize {
                let $key = self;
                usize::from($ordered.wrapping_shr(place.wrapping_mul(8)) as u8)
            }
        }
    )*};
}

macro_rules! integers {
    ($($type:ty)*) => {$(
        keys!($type: Self::MAX, |key| key ^ Self::MIN;);
    )*};
}
integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

macro_rules! floats {
    ($($type:ty: $signed:ty),*) => {$(
        keys!($type: Self::from_bits(<$signed>::MAX.cast_unsigned()), |key| {
            // A negative number has all its bits flipped, and any other only its sign.
            let bits = key.to_bits().cast_signed();
            bits ^ (bits >> (<$signed>::BITS - 1) | <$signed>::MIN)
        };);
    )*};
}
floats!(f32: i32, f64: i64);
#[cfg(feature = "half")]
floats!(half::f16: i16, half::bf16: i16);
