//! Conversions to and from `ndarray`'s arrays, behind the Cargo feature of that name.

use std::{array, slice};

use ndarray::{Array, ArrayView, ArrayViewMut, Dim, Dimension, ShapeBuilder};

use crate::buffer::Buffer;
use crate::data::DeviceCopy;
use crate::host_access::{HostRead, HostWrite};
use crate::kernel::strided::Strided;
use crate::kernel::view::{View, ViewMut};
use crate::value::error::{Result, error};
use crate::window::Window;

/// `Ix1`, `Ix2` or `Ix3`.
type Ix<const D: usize> = Dim<[usize; D]>;

const TOO_LONG: &str = "the sides of an `ndarray` array may multiply to at most `isize::MAX`";

/// Takes over an array's memory if it is in standard layout, and otherwise copies its elements.
///
/// ```
/// # use sycl::prelude::*;
/// let grid = Buffer::from(ndarray::array![[1, 2, 3], [4, 5, 6]]);
/// grid.slice([0..2, 1..2])?.host_write()?.as_array_mut().fill(0);
/// assert_eq!(grid.to_array()?, ndarray::array![[1, 0, 3], [4, 0, 6]]);
/// # sycl::Result::Ok(())
/// ```
impl<T: DeviceCopy, const D: usize> From<Array<T, Ix<D>>> for Buffer<T, D>
where
    Ix<D>: Dimension,
{
    fn from(array: Array<T, Ix<D>>) -> Self {
        let (range, length) = (array::from_fn(|d| array.shape()[d]), array.len());
        let elements = if array.is_standard_layout() {
            // An array that was sliced in place still owns what it no longer shows.
            let (mut elements, first) = array.into_raw_vec_and_offset();
            let first = first.unwrap_or(0);
            elements.truncate(first + length);
            elements.drain(..first);
            elements
        } else {
            array.iter().copied().collect()
        };
        Self::from_vec(elements, range).expect("an array has as many elements as its shape says")
    }
}

impl<T: DeviceCopy, const D: usize> Window<T, D>
where
    Ix<D>: Dimension,
{
    /// Copies the elements into an `ndarray` array of the same shape.
    ///
    /// # Errors
    ///
    /// As for [`host_read`](Self::host_read). [`Errc::Invalid`](crate::Errc::Invalid) if the sides
    /// that are not zero multiply to more than `isize::MAX`.
    pub fn to_array(&self) -> Result<Array<T, Ix<D>>> {
        let range = self.range().into();
        Array::from_shape_vec(dim(range), self.to_vec()?)
            .map_err(|_| error!(Invalid, "{TOO_LONG}, but these are {range:?}"))
    }
}

impl<T, const D: usize, const WHOLE: bool> HostRead<T, D, WHOLE>
where
    Ix<D>: Dimension,
{
    /// The elements as an `ndarray` view, without a copy. Panics if the sides that are not zero
    /// multiply to more than `isize::MAX`.
    pub fn as_array(&self) -> ArrayView<'_, T, Ix<D>> {
        array_view(self.view())
    }
}

impl<T: DeviceCopy, const D: usize, const WHOLE: bool> HostWrite<T, D, WHOLE>
where
    Ix<D>: Dimension,
{
    /// As [`HostRead::as_array`].
    pub fn as_array(&self) -> ArrayView<'_, T, Ix<D>> {
        array_view(self.view())
    }

    /// As [`HostRead::as_array`], to change the elements.
    pub fn as_array_mut(&mut self) -> ArrayViewMut<'_, T, Ix<D>> {
        array_view_mut(self.view_mut())
    }
}

fn array_view<T, const D: usize>(view: View<'_, T, D>) -> ArrayView<'_, T, Ix<D>>
where
    Ix<D>: Dimension,
{
    let elements = view.into_strided();
    let (first, range) = (elements.first(), elements.range());
    if has_no_bytes(&elements) {
        // SAFETY: the pointer is aligned and not null, which is all that no bytes need.
        let all = unsafe { slice::from_raw_parts(first, range.size()) };
        return ArrayView::from_shape(dim(range.into()), all).expect(TOO_LONG);
    }
    let shape = dim(range.into()).strides(dim(elements.strides()));
    // SAFETY: these are the view's elements, which lie in one allocation and stay borrowed.
    unsafe { ArrayView::from_shape_ptr(shape, first) }
}

fn array_view_mut<T, const D: usize>(view: ViewMut<'_, T, D>) -> ArrayViewMut<'_, T, Ix<D>>
where
    Ix<D>: Dimension,
{
    let elements = view.into_strided();
    let (first, range) = (elements.first(), elements.range());
    if has_no_bytes(&elements) {
        // SAFETY: the pointer is aligned and not null, which is all that no bytes need.
        let all = unsafe { slice::from_raw_parts_mut(first, range.size()) };
        return ArrayViewMut::from_shape(dim(range.into()), all).expect(TOO_LONG);
    }
    let shape = dim(range.into()).strides(dim(elements.strides()));
    // SAFETY: these are the view's elements, which are distinct, lie in one allocation and stay
    // borrowed exclusively.
    unsafe { ArrayViewMut::from_shape_ptr(shape, first) }
}

/// No allocation bounds such a box's sides and strides, so `ndarray` must check them.
fn has_no_bytes<T, const D: usize>(elements: &Strided<T, D>) -> bool {
    size_of::<T>() == 0 || elements.range().size() == 0
}

fn dim<const D: usize>(numbers: [usize; D]) -> Ix<D>
where
    Ix<D>: Dimension,
{
    let mut dim = Ix::<D>::zeros(D);
    for (d, number) in numbers.into_iter().enumerate() {
        dim[d] = number;
    }
    dim
}
