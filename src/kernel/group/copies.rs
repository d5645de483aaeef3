//! Copies that a work-group makes together (SYCL 2020, 4.9.1.7 and 4.7.6.13).

use std::panic::Location;

use super::Group;
use super::joint::{Elements, FROM, TO, agree_on, share};
use super::team::AnyGroup;
use crate::data::Pod;
use crate::kernel::checks::{self, Argument};
use crate::kernel::intrinsics::{Site, sycl_intrinsic_barrier};
use crate::kernel::shared::Shared;
use crate::kernel::strided::check_room;
use crate::kernel::work_item::InWorkItem;

/// A work-group's copy, whose result cannot be relied on until the group has waited for it.
#[derive(Clone, Copy, Debug)]
#[must_use = "the copy is complete only after `wait`"]
pub struct DeviceEvent<'item>(InWorkItem<'item>);

impl DeviceEvent<'_> {
    /// Waits for the copy. The whole group must call it.
    #[inline]
    #[track_caller]
    pub fn wait(self) {
        sycl_intrinsic_barrier(Location::caller());
    }
}

impl<'item, const D: usize> Group<'item, D> {
    /// Starts to copy all of `from` to the start of `to`. Panics if `to` is the shorter.
    ///
    /// ```
    /// # use sycl::prelude::*;
    /// let (input, output) = (Buffer::from([1, 2, 3, 4]), Buffer::from([0, 0]));
    /// let tile = Local::<i32>::new(4);
    /// let pairs = kernel!([x = input.read(), tile, sum = output.each_mut()] |it: NdItem| {
    ///     it.group().async_work_group_copy(tile, x).wait();
    ///     *sum = tile.get(2 * it.local_id()[0]) + tile.get(2 * it.local_id()[0] + 1);
    /// });
    /// Queue::new()?.parallel_for(NdRange::new(2, 2), pairs)?;
    /// assert_eq!(output.to_vec()?, [3, 7]);
    /// # sycl::Result::Ok(())
    /// ```
    #[inline]
    #[track_caller]
    pub fn async_work_group_copy<'to, T: Pod>(
        self,
        to: impl Into<Shared<'to, T>>,
        from: impl Elements<Element = T>,
    ) -> DeviceEvent<'item> {
        let to = to.into();
        check_room(from.element_count(), to.len());
        self.async_work_group_scatter(to, from, 1)
    }

    /// Starts to fill `to` with every `stride`th element of `from`. Panics if `from` has too few.
    #[inline]
    #[track_caller]
    pub fn async_work_group_gather<'to, T: Pod>(
        self,
        to: impl Into<Shared<'to, T>>,
        from: impl Elements<Element = T>,
        stride: usize,
    ) -> DeviceEvent<'item> {
        let to = to.into();
        check_room(reach(to.len(), stride), from.element_count());
        let site = self.agree_on_copy(to, from, stride);
        share(self, to.len())
            .for_each(|at| to.set_for(at.into(), from.element_for(at * stride, site), site));
        DeviceEvent(InWorkItem::default())
    }

    /// Starts to copy all of `from` to every `stride`th element of `to`. Panics if `to` has too few.
    #[inline]
    #[track_caller]
    pub fn async_work_group_scatter<'to, T: Pod>(
        self,
        to: impl Into<Shared<'to, T>>,
        from: impl Elements<Element = T>,
        stride: usize,
    ) -> DeviceEvent<'item> {
        let to = to.into();
        check_room(reach(from.element_count(), stride), to.len());
        let site = self.agree_on_copy(to, from, stride);
        share(self, from.element_count())
            .for_each(|at| to.set_for((at * stride).into(), from.element_for(at, site), site));
        DeviceEvent(InWorkItem::default())
    }

    #[inline]
    #[track_caller]
    fn agree_on_copy(self, to: impl Elements, from: impl Elements, stride: usize) -> Site {
        checks::agree(self.team(), "`stride`", || Argument::Number(stride));
        agree_on(self.team(), TO, to);
        agree_on(self.team(), FROM, from)
    }

    /// Waits for several copies at once.
    #[inline]
    #[track_caller]
    pub fn wait_for<const N: usize>(self, events: [DeviceEvent<'item>; N]) {
        let _ = events;
        sycl_intrinsic_barrier(Location::caller());
    }
}

/// How many elements lie from the first to the last of `count` that are `stride` apart.
#[inline]
fn reach(count: usize, stride: usize) -> usize {
    count.checked_sub(1).map_or(0, |gaps| gaps.saturating_mul(stride).saturating_add(1))
}
