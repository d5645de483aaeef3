//! The arithmetic of a product, which all its kernels share.

use std::any::TypeId;
use std::mem::transmute_copy;
use std::ops::{Add, Mul};

use crate::data::Pod;
use crate::kernel::operator::{Identity, Plus};

pub(super) trait Element:
    Pod + Add<Output = Self> + Mul<Output = Self> + Identity<Plus>
{
    /// `self + a * b`, rounded once for `f32` and `f64`.
    #[inline(always)]
    fn plus_product(self, a: Self, b: Self) -> Self {
        // No standard trait has `mul_add`, and the `fma` option would fuse on some devices only.
        if const { size_of::<Self>() == 4 } && TypeId::of::<Self>() == TypeId::of::<f32>() {
            // SAFETY: `Self` is `f32`.
            unsafe {
                let [sum, a, b]: [f32; 3] = transmute_copy(&[self, a, b]);
                transmute_copy(&a.mul_add(b, sum))
            }
        } else if const { size_of::<Self>() == 8 } && TypeId::of::<Self>() == TypeId::of::<f64>() {
            // SAFETY: `Self` is `f64`.
            unsafe {
                let [sum, a, b]: [f64; 3] = transmute_copy(&[self, a, b]);
                transmute_copy(&a.mul_add(b, sum))
            }
        } else {
            self + a * b
        }
    }
}

impl<T: Pod + Add<Output = T> + Mul<Output = T> + Identity<Plus>> Element for T {}
