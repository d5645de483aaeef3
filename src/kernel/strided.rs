//! Addressing and bounds checks for a box of elements inside a dense array.

use std::ptr::NonNull;

use super::intrinsics::sycl_intrinsic_read_only;
use super::word::Form;
use crate::value::axes::{Axes, from_axes, per_axis, to_axes};
use crate::value::range::{Id, Range};

/// Panics as slice indexing does, blaming the caller, unless `index < extent`.
#[inline]
#[track_caller]
pub(crate) fn check_bounds(index: usize, extent: usize) {
    units(extent)[index]
}

/// Panics as slicing does, blaming the caller, unless `count <= room`.
#[inline]
#[track_caller]
pub(crate) fn check_room(count: usize, room: usize) {
    let _ = &units(room)[..count];
}

#[inline]
pub(crate) fn units(count: usize) -> &'static [()] {
    // SAFETY: any number of `()` can be read from any aligned address.
    unsafe { &*std::ptr::slice_from_raw_parts(NonNull::dangling().as_ptr(), count) }
}

/// A raw `D`-dimensional box. Its rows are contiguous.
#[derive(Debug)]
pub struct Strided<T, const D: usize> {
    /// The first element: aligned and not null, even if the box is empty.
    first: *mut T,
    extent: [usize; D],
    /// How many elements lie between neighbours along y and along z.
    pitch: [usize; 2],
}

impl<T, const D: usize> Clone for Strided<T, D> {
    #[inline]
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const D: usize> Copy for Strided<T, D> {}

impl<T, const D: usize> Strided<T, D> {
    /// The box of `extent` that starts at `first`, in a dense array of `outer`.
    #[inline]
    pub(crate) fn new(first: *mut T, extent: Axes, outer: Axes) -> Self {
        // The product can overflow only if the array is empty, and then it is never used.
        Self {
            first,
            extent: from_axes(extent),
            pitch: [outer[0], outer[0].wrapping_mul(outer[1])],
        }
    }

    /// The same box, which an image may now assume that nothing writes.
    #[inline]
    pub(crate) fn read_only(self, form: Form) -> Self {
        match form {
            Form::Plain => self,
            Form::Image => {
                Self { first: sycl_intrinsic_read_only(self.first.cast()).cast(), ..self }
            }
        }
    }

    #[inline]
    pub(crate) fn range(&self) -> Range<D> {
        Range(self.extent)
    }

    #[inline]
    pub(crate) fn extent(&self) -> Axes {
        to_axes(self.extent, 1)
    }

    #[inline]
    pub(crate) fn first(&self) -> *mut T {
        self.first
    }

    /// How many elements lie between neighbours in each dimension.
    #[cfg(feature = "ndarray")]
    pub(crate) fn strides(&self) -> [usize; D] {
        from_axes([1, self.pitch[0], self.pitch[1]])
    }

    #[inline]
    pub(crate) fn contains(&self, at: Axes) -> bool {
        let extent = self.extent();
        at[0] < extent[0] && (D < 2 || at[1] < extent[1]) && (D < 3 || at[2] < extent[2])
    }

    #[inline]
    fn distance(&self, at: Axes) -> usize {
        let row = if D > 1 { at[1].wrapping_mul(self.pitch[0]) } else { 0 };
        let plane = if D > 2 { at[2].wrapping_mul(self.pitch[1]) } else { 0 };
        plane.wrapping_add(row).wrapping_add(at[0])
    }

    /// The address of an element.
    ///
    /// # Safety
    ///
    /// The box contains `at`.
    #[inline]
    pub(crate) unsafe fn element_unchecked(&self, at: Axes) -> *mut T {
        // SAFETY: an element of the box lies in the array that `first` points into.
        unsafe { self.first.add(self.distance(at)) }
    }

    /// The address of an element, after a bounds check in each dimension.
    #[inline]
    #[track_caller]
    pub(crate) fn element(&self, id: Id<D>) -> *mut T {
        let at = to_axes(id.0, 0);
        self.check_row(at);
        check_bounds(at[0], self.extent()[0]);
        // SAFETY: just checked.
        unsafe { self.element_unchecked(at) }
    }

    #[inline]
    pub(crate) fn try_element(&self, at: Axes) -> Option<*mut T> {
        // SAFETY: it runs only if the box contains `at`.
        self.contains(at).then(|| unsafe { self.element_unchecked(at) })
    }

    /// How many rows there are along y and z. An empty box has none, however long its other sides.
    #[inline]
    pub(crate) fn row_counts(&self) -> [usize; 2] {
        let [width, height, depth] = self.extent();
        if width == 0 || height == 0 { [0, 0] } else { [height, depth] }
    }

    /// The row at `y` and `z`, after a bounds check.
    #[inline]
    #[track_caller]
    pub(crate) fn row(&self, y: usize, z: usize) -> *mut [T] {
        self.check_row([0, y, z]);
        let width = self.extent()[0];
        // An empty box may not point into its array at all.
        let distance = if width == 0 { 0 } else { self.distance([0, y, z]) };
        // SAFETY: the row's first element is in the box, or the distance is zero.
        std::ptr::slice_from_raw_parts_mut(unsafe { self.first.add(distance) }, width)
    }

    #[inline]
    #[track_caller]
    fn check_row(&self, at: Axes) {
        if D > 2 {
            check_bounds(at[2], self.extent()[2]);
        }
        if D > 1 {
            check_bounds(at[1], self.extent()[1]);
        }
    }

    /// The tile at `index` in a grid of tiles of `shape`, cut off at the edges.
    ///
    /// # Safety
    ///
    /// The box contains the tile's first element.
    #[inline]
    pub(crate) unsafe fn tile_unchecked(&self, index: Axes, shape: Axes) -> Self {
        let (start, extent) = (per_axis(|a| index[a] * shape[a]), self.extent());
        Self {
            // SAFETY: the caller's promise.
            first: unsafe { self.element_unchecked(start) },
            extent: from_axes(per_axis(|a| shape[a].min(extent[a] - start[a]))),
            pitch: self.pitch,
        }
    }
}
