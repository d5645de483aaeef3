//! Integer functions (SYCL 2020, 4.17.7). None of them panics on overflow.

use std::ops::{BitAnd, BitOr, BitXor, Not, Shl, Shr};

use crate::kernel::vector::{Lane, RoundingMode, convert};

/// An integer of up to 64 bits. It is sealed.
///
/// It brings the operators and comparisons, and no methods of its own.
#[allow(private_bounds, reason = "that seals it, and hides the methods")]
pub trait Integer:
    Products
    + Lane
    + Ord
    + Not<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Shl<Output = Self>
    + Shr<Output = Self>
{
}

/// An [`Integer`] of up to 32 bits, which [`upsample`] takes.
pub trait Upsample: Integer {
    /// The unsigned integer of the same width.
    type Low: Integer;
    /// The integer of the same sign and twice the width.
    type Joined: Integer + From<Self> + From<Self::Low>;
}

/// `(x + y) >> 1`, as if the sum could not overflow. Unlike `midpoint`, it always rounds down.
pub fn hadd<T: Integer>(x: T, y: T) -> T {
    (x & y) + ((x ^ y) >> cast(1))
}

/// `(x + y + 1) >> 1`, as if the sum could not overflow.
pub fn rhadd<T: Integer>(x: T, y: T) -> T {
    (x | y) - ((x ^ y) >> cast(1))
}

/// The high half of the full product.
pub fn mul_hi<T: Integer>(x: T, y: T) -> T {
    mad_hi(x, y, T::default())
}

/// `mul_hi(a, b) + c`, wrapping.
pub fn mad_hi<T: Integer>(a: T, b: T, c: T) -> T {
    T::high_product(a, b, c)
}

/// `a * b + c`, computed exactly and then clamped to the type.
pub fn mad_sat<T: Integer>(a: T, b: T, c: T) -> T {
    T::clamped_product(a, b, c)
}

/// The low 32 bits of the product of the low 24 bits of `x` and `y`, which are signed if `T` is.
/// It builds only for `i32` and `u32`.
pub fn mul24<T: Integer>(x: T, y: T) -> T {
    mad24(x, y, T::default())
}

/// `mul24(x, y) + z`, wrapping.
pub fn mad24<T: Integer>(x: T, y: T, z: T) -> T {
    const { assert!(size_of::<T>() == 4, "`mul24` and `mad24` take `i32` or `u32`") };
    let low = |value: T| cast::<T, u32>(value << cast(8) >> cast(8));
    cast(low(x).wrapping_mul(low(y)).wrapping_add(cast(z)))
}

/// The integer whose halves are `hi` and `lo`.
pub fn upsample<T: Upsample>(hi: T, lo: T::Low) -> T::Joined {
    let widened = T::Joined::from(hi);
    widened << cast(8 * size_of::<T>()) | lo.into()
}

/// `value as U`.
fn cast<T: Integer, U: Integer>(value: T) -> U {
    convert(value, RoundingMode::Automatic)
}

trait Products {
    fn high_product(a: Self, b: Self, c: Self) -> Self;
    fn clamped_product(a: Self, b: Self, c: Self) -> Self;
}

macro_rules! integers {
    ($($type:ty => $double:ty $(, $low:ty)?;)*) => {$(
        impl Integer for $type {}

        impl Products for $type {
            #[inline]
            fn high_product(a: Self, b: Self, c: Self) -> Self {
                (((a as $double * b as $double) >> Self::BITS) as Self).wrapping_add(c)
            }

            #[inline]
            fn clamped_product(a: Self, b: Self, c: Self) -> Self {
                let exact = a as $double * b as $double + c as $double;
                exact.clamp(Self::MIN as $double, Self::MAX as $double) as Self
            }
        }

        $(impl Upsample for $type {
            type Low = $low;
            type Joined = $double;
        })?
    )*};
}
integers! {
    i8 => i16, u8;
    i16 => i32, u16;
    i32 => i64, u32;
    i64 => i128;
    isize => i128;
    u8 => u16, u8;
    u16 => u32, u16;
    u32 => u64, u32;
    u64 => u128;
    usize => u128;
}
