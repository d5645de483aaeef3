//! [`Vector`] and [`Marray`], and the bounds that generic code puts on them (SYCL 2020, 4.14).
//!
//! ```
//! use sycl::{Float2, Float4, Int4, RoundingMode, math, swizzle};
//!
//! let mut v = Float4::concat((Float2::new([1.0, 2.0]), 3.0, 4.0)) * 0.5;
//! swizzle!(v, xw = swizzle!(v, wx));
//! assert_eq!(v, [2.0, 1.0, 1.5, 0.5]);
//! assert_eq!(v.each_lt(1.25), [0, -1, 0, -1]);
//! assert_eq!(v.convert_with(RoundingMode::Rtp), Int4::new([2, 1, 2, 1]));
//! assert_eq!(math::dot(v, v), 7.5);
//! ```

pub mod aliases;

mod concat;
mod convert;
mod element_wise;
mod lane;
mod layout;
mod marray;
mod memory;
pub(crate) mod swizzle;

use std::mem;

pub use self::concat::Parts;
pub use self::convert::RoundingMode;
pub(crate) use self::convert::{Neighbours, convert};
pub use self::lane::Lane;
use self::layout::Layout;
pub use self::layout::{Halves, Lanes, Supported};
pub use self::marray::Marray;

/// SYCL's `vec`: 1, 2, 3, 4, 8 or 16 numbers, aligned to their size so that a GPU moves them at once.
///
/// Three lanes occupy four. A vector dereferences to `[T; N]`, for indexing and iteration.
///
/// Operators work lane by lane, with a vector or a scalar on either side, and overflow as `T`'s do.
/// `==` compares whole vectors; [`each_eq`](Self::each_eq) and the like give SYCL's masks.
#[doc(alias = "vec")]
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Vector<T: Lane, const N: usize>
where
    Lanes<N>: Supported,
{
    alignment: [<Lanes<N> as Layout>::Alignment<T>; 0],
    lanes: [T; N],
    /// The fourth of three lanes. Padding could not be loaded or stored with the others.
    spare: <Lanes<N> as Layout>::Spare<T>,
}

impl<T: Lane, const N: usize> Vector<T, N>
where
    Lanes<N>: Supported,
{
    /// Makes one from its lanes.
    #[inline]
    pub const fn new(lanes: [T; N]) -> Self {
        // SAFETY: the spare is an array of `T`, which accepts any bits.
        Self { alignment: [], lanes, spare: unsafe { mem::zeroed() } }
    }

    /// Makes one by calling `f` with each lane's index. It applies a function of any number of
    /// arguments: `from_fn(|i| math::mix(x[i], y[i], t))`.
    #[inline]
    pub fn from_fn(mut f: impl FnMut(usize) -> T) -> Self {
        // `array::from_fn` would add a dozen functions to the build for each closure.
        let mut vector = Self::default();
        for at in 0..N {
            vector.lanes[at] = f(at);
        }
        vector
    }

    /// The lanes.
    #[inline]
    pub const fn to_array(self) -> [T; N] {
        self.lanes
    }

    /// Applies `f` to each lane, as in `v.map(f32::sin)` or `v.map(math::erf)`.
    #[inline]
    pub fn map<U: Lane>(self, mut f: impl FnMut(T) -> U) -> Vector<U, N> {
        Vector::from_fn(|at| f(self.lanes[at]))
    }

    /// Applies `f` to each pair of lanes, as in `a.zip_map(b, f32::max)`.
    #[inline]
    pub fn zip_map<U: Lane, R: Lane>(
        self,
        other: Vector<U, N>,
        mut f: impl FnMut(T, U) -> R,
    ) -> Vector<R, N> {
        Vector::from_fn(|at| f(self.lanes[at], other.lanes[at]))
    }

    /// -1 in each lane that passes `test`, and 0 in the others, as in `v.mask(f32::is_nan)`.
    #[inline]
    pub fn mask(self, mut test: impl FnMut(T) -> bool) -> Vector<T::Mask, N> {
        Vector::from_fn(|at| (-i8::from(test(self.lanes[at]))).into())
    }

    /// As [`mask`](Self::mask), for pairs of lanes, as in `a.zip_mask(b, math::isordered)`.
    #[inline]
    pub fn zip_mask(self, other: Self, mut test: impl FnMut(T, T) -> bool) -> Vector<T::Mask, N> {
        Vector::from_fn(|at| (-i8::from(test(self.lanes[at], other.lanes[at]))).into())
    }

    /// The same bits as `M` lanes of `U`. It does not build unless they have the same size.
    #[doc(alias = "as")]
    #[inline]
    pub fn reinterpret<U: Lane, const M: usize>(self) -> Vector<U, M>
    where
        Lanes<M>: Supported,
    {
        const {
            assert!(size_of::<[T; N]>() == size_of::<[U; M]>(), "the vectors' sizes differ");
        }
        // SAFETY: the arrays have one size, and lanes have no padding and accept any bits.
        Vector::new(unsafe { mem::transmute_copy(&self.lanes) })
    }
}
