//! Data that follows the kernels that use it (SYCL 2020, 4.7.2).

use std::alloc::Layout;
use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::{fmt, ops};

use crate::data::{DeviceCopy, Pod};
use crate::host_access::{HostRead, HostWrite};
use crate::runtime::host_memory::HostMemory;
use crate::runtime::storage::Storage;
use crate::value::axes::to_axes;
use crate::value::error::{Result, error};
use crate::value::range::Range;
use crate::window::Window;

/// An array of 1 to 3 dimensions that the runtime moves to wherever it is needed.
///
/// A buffer dereferences to the [`Window`] on all of it, which has the accessors. Clones share the
/// data. Dropping one never blocks: the memory is freed after its last use.
///
/// ```
/// # use sycl::prelude::*;
/// # let queue = Queue::new()?;
/// let grid = Buffer::<u32, 2>::zeroed([2, 3])?;
/// queue.parallel_for(grid.range(), kernel!([cell = grid.each_mut()] |i: Item<2>| {
///     *cell = (10 * i.id()[0] + i.id()[1]) as u32;
/// }))?;
/// assert_eq!(*grid.host_read()?, [0, 1, 2, 10, 11, 12]);
/// # sycl::Result::Ok(())
/// ```
pub struct Buffer<T, const D: usize = 1>(pub(crate) Window<T, D>);

impl<T: DeviceCopy, const D: usize> Buffer<T, D> {
    /// Takes over `data`, the last dimension varying fastest.
    ///
    /// # Errors
    ///
    /// [`Errc::Invalid`](crate::Errc::Invalid) if `range` has another number of elements.
    pub fn from_vec(data: Vec<T>, range: impl Into<Range<D>>) -> Result<Self> {
        let range = range.into();
        if range.checked_size() != Some(data.len()) {
            return Err(error!(
                Invalid,
                "a buffer of {:?} needs {} elements, but the data has {}; give the data's own range",
                range.0,
                range.0.map(|extent| extent.to_string()).join(" x "),
                data.len()
            ));
        }
        Ok(Self::in_memory(HostMemory::from_vec(data), range))
    }

    /// Makes a buffer of zeros. A device zeroes its own copy, so nothing is uploaded.
    ///
    /// # Errors
    ///
    /// [`Errc::MemoryAllocation`](crate::Errc::MemoryAllocation) if the host has too little memory.
    pub fn zeroed(range: impl Into<Range<D>>) -> Result<Self>
    where
        T: Pod,
    {
        let range = range.into();
        let count = range.checked_size().ok_or_else(|| {
            error!(
                MemoryAllocation,
                "a buffer of {:?} would have more than {} elements; use a smaller range",
                range.0,
                usize::MAX
            )
        })?;
        let memory = HostMemory::zeroed(Layout::new::<T>(), count, 1, None)?;
        Ok(Self::in_memory(memory, range))
    }

    pub(crate) fn in_memory(memory: HostMemory, range: Range<D>) -> Self {
        Self(Window::new(Storage::new(memory, to_axes(range.0, 1), D, None)))
    }

    /// As [`Window::host_read`], but the guard dereferences to a slice in any number of dimensions.
    pub fn host_read(&self) -> Result<HostRead<T, D>> {
        HostRead::acquire(&self.0)
    }

    /// As [`Window::host_write`], but the guard dereferences to a slice in any number of dimensions.
    pub fn host_write(&self) -> Result<HostWrite<T, D>> {
        HostWrite::acquire(&self.0)
    }

    /// As [`Window::host_write_no_init`], but the guard dereferences to a slice in any number of
    /// dimensions.
    pub fn host_write_no_init(&self) -> Result<HostWrite<T, D>>
    where
        T: Pod,
    {
        HostWrite::acquire_stale(&self.0)
    }

    /// As [`host_read`](Self::host_read), without blocking.
    pub async fn host_read_async(&self) -> Result<HostRead<T, D>> {
        HostRead::acquire_async(&self.0).await
    }

    /// As [`host_write`](Self::host_write), without blocking.
    pub async fn host_write_async(&self) -> Result<HostWrite<T, D>> {
        HostWrite::acquire_async(&self.0).await
    }

    /// As [`to_vec`](Window::to_vec), but without a copy if the buffer was made from a `Vec`, and no
    /// clone, window, recording or unfinished command still has it.
    ///
    /// ```
    /// # use sycl::prelude::*;
    /// # let queue = Queue::new()?;
    /// let x = Buffer::from(vec![1, 2, 3]);
    /// queue.parallel_for(3, kernel!([x = x.each_mut()] |_: Item| *x *= 2))?;
    /// assert_eq!(x.into_vec()?, [2, 4, 6]);
    /// # sycl::Result::Ok(())
    /// ```
    pub fn into_vec(mut self) -> Result<Vec<T>> {
        // Commands let go of the buffer as they are waited for.
        drop(self.host_read()?);
        let length = self.len();
        if Arc::strong_count(&self.0.area.storage) == 1 {
            // The last other owner may have written since.
            drop(self.host_read()?);
            let whole = Arc::get_mut(&mut self.0.area.storage)
                .filter(|storage| storage.bytes() == length * size_of::<T>());
            // SAFETY: the host's copy is current and is all this buffer's, which ends here.
            if let Some(elements) = whole.and_then(|it| unsafe { it.host.take_vec(length) }) {
                return Ok(elements);
            }
        }
        self.to_vec()
    }
}

impl<T, const D: usize> Clone for Buffer<T, D> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

/// Handles are equal if they share the same elements, whatever those hold.
impl<T, const D: usize> PartialEq for Buffer<T, D> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T, const D: usize> Eq for Buffer<T, D> {}

impl<T, const D: usize> Hash for Buffer<T, D> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T, const D: usize> fmt::Debug for Buffer<T, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Buffer").field(&self.0).finish()
    }
}

impl<T, const D: usize> ops::Deref for Buffer<T, D> {
    type Target = Window<T, D>;

    fn deref(&self) -> &Window<T, D> {
        &self.0
    }
}

impl<T: DeviceCopy> From<Vec<T>> for Buffer<T> {
    fn from(data: Vec<T>) -> Self {
        let range = data.len().into();
        Self::in_memory(HostMemory::from_vec(data), range)
    }
}

impl<T: DeviceCopy> From<&[T]> for Buffer<T> {
    fn from(data: &[T]) -> Self {
        data.to_vec().into()
    }
}

impl<T: DeviceCopy, const N: usize> From<[T; N]> for Buffer<T> {
    fn from(data: [T; N]) -> Self {
        Vec::from(data).into()
    }
}

impl<T: DeviceCopy> FromIterator<T> for Buffer<T> {
    fn from_iter<I: IntoIterator<Item = T>>(elements: I) -> Self {
        Vec::from_iter(elements).into()
    }
}
