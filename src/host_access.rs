//! Guards through which the host reaches a buffer: SYCL's host accessors (4.7.6.10).

use std::{fmt, ops, slice};

use crate::data::DeviceCopy;
use crate::kernel::strided::Strided;
use crate::kernel::view::{View, ViewMut};
use crate::runtime::area::Mode;
use crate::runtime::hold::Hold;
use crate::value::error::Result;
use crate::value::range::{Id, Range};
use crate::window::Window;

/// The host's read access to a buffer or window. Commands that write it wait until this is dropped.
///
/// Index it with an array or an [`Id`]. It also dereferences to a slice if it is 1-D, or `WHOLE`,
/// which means that it came from a [`Buffer`](crate::Buffer).
///
/// ```
/// # use sycl::prelude::*;
/// # let queue = Queue::new()?;
/// let grid = Buffer::<i32, 2>::zeroed([2, 2])?;
/// let mut cells = grid.host_write()?;
/// cells[[1, 0]] = 5;
/// queue.parallel_for(grid.range(), kernel!([x = grid.each_mut()] |_: Item<2>| *x += 1))?;
/// drop(cells); // the launch starts only now
///
/// let cells = grid.host_read()?;
/// assert_eq!(cells[[1, 0]], 6);
/// assert_eq!(*cells, [1, 1, 6, 1]);
/// # sycl::Result::Ok(())
/// ```
#[must_use = "dropping the guard ends the access"]
pub struct HostRead<T, const D: usize = 1, const WHOLE: bool = true> {
    elements: Strided<T, D>,
    _hold: Hold,
}

/// The host's exclusive access to a buffer or window. Every command that uses it waits until this
/// is dropped. It is indexed as [`HostRead`] is.
///
/// [`HostRead`] has an example of both.
#[must_use = "dropping the guard ends the access"]
pub struct HostWrite<T, const D: usize = 1, const WHOLE: bool = true> {
    elements: Strided<T, D>,
    _hold: Hold,
}

macro_rules! guard {
    ($guard:ident, $mode:ident) => {
        impl<T: DeviceCopy, const D: usize, const WHOLE: bool> $guard<T, D, WHOLE> {
            /// `WHOLE` must be true only if `window` is all of its buffer.
            pub(crate) fn acquire(window: &Window<T, D>) -> Result<Self> {
                let hold = Hold::acquire(&window.area, Mode::$mode)?;
                Ok(Self { elements: window.area.on_host(), _hold: hold })
            }

            /// As `acquire`.
            pub(crate) async fn acquire_async(window: &Window<T, D>) -> Result<Self> {
                let hold = Hold::acquire_async(&window.area, Mode::$mode).await?;
                Ok(Self { elements: window.area.on_host(), _hold: hold })
            }
        }

        impl<T, const D: usize, const WHOLE: bool> $guard<T, D, WHOLE> {
            /// The number of elements in each dimension.
            pub fn range(&self) -> Range<D> {
                self.elements.range()
            }

            /// The elements, as a kernel would see them.
            pub fn view(&self) -> View<'_, T, D> {
                // SAFETY: the hold keeps the memory alive and other writers out.
                unsafe { View::new(self.elements) }
            }
        }

        impl<T: fmt::Debug, const D: usize, const WHOLE: bool> fmt::Debug for $guard<T, D, WHOLE> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let mut list = f.debug_list();
                self.view().rows().for_each(|row| _ = list.entries(row));
                list.finish()
            }
        }

        guard!(@slice $guard [const D: usize] [D, true]);
        guard!(@slice $guard [] [1, false]);
    };
    (@slice $guard:ident [$($generics:tt)*] [$($arguments:tt)*]) => {
        impl<T, $($generics)*> ops::Deref for $guard<T, $($arguments)*> {
            type Target = [T];

            fn deref(&self) -> &[T] {
                // SAFETY: these elements are contiguous; the hold keeps them alive and writers out.
                unsafe { slice::from_raw_parts(self.elements.first(), self.range().size()) }
            }
        }
    };
}
guard!(HostRead, Read);
guard!(HostWrite, ReadWrite);

impl<T: DeviceCopy, const D: usize, const WHOLE: bool> HostWrite<T, D, WHOLE> {
    /// Access without a download, to overwrite whatever valid elements the host last held.
    pub(crate) fn acquire_stale(window: &Window<T, D>) -> Result<Self> {
        let hold = Hold::acquire(&window.area, Mode::Discard)?;
        Ok(Self { elements: window.area.on_host(), _hold: hold })
    }

    /// The elements, to change row by row.
    pub fn view_mut(&mut self) -> ViewMut<'_, T, D> {
        // SAFETY: the hold keeps the memory alive and everyone else out.
        unsafe { ViewMut::new(self.elements) }
    }
}

macro_rules! mutable_slice {
    ($([$($generics:tt)*] [$($arguments:tt)*]),*) => {$(
        impl<T, $($generics)*> ops::DerefMut for HostWrite<T, $($arguments)*> {
            fn deref_mut(&mut self) -> &mut [T] {
                // SAFETY: these elements are contiguous; the hold keeps them alive and others out.
                unsafe { slice::from_raw_parts_mut(self.elements.first(), self.range().size()) }
            }
        }
    )*};
}
mutable_slice!([const D: usize] [D, true], [] [1, false]);

macro_rules! index_by_id {
    ($($index:ty),*) => {$(
        index_by_id!(@read HostRead, $index);
        index_by_id!(@read HostWrite, $index);

        impl<T, const D: usize, const WHOLE: bool> ops::IndexMut<$index> for HostWrite<T, D, WHOLE> {
            #[track_caller]
            fn index_mut(&mut self, index: $index) -> &mut T {
                // SAFETY: the element is in bounds; the hold keeps it alive and others out.
                unsafe { &mut *self.elements.element(index.into()) }
            }
        }
    )*};
    (@read $guard:ident, $index:ty) => {
        impl<T, const D: usize, const WHOLE: bool> ops::Index<$index> for $guard<T, D, WHOLE> {
            type Output = T;

            #[track_caller]
            fn index(&self, index: $index) -> &T {
                // SAFETY: the element is in bounds; the hold keeps it alive and writers out.
                unsafe { &*self.elements.element(index.into()) }
            }
        }
    };
}
index_by_id!([usize; D], Id<D>);

// A type with any `Index` is not dereferenced for the others, so the slice's are passed on.
macro_rules! index_as_slice {
    ($($index:ty => $output:ty),*) => {$(
        index_as_slice!(@read HostRead, $index, $output);
        index_as_slice!(@read HostWrite, $index, $output);

        impl<T, const D: usize, const WHOLE: bool> ops::IndexMut<$index> for HostWrite<T, D, WHOLE>
        where
            Self: ops::DerefMut<Target = [T]>,
        {
            #[track_caller]
            fn index_mut(&mut self, index: $index) -> &mut $output {
                &mut (**self)[index]
            }
        }
    )*};
    (@read $guard:ident, $index:ty, $output:ty) => {
        impl<T, const D: usize, const WHOLE: bool> ops::Index<$index> for $guard<T, D, WHOLE>
        where
            Self: ops::Deref<Target = [T]>,
        {
            type Output = $output;

            #[track_caller]
            fn index(&self, index: $index) -> &$output {
                &(**self)[index]
            }
        }
    };
}
index_as_slice! {
    usize => T, ops::Range<usize> => [T], ops::RangeFrom<usize> => [T], ops::RangeTo<usize> => [T],
    ops::RangeInclusive<usize> => [T], ops::RangeToInclusive<usize> => [T], ops::RangeFull => [T]
}
