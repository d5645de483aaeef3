//! Requests for a work-group's local memory (SYCL 2020, 4.7.6.11).

use std::marker::PhantomData;

use crate::argument::{KernelArg, Sealed};
use crate::data::Pod;
use crate::kernel::shared::Shared;
use crate::kernel::strided::Strided;
use crate::kernel::tile::Tile;
use crate::kernel::work_item::WorkItem;
use crate::runtime::binder::{Binder, LocalOffset};
use crate::value::axes::to_axes;
use crate::value::range::Range;

/// Local memory whose size is chosen at launch. Each work-group gets its own, as [`Shared`].
///
/// It needs an [`NdRange`](crate::NdRange) launch. Its first contents are valid but unspecified.
///
/// ```
/// # use sycl::prelude::*;
/// # let queue = Queue::new()?;
/// let data = Buffer::from(vec![1, 2, 3, 4]);
/// let reverse = kernel!([data = data.each_mut(), scratch = Local::<i32>::new(4)] |it: NdItem| {
///     let mine = it.local_id()[0];
///     scratch.set(mine, *data);
///     it.barrier();
///     *data = scratch.get(3 - mine);
/// });
/// queue.parallel_for(NdRange::new(4, 4), reverse)?;
/// assert_eq!(data.to_vec()?, [4, 3, 2, 1]);
/// # sycl::Result::Ok(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use = "local memory is allocated only when it is passed to a kernel"]
pub struct Local<T, const D: usize = 1> {
    range: Range<D>,
    element: PhantomData<T>,
}

impl<T, const D: usize> Local<T, D> {
    /// Asks for `range` elements a group.
    pub fn new(range: impl Into<Range<D>>) -> Self
    where
        T: Pod,
    {
        Self { range: range.into(), element: PhantomData }
    }
}

impl<T, const D: usize> Sealed for Local<T, D> {}

// SAFETY: the binder gives each request its own aligned bytes, which only `Shared<T>` reaches.
unsafe impl<T: Pod, const D: usize> KernelArg for Local<T, D> {
    type InKernel<'item> = Shared<'item, T, D>;
    type Signature = for<'item> fn(&'item ()) -> Shared<'item, T, D>;
    type Packed = (LocalOffset, Range<D>);
    type Partial = ();
    const LAYOUT: u64 = T::LAYOUT;

    #[inline]
    fn __pack(&self, binder: &mut Binder<'_>) -> Self::Packed {
        (binder.reserve_local::<T>(self.range.size()), self.range)
    }

    #[inline]
    unsafe fn unpack<'item>(
        packed: &Self::Packed,
        _: *mut (),
        item: &WorkItem<'item>,
    ) -> Shared<'item, T, D> {
        let extent = to_axes(packed.1.0, 1);
        // SAFETY: the offset was reserved in this launch's local memory, which is initialised.
        unsafe {
            Shared::new(
                Strided::new(packed.0.address(item.local_memory), extent, extent),
                item.form,
            )
        }
    }
}

/// The request behind a `#[local]` parameter, whose type is the result of `Signature`.
#[derive(Debug)]
struct LocalTile<Signature>(PhantomData<Signature>);

/// The signature of a parameter that is a [`Tile`].
#[diagnostic::on_unimplemented(
    message = "a `#[local]` parameter must be a `Tile`",
    label = "expected a type such as `Tile<f32, 16, 16>`",
    note = "for a size chosen at launch, take a `Shared` without `#[local]`, and pass `Local::new(size)`"
)]
pub trait TileSignature: Sized + 'static {
    fn request() -> impl KernelArg<Signature = Self>;
}

impl<T: Pod, const A: usize, const B: usize, const C: usize> TileSignature
    for for<'item> fn(&'item ()) -> Tile<'item, T, A, B, C>
{
    fn request() -> impl KernelArg<Signature = Self> {
        LocalTile::<Self>(PhantomData)
    }
}

/// Makes the request. Its result is opaque so that a wrong parameter causes one error, here.
pub fn local_tile<Signature: TileSignature>() -> impl KernelArg<Signature = Signature> {
    Signature::request()
}

impl<Signature> Sealed for LocalTile<Signature> {}

// SAFETY: as for `Local`.
unsafe impl<T: Pod, const A: usize, const B: usize, const C: usize> KernelArg
    for LocalTile<for<'item> fn(&'item ()) -> Tile<'item, T, A, B, C>>
{
    type InKernel<'item> = Tile<'item, T, A, B, C>;
    type Signature = for<'item> fn(&'item ()) -> Tile<'item, T, A, B, C>;
    type Packed = LocalOffset;
    type Partial = ();
    const LAYOUT: u64 = T::LAYOUT;

    #[inline]
    fn __pack(&self, binder: &mut Binder<'_>) -> LocalOffset {
        binder.reserve_local::<T>(Range([A, B, C]).size())
    }

    #[inline]
    unsafe fn unpack<'item>(
        packed: &LocalOffset,
        _: *mut (),
        item: &WorkItem<'item>,
    ) -> Self::InKernel<'item> {
        // SAFETY: the offset was reserved in this launch's local memory, which is initialised.
        unsafe { Tile::new(packed.address(item.local_memory), item.form) }
    }
}
