//! A work-item's view of the index space (SYCL 2020, 4.9.1.4 and 4.9.1.5).

use std::panic::Location;
use std::{fmt, ops};

use super::checks;
use super::group::{Group, SubGroup};
use super::intrinsics::{sycl_intrinsic_barrier, sycl_intrinsic_spin_wait};
use super::word::Form;
use super::work_item::{InWorkItem, WorkItem};
use crate::value::axes::{from_axes, linearize, per_axis, to_axes};
use crate::value::range::{Id, NdRange, Range};

/// A work-item of a plain-range launch. It indexes slices and views directly.
///
/// ```
/// # use sycl::prelude::*;
/// # let queue = Queue::new()?;
/// let (x, y) = (Buffer::from([10, 20, 30]), Buffer::from([0; 3]));
/// queue.parallel_for(3, kernel!([x = x.read(), y = y.each_mut()] |i: Item| *y = x[i] + i.id()[0]))?;
/// assert_eq!(y.to_vec()?, [10, 21, 32]);
/// # sycl::Result::Ok(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Item<const D: usize = 1> {
    id: Id<D>,
    offset: Id<D>,
    range: Range<D>,
}

impl<const D: usize> Item<D> {
    #[inline]
    pub(crate) fn of(item: &WorkItem<'_>) -> Self {
        Self {
            id: Id(from_axes(item.global_id())),
            offset: Id(from_axes(item.header.offset)),
            range: Range(from_axes(item.header.range)),
        }
    }

    /// This work-item's id. A launch over `2..n` has the ids 2 to `n - 1`.
    #[inline]
    pub fn id(self) -> Id<D> {
        self.id
    }

    /// This work-item's rank in the launch, from zero, the last dimension varying fastest.
    #[inline]
    pub fn linear_id(self) -> usize {
        let (id, offset) = (to_axes(self.id.0, 0), to_axes(self.offset.0, 0));
        linearize(per_axis(|a| id[a] - offset[a]), to_axes(self.range.0, 1))
    }

    /// The number of work-items in each dimension.
    #[inline]
    pub fn range(self) -> Range<D> {
        self.range
    }

    /// The launch's first id.
    #[inline]
    pub fn offset(self) -> Id<D> {
        self.offset
    }
}

/// A work-item of an [`NdRange`] launch. It indexes slices and views by its global id.
///
/// ```
/// # use sycl::prelude::*;
/// # let queue = Queue::new()?;
/// let places = Buffer::from([[0; 2]; 4]);
/// queue.parallel_for(NdRange::new(4, 2), kernel!([place = places.each_mut()] |it: NdItem| {
///     *place = [it.group_id()[0], it.local_id()[0]];
/// }))?;
/// assert_eq!(places.to_vec()?, [[0, 0], [0, 1], [1, 0], [1, 1]]);
/// # sycl::Result::Ok(())
/// ```
#[derive(Clone, Copy)]
pub struct NdItem<'item, const D: usize = 1> {
    global_id: Id<D>,
    local_id: Id<D>,
    group_id: Id<D>,
    global_range: Range<D>,
    local_range: Range<D>,
    group_range: Range<D>,
    pub(crate) form: Form,
    _item: InWorkItem<'item>,
}

impl<'item, const D: usize> NdItem<'item, D> {
    #[inline]
    pub(crate) fn of(item: &WorkItem<'_>) -> Self {
        Self {
            global_id: Id(from_axes(item.position)),
            local_id: Id(from_axes(item.local_id)),
            group_id: Id(from_axes(item.group_id)),
            global_range: Range(from_axes(item.header.range)),
            local_range: Range(from_axes(item.local_range)),
            group_range: Range(from_axes(item.header.group_range)),
            form: item.form,
            _item: InWorkItem::default(),
        }
    }

    /// This work-item's position among all work-items.
    #[inline]
    pub fn global_id(self) -> Id<D> {
        self.global_id
    }

    /// This work-item's position in its group.
    #[inline]
    pub fn local_id(self) -> Id<D> {
        self.local_id
    }

    /// The group's position among all groups.
    #[inline]
    pub fn group_id(self) -> Id<D> {
        self.group_id
    }

    /// The rank of [`global_id`](Self::global_id), the last dimension varying fastest.
    #[inline]
    pub fn global_linear_id(self) -> usize {
        rank(self.global_id, self.global_range)
    }

    /// The rank of [`local_id`](Self::local_id). The group's leader has zero.
    #[inline]
    pub fn local_linear_id(self) -> usize {
        rank(self.local_id, self.local_range)
    }

    /// The rank of [`group_id`](Self::group_id).
    #[inline]
    pub fn group_linear_id(self) -> usize {
        rank(self.group_id, self.group_range)
    }

    /// The number of work-items in each dimension.
    #[inline]
    pub fn global_range(self) -> Range<D> {
        self.global_range
    }

    /// The extent of a group.
    #[inline]
    pub fn local_range(self) -> Range<D> {
        self.local_range
    }

    /// The number of groups in each dimension.
    #[inline]
    pub fn group_range(self) -> Range<D> {
        self.group_range
    }

    /// The range that was launched.
    #[inline]
    pub fn nd_range(self) -> NdRange<D> {
        NdRange::new(self.global_range, self.local_range)
    }

    /// This work-item's group, for the [group algorithms](crate::group).
    #[inline]
    pub fn group(self) -> Group<'item, D> {
        Group(self)
    }

    /// This work-item's sub-group, for the [group algorithms](crate::group).
    #[inline]
    pub fn sub_group(self) -> SubGroup<'item> {
        SubGroup::within(self.group())
    }

    /// Waits for the whole group, and makes its earlier writes to local and global memory visible.
    ///
    /// Every work-item of the group must make the same call. The CPU device fails a launch in
    /// which they do not.
    #[inline]
    #[track_caller]
    pub fn barrier(self) {
        sycl_intrinsic_barrier(Location::caller());
    }

    /// Call this in a loop that waits for another work-item.
    ///
    /// It lets the rest of the group run, and ends this work-item if any in the launch has panicked.
    /// Wait only for this group or for one that has started: no device runs all groups at once.
    #[inline]
    #[track_caller]
    pub fn spin_wait(self) {
        checks::spin();
        sycl_intrinsic_spin_wait();
    }
}

#[inline]
fn rank<const D: usize>(id: Id<D>, range: Range<D>) -> usize {
    linearize(to_axes(id.0, 0), to_axes(range.0, 1))
}

impl<const D: usize> fmt::Debug for NdItem<'_, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NdItem")
            .field("global_id", &self.global_id)
            .field("local_id", &self.local_id)
            .field("group_id", &self.group_id)
            .finish_non_exhaustive()
    }
}

impl<const D: usize> From<Item<D>> for Id<D> {
    #[inline]
    fn from(item: Item<D>) -> Self {
        item.id
    }
}

impl<const D: usize> From<NdItem<'_, D>> for Id<D> {
    #[inline]
    fn from(item: NdItem<'_, D>) -> Self {
        item.global_id
    }
}

macro_rules! index_slices {
    ($($index:ty),*) => {$(
        impl<T> ops::Index<$index> for [T] {
            type Output = T;

            #[inline]
            #[track_caller]
            fn index(&self, index: $index) -> &T {
                &self[Id::from(index).0[0]]
            }
        }

        impl<T> ops::IndexMut<$index> for [T] {
            #[inline]
            #[track_caller]
            fn index_mut(&mut self, index: $index) -> &mut T {
                &mut self[Id::from(index).0[0]]
            }
        }
    )*};
}
index_slices!(Id<1>, Item<1>, NdItem<'_, 1>);
