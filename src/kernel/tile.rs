//! Local memory whose shape is part of its type.

use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;

use super::atomic::{AtomicElement, AtomicRef};
use super::shared::Shared;
use super::strided::Strided;
use super::word::Form;
use crate::data::Pod;
use crate::value::axes::to_axes;
use crate::value::range::Id;

/// A work-group's local memory, of a shape known at compile time: the type of a `#[local]`
/// parameter.
///
/// `Tile<T, 256>` takes one index, `Tile<T, 16, 16>` two and `Tile<T, 4, 8, 8>` three. It behaves as
/// [`Shared`] does. Its first contents are valid but unspecified.
///
/// ```
/// # use sycl::prelude::*;
/// # let queue = Queue::new()?;
/// #[sycl::kernel(reqd_work_group_size(2, 2))]
/// fn transpose(it: NdItem<2>, element: &mut i32, #[local] tile: Tile<i32, 2, 2>) {
///     let [row, column] = it.local_id().into();
///     tile.set([row, column], *element);
///     it.barrier();
///     *element = tile.get([column, row]);
/// }
///
/// let matrix = Buffer::from_vec(vec![1, 2, 3, 4], [2, 2])?;
/// queue.parallel_for(NdRange::new([2, 2], [2, 2]), transpose(matrix.each_mut()))?;
/// assert_eq!(matrix.to_vec()?, [1, 3, 2, 4]);
/// # sycl::Result::Ok(())
/// ```
#[derive(Clone, Copy)]
pub struct Tile<'item, T, const A: usize, const B: usize = 1, const C: usize = 1> {
    first: *mut T,
    form: Form,
    borrow: PhantomData<&'item Cell<T>>,
}

impl<'item, T: Pod, const A: usize, const B: usize, const C: usize> Tile<'item, T, A, B, C> {
    /// # Safety
    ///
    /// As for [`Shared::new`], on `A * B * C` elements.
    #[inline]
    pub(crate) unsafe fn new(first: *mut T, form: Form) -> Self {
        Self { first, form, borrow: PhantomData }
    }

    /// The same memory as a [`Shared`] with the tile's number of dimensions.
    #[inline]
    pub fn as_shared<const D: usize>(self) -> Shared<'item, T, D> {
        let shape = const {
            assert!((D > 1 || B == 1) && (D > 2 || C == 1), "this tile needs more indices");
            let (mut shape, mut d) = ([0; D], 0);
            while d < D {
                shape[d] = [A, B, C][d];
                d += 1;
            }
            to_axes(shape, 1)
        };
        // SAFETY: the shape has `A * B * C` elements, and `new` was promised the rest.
        unsafe { Shared::new(Strided::new(self.first, shape, shape), self.form) }
    }

    /// Loads one element. Panics if `index` is out of bounds.
    #[inline]
    #[track_caller]
    pub fn get<const D: usize>(self, index: impl Into<Id<D>>) -> T {
        self.as_shared().get(index)
    }

    /// Stores one element. Panics if `index` is out of bounds.
    #[inline]
    #[track_caller]
    pub fn set<const D: usize>(self, index: impl Into<Id<D>>, value: T) {
        self.as_shared().set(index, value);
    }

    /// Loads `N` neighbours in a row, starting at `index`. Panics if any is out of bounds.
    #[inline]
    #[track_caller]
    pub fn load<const N: usize, const D: usize>(self, index: impl Into<Id<D>>) -> [T; N] {
        self.as_shared().load(index)
    }

    /// Stores `N` neighbours in a row, starting at `index`. Panics if any is out of bounds.
    #[inline]
    #[track_caller]
    pub fn store<const N: usize, const D: usize>(self, index: impl Into<Id<D>>, values: [T; N]) {
        self.as_shared().store(index, values);
    }

    /// One element, for atomic operations. Panics if `index` is out of bounds.
    #[inline]
    #[track_caller]
    pub fn atomic<const D: usize>(self, index: impl Into<Id<D>>) -> AtomicRef<'item, T>
    where
        T: AtomicElement,
    {
        self.as_shared().atomic(index)
    }
}

impl<'item, T: Pod, const N: usize> From<Tile<'item, T, N>> for Shared<'item, T> {
    #[inline]
    fn from(tile: Tile<'item, T, N>) -> Self {
        tile.as_shared()
    }
}

impl<T, const A: usize, const B: usize, const C: usize> fmt::Debug for Tile<'_, T, A, B, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tile").field("shape", &[A, B, C]).finish_non_exhaustive()
    }
}
