//! Tickets that give a kernel access to a buffer, made by [`Window`]'s methods.
//!
//! An accessor keeps its buffer alive and cannot be indexed on the host. A launch's dependencies
//! and transfers follow from its accessors. Two that overlap, one of them writing, are an error at
//! submission.
//!
//! The accessors that divide a buffer among work-items go by id: a launch over `[2..n, 2..m]`
//! reaches the elements at those indices and leaves the rest alone. A 1-D buffer under a 2-D or 3-D
//! launch goes by linear id, unless it is padded.

use std::slice;

use crate::argument::{KernelArg, Sealed};
use crate::data::{DeviceCopy, Pod};
use crate::kernel::pointer::DevicePtr;
use crate::kernel::shared::Shared;
use crate::kernel::strided::Strided;
use crate::kernel::view::{View, ViewMut};
use crate::kernel::work_item::WorkItem;
use crate::runtime::area::Mode;
use crate::runtime::binder::{Binder, Division, Intent};
use crate::value::axes::{Axes, to_axes};
use crate::value::range::Range;
use crate::window::Window;

/// Every work-item reads the whole window: `&[T]` in one dimension, otherwise a [`View`].
#[derive(Clone, Debug)]
#[must_use = "an accessor does nothing until it is passed to a kernel"]
pub struct Read<T, const D: usize = 1>(pub(crate) Window<T, D>);

/// Every work-item gets the address of a [`Usm`](crate::Usm) allocation, as a [`DevicePtr`].
#[derive(Clone, Debug)]
#[must_use = "an accessor does nothing until it is passed to a kernel"]
pub struct Pointer<T>(pub(crate) Window<T>);

impl<T> Sealed for Pointer<T> {}

macro_rules! writers {
    ($($(#[$doc:meta])* $name:ident $(<$dimensions:ident>)? { $($field:ident: $type:ty)? })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug)]
        #[must_use = "an accessor does nothing until it is passed to a kernel"]
        pub struct $name<T $(, const $dimensions: usize = 1)?> {
            pub(crate) window: Window<T $(, $dimensions)?>,
            pub(crate) intent: Intent,
            $($field: $type,)?
        }

        impl<T $(, const $dimensions: usize)?> $name<T $(, $dimensions)?> {
            pub(crate) fn new(window: Window<T $(, $dimensions)?> $(, $field: $type)?) -> Self {
                Self { window, intent: Mode::ReadWrite.into() $(, $field)? }
            }

            /// Discards the old contents of the elements that the launch can reach, which saves
            /// moving them and clears a failure they carry. They start valid but unspecified.
            pub fn no_init(self) -> Self
            where
                T: Pod,
            {
                let is_unpadded = T::FIELD_BYTES == size_of::<T>();
                Self { intent: Intent { mode: Mode::Discard, is_unpadded }, ..self }
            }
        }

        impl<T $(, const $dimensions: usize)?> Sealed for $name<T $(, $dimensions)?> {}
    )*};
}

writers! {
    /// Every work-item gets the whole window as [`Shared`] memory.
    ReadWrite<D> {}
    /// Each work-item gets the element at its id, as `&mut T`.
    EachMut<D> {}
    /// Each work-item gets the element at its id as `Some(&mut T)`, or `None` past the edge.
    Padded<D> {}
    /// Each group's leader gets the element at the group's id as `Some(&mut T)`; the rest get `None`.
    PerGroupMut<D> {}
    /// Each work-item gets the chunk at its id, as `&mut [T]`. The last may be shorter.
    ChunksMut { length: usize }
    /// Each work-item gets the tile at its id, as a [`ViewMut`]. Those at the edges may be smaller.
    TilesMut<D> { shape: Range<D> }
}

impl<T, const D: usize> EachMut<T, D> {
    /// Allows a launch larger than the buffer, as from [`NdRange::covering`](crate::NdRange::covering).
    ///
    /// ```
    /// # use sycl::prelude::*;
    /// # let queue = Queue::new()?;
    /// let data = Buffer::from([1, 2, 3, 4, 5]);
    /// queue.parallel_for(NdRange::covering(5, 4), kernel!([x = data.each_mut().padded()] |_: NdItem| {
    ///     if let Some(x) = x {
    ///         *x *= 10;
    ///     }
    /// }))?;
    /// assert_eq!(data.to_vec()?, [10, 20, 30, 40, 50]);
    /// # sycl::Result::Ok(())
    /// ```
    pub fn padded(self) -> Padded<T, D> {
        Padded { intent: self.intent, ..Padded::new(self.window) }
    }
}

impl<T, const D: usize> Sealed for Read<T, D> {}

/// Implements [`KernelArg`]. Each use says, as a comment on `unpack`, why that is sound.
macro_rules! argument {
    (
        [$($generics:tt)*] $accessor:ty => $in_kernel:ty, packed as $packed_type:ty;
        pack($self:ident, $binder:ident) $pack:block
        unpack($packed:pat, $item:pat) $unpack:block
    ) => {
        // SAFETY: see the comment in `unpack`.
        unsafe impl<$($generics)*> KernelArg for $accessor {
            type InKernel<'item> = $in_kernel;
            type Signature = for<'item> fn(&'item ()) -> $in_kernel;
            type Packed = $packed_type;
            type Partial = ();
            const LAYOUT: u64 = T::LAYOUT;

            #[inline]
            fn __pack(&$self, $binder: &mut Binder<'_>) -> Self::Packed $pack

            #[inline]
            unsafe fn unpack<'item>(
                $packed: &Self::Packed,
                _: *mut (),
                $item: &WorkItem<'item>,
            ) -> Self::InKernel<'item> $unpack
        }
    };
}

argument! {
    [T: DeviceCopy] Read<T, 1> => &'item [T], packed as Strided<T, 1>;
    pack(self, binder) { binder.bind_whole(&self.0.area, Mode::Read.into()) }
    unpack(elements, item) {
        // SAFETY: nothing writes the window during the launch.
        unsafe { slice::from_raw_parts(elements.read_only(item.form).first(), elements.extent()[0]) }
    }
}

argument! {
    [T: DeviceCopy] Pointer<T> => DevicePtr<T>, packed as *mut T;
    pack(self, binder) { binder.bind_pointer(&self.0.area) }
    unpack(first, _) {
        // Following it is `unsafe`.
        DevicePtr::new(*first)
    }
}

macro_rules! read_views {
    ($($dimensions:literal)*) => {$(
        argument! {
            [T: DeviceCopy] Read<T, $dimensions> => View<'item, T, $dimensions>,
                packed as Strided<T, $dimensions>;
            pack(self, binder) { binder.bind_whole(&self.0.area, Mode::Read.into()) }
            unpack(elements, item) {
                // SAFETY: nothing writes the window during the launch.
                unsafe { View::new(elements.read_only(item.form)) }
            }
        }
    )*};
}
read_views!(2 3);

argument! {
    [T: Pod, const D: usize] ReadWrite<T, D> => Shared<'item, T, D>, packed as Strided<T, D>;
    pack(self, binder) { binder.bind_whole(&self.window.area, self.intent) }
    unpack(elements, item) {
        // SAFETY: during the launch the window is reached only through this argument.
        unsafe { Shared::new(*elements, item.form) }
    }
}

argument! {
    [T: DeviceCopy, const D: usize] EachMut<T, D> => &'item mut T, packed as Strided<T, D>;
    pack(self, binder) { binder.bind_divided(&self.window.area, self.intent, Division::Each) }
    unpack(elements, item) {
        // SAFETY: the binder saw that every id is in the window, and no two work-items share one.
        unsafe { &mut *elements.element_unchecked(item.id_in(D)) }
    }
}

argument! {
    [T: DeviceCopy, const D: usize] Padded<T, D> => Option<&'item mut T>, packed as Strided<T, D>;
    pack(self, binder) { binder.bind_divided(&self.window.area, self.intent, Division::Padded) }
    unpack(elements, item) {
        // SAFETY: the element is in the window, and no two work-items share an id.
        elements.try_element(item.id_in(D)).map(|element| unsafe { &mut *element })
    }
}

argument! {
    [T: DeviceCopy, const D: usize] PerGroupMut<T, D> => Option<&'item mut T>,
        packed as Strided<T, D>;
    pack(self, binder) { binder.bind_divided(&self.window.area, self.intent, Division::PerGroup) }
    unpack(elements, item) {
        let [x, y, z] = item.local_id;
        // SAFETY: the binder saw that every group's id is in the window, and a group has one leader.
        (x | y | z == 0).then(|| unsafe { &mut *elements.element_unchecked(item.group_id_in(D)) })
    }
}

argument! {
    [T: DeviceCopy] ChunksMut<T> => &'item mut [T], packed as (Strided<T, 1>, usize);
    pack(self, binder) {
        let division = Division::Tiles([self.length, 1, 1]);
        (binder.bind_divided(&self.window.area, self.intent, division), self.length)
    }
    unpack((elements, length), item) {
        // SAFETY: the binder saw that every id's chunk starts in the window, and chunks are disjoint.
        unsafe {
            let chunk = elements.tile_unchecked(item.id_in(1), [*length, 1, 1]);
            slice::from_raw_parts_mut(chunk.first(), chunk.extent()[0])
        }
    }
}

argument! {
    [T: DeviceCopy, const D: usize] TilesMut<T, D> => ViewMut<'item, T, D>,
        packed as (Strided<T, D>, Range<D>);
    pack(self, binder) {
        let shape: Axes = to_axes(self.shape.0, 1);
        (binder.bind_divided(&self.window.area, self.intent, Division::Tiles(shape)), self.shape)
    }
    unpack((elements, shape), item) {
        // SAFETY: the binder saw that every id's tile starts in the window, and tiles are disjoint.
        unsafe { ViewMut::new(elements.tile_unchecked(item.id_in(D), to_axes(shape.0, 1))) }
    }
}
