//! References to a box of elements: what `&[T]` and `&mut [T]` are in one dimension.

use std::marker::PhantomData;
use std::{fmt, ops};

use super::item::{Item, NdItem};
use super::strided::Strided;
use crate::value::axes::to_axes;
use crate::value::range::{Id, Range};

/// A read-only box of elements whose rows are slices.
///
/// Index it with an array, an [`Id`] or an item. In two dimensions, `view[r]` is row `r`.
///
/// ```
/// # use sycl::prelude::*;
/// # let queue = Queue::new()?;
/// let (matrix, sums) = (Buffer::from_vec(vec![1, 2, 3, 4, 5, 6], [2, 3])?, Buffer::from([0; 2]));
/// queue.parallel_for(2, kernel!([matrix = matrix.read(), sum = sums.each_mut()] |i: Item| {
///     *sum = matrix.row(i.id()[0]).iter().sum();
/// }))?;
/// assert_eq!(sums.to_vec()?, [6, 15]);
/// # sycl::Result::Ok(())
/// ```
pub struct View<'a, T, const D: usize = 1> {
    elements: Strided<T, D>,
    borrow: PhantomData<&'a T>,
}

/// A box of elements that only its holder can reach, such as a work-item's tile.
///
/// [`Window::tiles_mut`](crate::Window::tiles_mut) has an example.
pub struct ViewMut<'a, T, const D: usize = 1> {
    elements: Strided<T, D>,
    borrow: PhantomData<&'a mut T>,
}

impl<'a, T, const D: usize> View<'a, T, D> {
    /// # Safety
    ///
    /// The elements are valid, and nothing writes them, for `'a`.
    #[inline]
    pub(crate) unsafe fn new(elements: Strided<T, D>) -> Self {
        Self { elements, borrow: PhantomData }
    }

    /// The number of elements in each dimension.
    #[inline]
    pub fn range(&self) -> Range<D> {
        self.elements.range()
    }

    /// The element at `index`, or `None` if that is out of bounds.
    #[inline]
    pub fn get(&self, index: impl Into<Id<D>>) -> Option<&'a T> {
        // SAFETY: the element is in the box, which is borrowed for `'a`.
        self.elements.try_element(to_axes(index.into().0, 0)).map(|element| unsafe { &*element })
    }

    /// The element at `index`, without a bounds check.
    ///
    /// # Safety
    ///
    /// `index` is within [`range`](Self::range) in every dimension.
    #[inline]
    pub unsafe fn get_unchecked(&self, index: impl Into<Id<D>>) -> &'a T {
        // SAFETY: the caller's promise.
        unsafe { &*self.elements.element_unchecked(to_axes(index.into().0, 0)) }
    }

    /// The address of an element, from which the rest of its row can be read too.
    ///
    /// # Safety
    ///
    /// As for [`get_unchecked`](Self::get_unchecked).
    #[inline]
    pub(crate) unsafe fn element_unchecked(&self, index: [usize; D]) -> *const T {
        // SAFETY: the caller's promise.
        unsafe { self.elements.element_unchecked(to_axes(index, 0)) }
    }

    /// Every row, in order. An empty view has none.
    #[inline]
    pub fn rows(&self) -> impl Iterator<Item = &'a [T]> + use<'a, T, D> {
        let view = *self;
        let [height, depth] = view.elements.row_counts();
        (0..depth).flat_map(move |z| (0..height).map(move |y| view.row_at(y, z)))
    }

    #[inline]
    #[track_caller]
    fn row_at(&self, y: usize, z: usize) -> &'a [T] {
        // SAFETY: the row is in the box, which is borrowed for `'a`.
        unsafe { &*self.elements.row(y, z) }
    }
}

#[cfg(feature = "ndarray")]
impl<T, const D: usize> View<'_, T, D> {
    pub(crate) fn into_strided(self) -> Strided<T, D> {
        self.elements
    }
}

#[cfg(feature = "ndarray")]
impl<T, const D: usize> ViewMut<'_, T, D> {
    pub(crate) fn into_strided(self) -> Strided<T, D> {
        self.elements
    }
}

impl<'a, T> View<'a, T, 2> {
    /// One row. Panics if it is out of bounds.
    #[inline]
    #[track_caller]
    pub fn row(&self, row: usize) -> &'a [T] {
        self.row_at(row, 0)
    }
}

impl<'a, T> View<'a, T, 3> {
    /// The row at the first two indices. Panics if they are out of bounds.
    #[inline]
    #[track_caller]
    pub fn row(&self, [plane, row]: [usize; 2]) -> &'a [T] {
        self.row_at(row, plane)
    }
}

impl<T, const D: usize> ViewMut<'_, T, D> {
    /// # Safety
    ///
    /// The elements are valid, and nothing else reaches them, for the view's lifetime.
    #[inline]
    pub(crate) unsafe fn new(elements: Strided<T, D>) -> Self {
        Self { elements, borrow: PhantomData }
    }

    /// The number of elements in each dimension.
    #[inline]
    pub fn range(&self) -> Range<D> {
        self.elements.range()
    }

    /// The same elements, read-only.
    #[inline]
    pub fn as_view(&self) -> View<'_, T, D> {
        // SAFETY: `self` is borrowed for as long as the result lives.
        unsafe { View::new(self.elements) }
    }

    /// Every row, in order. An empty view has none.
    #[inline]
    pub fn rows_mut(&mut self) -> impl Iterator<Item = &mut [T]> {
        let elements = self.elements;
        let [height, depth] = elements.row_counts();
        // SAFETY: rows are disjoint, each is given once, and `self` stays borrowed.
        (0..depth).flat_map(move |z| (0..height).map(move |y| unsafe { &mut *elements.row(y, z) }))
    }
}

macro_rules! index_views {
    ($($index:ty),*) => {$(
        index_views!(@read View, $index);
        index_views!(@read ViewMut, $index);

        impl<T, const D: usize> ops::IndexMut<$index> for ViewMut<'_, T, D> {
            #[inline]
            #[track_caller]
            fn index_mut(&mut self, index: $index) -> &mut T {
                // SAFETY: the element is in the box, and `self` is borrowed exclusively.
                unsafe { &mut *self.elements.element(index.into()) }
            }
        }
    )*};
    (@read $view:ident, $index:ty) => {
        impl<T, const D: usize> ops::Index<$index> for $view<'_, T, D> {
            type Output = T;

            #[inline]
            #[track_caller]
            fn index(&self, index: $index) -> &T {
                // SAFETY: the element is in the box, and `self` is borrowed.
                unsafe { &*self.elements.element(index.into()) }
            }
        }
    };
}
index_views!([usize; D], Id<D>, Item<D>, NdItem<'_, D>);

impl<T> ops::Index<usize> for View<'_, T, 2> {
    type Output = [T];

    #[inline]
    #[track_caller]
    fn index(&self, row: usize) -> &[T] {
        self.row(row)
    }
}

impl<T> ops::Index<usize> for ViewMut<'_, T, 2> {
    type Output = [T];

    #[inline]
    #[track_caller]
    fn index(&self, row: usize) -> &[T] {
        self.as_view().row(row)
    }
}

impl<T> ops::IndexMut<usize> for ViewMut<'_, T, 2> {
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, row: usize) -> &mut [T] {
        // SAFETY: the row is in the box, and `self` is borrowed exclusively.
        unsafe { &mut *self.elements.row(row, 0) }
    }
}

impl<T, const D: usize> Clone for View<'_, T, D> {
    #[inline]
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const D: usize> Copy for View<'_, T, D> {}

// SAFETY: a view is a shared reference to its elements.
unsafe impl<T: Sync, const D: usize> Send for View<'_, T, D> {}
// SAFETY: as above.
unsafe impl<T: Sync, const D: usize> Sync for View<'_, T, D> {}
// SAFETY: a mutable view is an exclusive reference to its elements.
unsafe impl<T: Send, const D: usize> Send for ViewMut<'_, T, D> {}
// SAFETY: as above.
unsafe impl<T: Sync, const D: usize> Sync for ViewMut<'_, T, D> {}

impl<T: fmt::Debug, const D: usize> fmt::Debug for View<'_, T, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.rows()).finish()
    }
}

impl<T: fmt::Debug, const D: usize> fmt::Debug for ViewMut<'_, T, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_view().fmt(f)
    }
}
