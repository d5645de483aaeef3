//! A box within a buffer, and every way of reaching its elements.

use std::alloc::Layout;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::sync::Arc;

use crate::accessor::{ChunksMut, EachMut, PerGroupMut, Read, ReadWrite, TilesMut};
use crate::buffer::Buffer;
use crate::data::{DeviceCopy, Pod};
use crate::host_access::{HostRead, HostWrite};
use crate::interop::Native;
use crate::runtime::area::Area;
use crate::runtime::storage::Storage;
use crate::value::axes::{from_axes, to_axes};
use crate::value::bounds::Bounds;
use crate::value::error::{Result, error};
use crate::value::properties::Backend;
use crate::value::range::{Range, Region};
use crate::value::rect::Rect;

/// A box of a [`Buffer`]'s elements, indexed from zero.
///
/// Commands on windows that do not overlap are independent, and only a window's own elements move
/// between devices. A window keeps its buffer alive.
///
/// ```
/// # use sycl::prelude::*;
/// # let queue = Queue::new()?;
/// let grid = Buffer::<i32, 2>::zeroed([3, 3])?;
/// queue.fill(&grid.slice([1..3, 1..2])?, 7)?;
/// assert_eq!(grid.to_vec()?, [0, 0, 0, 0, 7, 0, 0, 7, 0]);
/// # sycl::Result::Ok(())
/// ```
pub struct Window<T, const D: usize = 1> {
    pub(crate) area: Area,
    element: Invariant<T>,
}

/// Clones write the same elements, so none may take them for a supertype's.
pub(crate) type Invariant<T> = PhantomData<(T, fn(T))>;

impl<T: DeviceCopy, const D: usize> Window<T, D> {
    pub(crate) fn new(storage: Arc<Storage>) -> Self {
        Self { area: Area::whole(storage), element: PhantomData }
    }

    /// The number of elements in each dimension.
    pub fn range(&self) -> Range<D> {
        Range(from_axes(self.area.rect.extent()))
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.area.rect.volume()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.area.rect.is_empty()
    }

    /// A window on part of this one, such as `slice(2..6)`, `slice([0..4, 2..6])` or `slice((1.., ..))`.
    ///
    /// # Errors
    ///
    /// [`Errc::Invalid`](crate::Errc::Invalid) if a bound runs backwards or past the edge.
    pub fn slice(&self, bounds: impl Bounds<D>) -> Result<Self> {
        let range = self.range();
        let Region { start, end } = bounds.__within(range);
        if let Some(d) = (0..D).find(|&d| start[d] > end[d] || end[d] > range[d]) {
            return Err(error!(
                Invalid,
                "the window {}..{} in dimension {d} does not lie within 0..{}; give bounds that \
                 rise, and count from the start of what is sliced",
                start[d],
                end[d],
                range[d]
            ));
        }
        let rect = self.area.rect.clip(&Rect::new(to_axes(start, 0), to_axes(end, 1)));
        Ok(Self { area: self.area.with_rect(rect), element: PhantomData })
    }

    /// The same memory as a buffer of another shape, the elements pairing in linear order.
    ///
    /// A window on it is tracked as the least box of the original's elements around its bytes. So
    /// it may wait for, move, and share a failure with its neighbours in that box, and overwriting
    /// it clears a failure only if it fills the box.
    ///
    /// # Errors
    ///
    /// [`Errc::Invalid`](crate::Errc::Invalid) if `range` has another number of elements, or the
    /// window has gaps between its rows.
    pub fn reshape<const E: usize>(&self, range: impl Into<Range<E>>) -> Result<Buffer<T, E>> {
        let range = range.into();
        // Bytes cannot tell how many elements of no size there are.
        if size_of::<T>() == 0 && range.checked_size() != Some(self.len()) {
            let (range, len) = (range.0, self.len());
            return Err(error!(
                Invalid,
                "{range:?} does not make up the window's {len} elements; give a range that does"
            ));
        }
        self.seen_as(range)
    }

    /// The same memory as a buffer of another type and shape. Neither type may have padding.
    /// It is tracked as a [reshaped](Self::reshape) buffer is.
    ///
    /// ```
    /// # use sycl::prelude::*;
    /// let floats = Buffer::from([1.0f32, -2.0]);
    /// let bits = floats.reinterpret::<u32, 1>(2)?;
    /// Queue::new()?.parallel_for(2, kernel!([x = bits.each_mut()] |_: Item| *x ^= 1 << 31))?;
    /// assert_eq!(floats.to_vec()?, [-1.0, 2.0]);
    /// # sycl::Result::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Errc::Invalid`](crate::Errc::Invalid) if `range` has another number of bytes, the window has
    /// gaps between its rows, or it is not aligned for `U`.
    pub fn reinterpret<U: Pod, const E: usize>(
        &self,
        range: impl Into<Range<E>>,
    ) -> Result<Buffer<U, E>>
    where
        T: Pod,
    {
        const {
            assert!(
                T::FIELD_BYTES == size_of::<T>() && U::FIELD_BYTES == size_of::<U>(),
                "a type with padding cannot be reinterpreted; fill the gaps with fields"
            );
        }
        self.seen_as(range.into())
    }

    fn seen_as<U, const E: usize>(&self, range: Range<E>) -> Result<Buffer<U, E>> {
        let area = self.area.reinterpret(Layout::new::<U>(), to_axes(range.0, 1), E)?;
        Ok(Buffer(Window { area, element: PhantomData }))
    }

    /// Lets every work-item read every element.
    pub fn read(&self) -> Read<T, D> {
        Read(self.clone())
    }

    /// Lets every work-item read and write every element, as [`Shared`](crate::Shared) memory.
    pub fn read_write(&self) -> ReadWrite<T, D>
    where
        T: Pod,
    {
        ReadWrite::new(self.clone())
    }

    /// Gives each work-item the element at its id.
    pub fn each_mut(&self) -> EachMut<T, D> {
        EachMut::new(self.clone())
    }

    /// Gives each work-item the tile of `shape` at its id.
    ///
    /// ```
    /// # use sycl::prelude::*;
    /// # let queue = Queue::new()?;
    /// let grid = Buffer::<usize, 2>::zeroed([2, 3])?;
    /// queue.parallel_for([1, 2], kernel!([tile = grid.tiles_mut([2, 2])] |i: Item<2>| {
    ///     tile.rows_mut().for_each(|row| row.fill(i.linear_id() + 1));
    /// }))?;
    /// assert_eq!(grid.to_vec()?, [1, 1, 2, 1, 1, 2]); // the tile at the edge is narrower
    /// # sycl::Result::Ok(())
    /// ```
    pub fn tiles_mut(&self, shape: impl Into<Range<D>>) -> TilesMut<T, D> {
        TilesMut::new(self.clone(), shape.into())
    }

    /// Gives each work-group's leader the element at the group's id.
    ///
    /// ```
    /// # use sycl::prelude::*;
    /// # let queue = Queue::new()?;
    /// let (x, sums) = (Buffer::from([1, 2, 3, 4, 5, 6]), Buffer::from([0; 2]));
    /// queue.parallel_for(NdRange::new(6, 3), kernel!([x = x.read(), sum = sums.per_group_mut()] |it: NdItem| {
    ///     let total = reduce_over_group(it.group(), x[it], Plus);
    ///     if let Some(sum) = sum {
    ///         *sum = total;
    ///     }
    /// }))?;
    /// assert_eq!(sums.to_vec()?, [6, 15]);
    /// # sycl::Result::Ok(())
    /// ```
    pub fn per_group_mut(&self) -> PerGroupMut<T, D> {
        PerGroupMut::new(self.clone())
    }

    /// Gives a host task these elements in the memory of its queue's device, for a native library.
    /// Submission returns [`Errc::BackendMismatch`](crate::Errc::BackendMismatch) unless that device is
    /// of `backend`.
    pub fn native(&self, backend: Backend) -> Native<T, D> {
        Native::new(self.clone(), backend)
    }

    /// Waits for the commands that write these elements, and brings them to the host. Commands
    /// that write them wait until the guard is dropped.
    ///
    /// # Errors
    ///
    /// The failure of the command that wrote any of the elements, or that wrote what they were
    /// computed from. [`Errc::Invalid`](crate::Errc::Invalid) if the wait could end only after this
    /// thread dropped a guard of its own.
    pub fn host_read(&self) -> Result<HostRead<T, D, false>> {
        HostRead::acquire(self)
    }

    /// As [`host_read`](Self::host_read), but it also waits for, and holds up, commands that read.
    pub fn host_write(&self) -> Result<HostWrite<T, D, false>> {
        HostWrite::acquire(self)
    }

    /// As [`host_write`](Self::host_write), but it discards the old contents, which saves bringing
    /// them to the host and clears a failure they carry. They start valid but unspecified.
    ///
    /// Whole rows [reshape](Self::reshape) to one slice, which a message can be received into:
    ///
    /// ```
    /// # use std::io::Read;
    /// # use sycl::prelude::*;
    /// # let mut socket: &[u8] = &[1, 2, 3, 4];
    /// let grid = Buffer::<u8, 2>::zeroed([3, 2])?;
    /// Queue::new()?.fill(&grid, 9)?;
    /// let halo = grid.slice([1..3, 0..2])?.reshape(4)?;
    /// socket.read_exact(&mut halo.host_write_no_init()?)?;
    /// assert_eq!(grid.to_vec()?, [9, 9, 1, 2, 3, 4]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Errc::Invalid`](crate::Errc::Invalid) if the wait could end only after this thread dropped
    /// a guard of its own. Part of a [reshaped](Self::reshape) buffer that is no rectangle of the
    /// original keeps its contents, and fails as [`host_write`](Self::host_write) does.
    pub fn host_write_no_init(&self) -> Result<HostWrite<T, D, false>>
    where
        T: Pod,
    {
        HostWrite::acquire_stale(self)
    }

    /// As [`host_read`](Self::host_read), without blocking, on any executor. Until the guard is
    /// returned it holds nothing up, so commands that are submitted meanwhile come first.
    pub async fn host_read_async(&self) -> Result<HostRead<T, D, false>> {
        HostRead::acquire_async(self).await
    }

    /// As [`host_write`](Self::host_write), in the way of [`host_read_async`](Self::host_read_async).
    pub async fn host_write_async(&self) -> Result<HostWrite<T, D, false>> {
        HostWrite::acquire_async(self).await
    }

    /// Copies the elements out, the last dimension varying fastest.
    ///
    /// # Errors
    ///
    /// As for [`host_read`](Self::host_read), and
    /// [`Errc::MemoryAllocation`](crate::Errc::MemoryAllocation) if the host has no room for a copy.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let guard = self.host_read()?;
        let mut elements = Vec::new();
        elements.try_reserve_exact(self.len()).map_err(|_| {
            error!(
                MemoryAllocation,
                "the host cannot allocate {} bytes for a copy of the elements; read them in place \
                 with `host_read`",
                self.area.bytes()
            )
        })?;
        guard.view().rows().for_each(|row| elements.extend_from_slice(row));
        Ok(elements)
    }

    /// Replaces the elements with `data`, the last dimension varying fastest. The copy has
    /// finished when this returns, and it clears a failure that the elements carried.
    ///
    /// # Errors
    ///
    /// [`Errc::Invalid`](crate::Errc::Invalid) if the lengths differ, or if the wait could end only
    /// after this thread dropped a guard of its own.
    pub fn copy_from_slice(&self, mut data: &[T]) -> Result<()> {
        if data.len() != self.len() {
            let (given, needed) = (data.len(), self.len());
            return Err(error!(
                Invalid,
                "cannot copy {given} elements to a window of {needed}; slice one of them to fit"
            ));
        }
        for row in HostWrite::<T, D, false>::acquire_stale(self)?.view_mut().rows_mut() {
            let (head, rest) = data.split_at(row.len());
            row.copy_from_slice(head);
            data = rest;
        }
        Ok(())
    }
}

impl<T: DeviceCopy> Window<T> {
    /// Gives each work-item the chunk of `length` elements at its id.
    ///
    /// ```
    /// # use sycl::prelude::*;
    /// # let queue = Queue::new()?;
    /// let data = Buffer::from([1, 2, 3, 4, 5]);
    /// queue.parallel_for(2, kernel!([chunk = data.chunks_mut(3)] |_: Item| chunk.reverse()))?;
    /// assert_eq!(data.to_vec()?, [3, 2, 1, 5, 4]); // the last chunk is shorter
    /// # sycl::Result::Ok(())
    /// ```
    pub fn chunks_mut(&self, length: usize) -> ChunksMut<T> {
        ChunksMut::new(self.clone(), length)
    }
}

impl<T, const D: usize> Clone for Window<T, D> {
    fn clone(&self) -> Self {
        Self { area: self.area.clone(), element: PhantomData }
    }
}

/// Windows are equal if they cover the same elements of the same buffer.
impl<T, const D: usize> PartialEq for Window<T, D> {
    fn eq(&self, other: &Self) -> bool {
        let [ours, theirs] =
            [self, other].map(|it| (it.area.storage.id, it.area.array(), it.area.rect));
        ours == theirs
    }
}

impl<T, const D: usize> Eq for Window<T, D> {}

impl<T, const D: usize> Hash for Window<T, D> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.area.storage.id.hash(state);
    }
}

impl<T, const D: usize> fmt::Debug for Window<T, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Window")
            .field("buffer", &self.area.storage.id)
            .field("bounds", &self.area.rect.as_written(D))
            .finish()
    }
}
