//! The numbers that a vector can hold.

use std::fmt::Debug;
use std::ops::{Add, Div, Mul, Rem, Sub};

use super::convert::Convert;
use super::layout::{Align1, Align2, Align4, Align8, Alignment};
use crate::data::Pod;
use crate::kernel::math::Integer;

/// An integer of up to 64 bits, `f32`, `f64`, or with the `half` feature `half::f16`. It is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a vector's lane",
    note = "a lane is an integer of up to 64 bits or a float; `Marray` holds any type"
)]
#[allow(private_bounds, reason = "that seals it, and hides the methods")]
pub trait Lane:
    Width
    + Convert
    + Pod
    + Debug
    + Default
    + PartialOrd
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
    + 'static
{
    /// The signed integer of the same width, which comparisons give.
    type Mask: Integer + From<i8>;
}

pub(crate) trait Width {
    /// Aligned to the type's size.
    type Width: Alignment;
}

macro_rules! lanes {
    ($width:ty, $mask:ty: $($type:ty),*) => {$(
        impl Lane for $type {
            type Mask = $mask;
        }

        impl Width for $type {
            type Width = $width;
        }
    )*};
}
lanes!(Align1, i8: i8, u8);
lanes!(Align2, i16: i16, u16);
lanes!(Align4, i32: i32, u32, f32);
lanes!(Align8, i64: i64, u64, f64);
#[cfg(feature = "half")]
lanes!(Align2, i16: half::f16);
#[cfg(target_pointer_width = "32")]
lanes!(Align4, isize: isize, usize);
#[cfg(target_pointer_width = "64")]
lanes!(Align8, isize: isize, usize);
