//! Other crates' types, each behind a Cargo feature of the crate's name.

#[allow(unused_imports, reason = "each feature needs some of them")]
use {
    super::{DeviceCopy, Pod, device_copy, pod_without_padding},
    crate::kernel::word::Form,
};

/// Implements both traits for a generic type that is laid out as the array `$as`.
macro_rules! same_as_array {
    ([T: $($bound:path)? $(, const $size:ident)*] $type:ty, $as:ty) => {
        crate::__by_value!(unsafe [T: DeviceCopy $(+ $bound)? $(, const $size: usize)*] $type [] &[T::LAYOUT]);

        // SAFETY: it holds nothing but `T`s.
        unsafe impl<T: DeviceCopy $(+ $bound)? $(, const $size: usize)*> DeviceCopy for $type {}

        // SAFETY: it is `repr(C)` and laid out as the array, which is `Pod`.
        unsafe impl<T: Pod $(+ $bound)? $(, const $size: usize)*> Pod for $type {
            const FIELD_BYTES: usize = <$as>::FIELD_BYTES;

            #[inline]
            unsafe fn __load(from: *const Self, form: Form) -> Self {
                const { assert!(size_of::<Self>() == size_of::<$as>()) };
                // SAFETY: the layouts are the same, and the caller's promise.
                unsafe { std::mem::transmute_copy(&<$as>::__load(from.cast(), form)) }
            }

            #[inline]
            unsafe fn __store(self, to: *mut Self, form: Form) {
                // SAFETY: as for `load`.
                unsafe { std::mem::transmute_copy::<Self, $as>(&self).__store(to.cast(), form) }
            }
        }
    };
}
pub(super) use same_as_array;

#[cfg(feature = "num-complex")]
same_as_array!([T:] num_complex::Complex<T>, [T; 2]);

#[cfg(feature = "nalgebra")]
same_as_array!([T: nalgebra::Scalar, const R, const C] nalgebra::SMatrix<T, R, C>, [[T; R]; C]);
#[cfg(feature = "nalgebra")]
same_as_array!([T: nalgebra::Scalar, const N] nalgebra::Point<T, N>, [T; N]);
#[cfg(feature = "nalgebra")]
same_as_array!([T: nalgebra::Scalar] nalgebra::Quaternion<T>, [T; 4]);

#[cfg(feature = "half")]
pod_without_padding!([] half::f16, [] half::bf16);

#[cfg(feature = "glam")]
pod_without_padding! {
    [] glam::Vec2, [] glam::Vec3, [] glam::Vec4, [] glam::Quat,
    [] glam::Mat2, [] glam::Mat3, [] glam::Mat4,
    [] glam::DVec2, [] glam::DVec3, [] glam::DVec4, [] glam::DQuat,
    [] glam::DMat2, [] glam::DMat3, [] glam::DMat4,
    [] glam::IVec2, [] glam::IVec3, [] glam::IVec4, [] glam::UVec2, [] glam::UVec3, [] glam::UVec4,
}

// These have padding on some targets, and private fields that it cannot be told from.
#[cfg(feature = "glam")]
device_copy! {
    [] glam::Vec3A, [] glam::Mat3A, [] glam::Affine2, [] glam::Affine3A,
    [] glam::DAffine2, [] glam::DAffine3, [] glam::BVec2, [] glam::BVec3, [] glam::BVec4,
}

/// Makes any [`bytemuck::Pod`] type [`Pod`]. Slices convert with `bytemuck::cast_slice`.
///
/// ```
/// # use sycl::prelude::*;
/// # let queue = Queue::new()?;
/// use sycl::Bits;
///
/// // Any `bytemuck::Pod` type, such as another crate's pixel, can stand where this array does.
/// let pixels: &[[u8; 3]] = &[[10, 20, 30], [40, 50, 60]];
/// let image = Buffer::<Bits<[u8; 3]>>::from(bytemuck::cast_slice(pixels));
/// queue.parallel_for(2, kernel!([pixel = image.each_mut()] |_: Item| pixel.0.reverse()))?;
/// assert_eq!(image.to_vec()?, [Bits([30, 20, 10]), Bits([60, 50, 40])]);
/// # sycl::Result::Ok(())
/// ```
#[cfg(feature = "bytemuck")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Bits<T>(pub T);

#[cfg(feature = "bytemuck")]
pod_without_padding!([T: bytemuck::Pod + Send + Sync] Bits<T>);

#[cfg(feature = "bytemuck")]
// SAFETY: it is a transparent wrapper.
unsafe impl<T: bytemuck::Zeroable> bytemuck::Zeroable for Bits<T> {}

#[cfg(feature = "bytemuck")]
// SAFETY: it is a transparent wrapper.
unsafe impl<T: bytemuck::Pod> bytemuck::Pod for Bits<T> {}
