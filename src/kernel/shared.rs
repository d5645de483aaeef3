//! Memory that many work-items read and write at once.

use std::cell::Cell;
use std::marker::PhantomData;
use std::panic::Location;
use std::{fmt, ops};

use super::atomic::{AtomicElement, AtomicRef};
use super::checks;
use super::intrinsics::Site;
use super::strided::{Strided, check_bounds, units};
use super::word::Form;
use crate::data::Pod;
use crate::value::axes::to_axes;
use crate::value::range::{Id, Range};

/// Elements that other work-items may be using too, in global or local memory.
///
/// It lends no references. [`get`](Self::get) and [`set`](Self::set) are unordered, and a race
/// between them yields some value of `T`, possibly a mixture of two. A barrier, or a release and
/// an acquire on an [`atomic`](Self::atomic), makes one work-item's writes visible to another.
///
/// Every method panics if an index is out of bounds.
///
/// ```
/// # use sycl::prelude::*;
/// # let queue = Queue::new()?;
/// let (places, out) = (Buffer::from([2, 0, 1]), Buffer::from([0; 3]));
/// queue.parallel_for(3, kernel!([places = places.read(), out = out.read_write()] |i: Item| {
///     out.set(places[i], 10 * i.id()[0]);
/// }))?;
/// assert_eq!(out.to_vec()?, [10, 20, 0]);
/// # sycl::Result::Ok(())
/// ```
///
/// [`Local`](crate::Local) has an example with a barrier.
#[derive(Clone, Copy)]
pub struct Shared<'item, T, const D: usize = 1> {
    elements: Strided<T, D>,
    form: Form,
    borrow: PhantomData<&'item Cell<T>>,
}

impl<'item, T: Pod, const D: usize> Shared<'item, T, D> {
    /// # Safety
    ///
    /// For `'item`, the elements are initialised and are reached only through `Shared<T>`.
    #[inline]
    pub(crate) unsafe fn new(elements: Strided<T, D>, form: Form) -> Self {
        Self { elements, form, borrow: PhantomData }
    }

    /// The number of elements in each dimension.
    #[inline]
    pub fn range(self) -> Range<D> {
        self.elements.range()
    }

    /// The number of elements.
    #[inline]
    pub fn len(self) -> usize {
        self.range().size()
    }

    /// Whether there are no elements.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// Loads one element.
    #[inline]
    #[track_caller]
    pub fn get(self, index: impl Into<Id<D>>) -> T {
        self.get_for(index.into(), Location::caller())
    }

    /// Stores one element.
    #[inline]
    #[track_caller]
    pub fn set(self, index: impl Into<Id<D>>, value: T) {
        self.set_for(index.into(), value, Location::caller());
    }

    /// As [`get`](Self::get), on behalf of the user's call at `site`.
    #[inline]
    #[track_caller]
    pub(super) fn get_for(self, id: Id<D>, site: Site) -> T {
        // SAFETY: the element is in bounds.
        unsafe { self.read(self.elements.element(id), site) }
    }

    #[inline]
    #[track_caller]
    pub(super) fn set_for(self, id: Id<D>, value: T, site: Site) {
        // SAFETY: the element is in bounds.
        unsafe { self.write(self.elements.element(id), value, site) }
    }

    #[inline]
    pub(super) fn address(self) -> usize {
        self.elements.first().addr()
    }

    /// # Safety
    ///
    /// `from` is one of the elements, or an array of them.
    #[inline]
    unsafe fn read<U: Pod>(self, from: *const U, site: Site) -> U {
        if let Form::Plain = self.form {
            checks::read(from, site);
        }
        // SAFETY: everyone reaches them through `Shared<T>`, and an array is loaded element by element.
        unsafe { U::__load(from, self.form) }
    }

    /// # Safety
    ///
    /// As for [`read`](Self::read).
    #[inline]
    unsafe fn write<U: Pod>(self, to: *mut U, value: U, site: Site) {
        if let Form::Plain = self.form {
            checks::write(to, site);
        }
        // SAFETY: as for `read`.
        unsafe { value.__store(to, self.form) }
    }

    /// Loads one element without a bounds check.
    ///
    /// # Safety
    ///
    /// `index` is within [`range`](Self::range) in every dimension.
    #[inline]
    #[track_caller]
    pub unsafe fn get_unchecked(self, index: impl Into<Id<D>>) -> T {
        // SAFETY: the caller's promise.
        unsafe {
            self.read(
                self.elements.element_unchecked(to_axes(index.into().0, 0)),
                Location::caller(),
            )
        }
    }

    /// Stores one element without a bounds check.
    ///
    /// # Safety
    ///
    /// `index` is within [`range`](Self::range) in every dimension.
    #[inline]
    #[track_caller]
    pub unsafe fn set_unchecked(self, index: impl Into<Id<D>>, value: T) {
        let at = to_axes(index.into().0, 0);
        // SAFETY: the caller's promise.
        unsafe { self.write(self.elements.element_unchecked(at), value, Location::caller()) }
    }

    /// Loads `N` neighbours in a row, starting at `index`.
    #[inline]
    #[track_caller]
    pub fn load<const N: usize>(self, index: impl Into<Id<D>>) -> [T; N] {
        // SAFETY: all are in bounds.
        unsafe { self.read(self.neighbours(index.into()), Location::caller()) }
    }

    /// Stores `N` neighbours in a row, starting at `index`.
    #[inline]
    #[track_caller]
    pub fn store<const N: usize>(self, index: impl Into<Id<D>>, values: [T; N]) {
        // SAFETY: all are in bounds.
        unsafe { self.write(self.neighbours(index.into()), values, Location::caller()) }
    }

    /// One element, for atomic operations.
    #[inline]
    #[track_caller]
    pub fn atomic(self, index: impl Into<Id<D>>) -> AtomicRef<'item, T>
    where
        T: AtomicElement,
    {
        // SAFETY: the element is in bounds, and `get` and `set` reach it as one word of its size.
        unsafe { AtomicRef::new(self.elements.element(index.into())) }
    }

    #[inline]
    #[track_caller]
    fn neighbours<const N: usize>(self, id: Id<D>) -> *mut [T; N] {
        let first = self.elements.element(id);
        check_bounds(id.0[D - 1].saturating_add(N.saturating_sub(1)), self.range().0[D - 1]);
        first.cast()
    }
}

impl<T: Pod> Shared<'_, T> {
    /// The elements in `bounds`, indexed from zero.
    #[inline]
    #[must_use]
    #[track_caller]
    pub fn slice(self, bounds: ops::Range<usize>) -> Self {
        let first = self.elements.first().wrapping_add(bounds.start);
        let extent = [units(self.len())[bounds].len(), 1, 1];
        Self { elements: Strided::new(first, extent, extent), ..self }
    }
}

impl<T, const D: usize> fmt::Debug for Shared<'_, T, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Shared").field("range", &self.elements.range()).finish_non_exhaustive()
    }
}
