//! A sub-group, as one of its work-items sees it (SYCL 2020, 4.9.1.8).

use std::fmt;
use std::panic::Location;

use super::Group;
use super::team::{AnyGroup, Lanes, Seat};
use crate::kernel::intrinsics::sycl_intrinsic_sub_group_size;
use crate::kernel::work_item::InWorkItem;
use crate::value::closed::Closed;
use crate::value::range::{Id, Range};

/// The sub-group of a work-item, from [`NdItem::sub_group`](crate::NdItem::sub_group): a warp or a
/// wavefront.
///
/// A work-group is cut into sub-groups by linear local id. Only the last can be smaller than the rest.
///
/// ```
/// # use sycl::prelude::*;
/// # let queue = Queue::new()?;
/// let data = Buffer::from([1, 2, 3, 4]);
/// queue.parallel_for(NdRange::new(4, 4), kernel!([x = data.each_mut()] |it: NdItem| {
///     *x = permute_group_by_xor(it.sub_group(), *x, 1); // neighbours swap
/// }))?;
/// assert_eq!(data.to_vec()?, [2, 1, 4, 3]);
/// # sycl::Result::Ok(())
/// ```
#[derive(Clone, Copy)]
pub struct SubGroup<'item> {
    rank: u32,
    count: u32,
    seat: Seat,
    _item: InWorkItem<'item>,
}

impl<'item> SubGroup<'item> {
    #[inline]
    pub(crate) fn within<const D: usize>(group: Group<'item, D>) -> Self {
        let (rank, count, Lanes(seat)) = group.team().split();
        Self { rank, count, seat, _item: InWorkItem::default() }
    }

    /// [`group_linear_id`](Self::group_linear_id), as an id.
    #[inline]
    pub fn group_id(self) -> Id {
        self.group_linear_id().into()
    }

    /// The sub-group's position in its work-group.
    #[inline]
    pub fn group_linear_id(self) -> usize {
        self.rank as usize
    }

    /// [`group_linear_range`](Self::group_linear_range), as a range.
    #[inline]
    pub fn group_range(self) -> Range {
        self.group_linear_range().into()
    }

    /// The number of sub-groups in the work-group.
    #[inline]
    pub fn group_linear_range(self) -> usize {
        self.count as usize
    }

    /// [`local_linear_id`](Self::local_linear_id), as an id.
    #[inline]
    pub fn local_id(self) -> Id {
        self.local_linear_id().into()
    }

    /// This work-item's position in the sub-group: its lane.
    #[inline]
    pub fn local_linear_id(self) -> usize {
        self.seat.rank as usize
    }

    /// [`local_linear_range`](Self::local_linear_range), as a range.
    #[inline]
    pub fn local_range(self) -> Range {
        self.local_linear_range().into()
    }

    /// The number of work-items in this sub-group.
    #[inline]
    pub fn local_linear_range(self) -> usize {
        self.seat.size as usize
    }

    /// The size of a full sub-group in this kernel, which `reqd_sub_group_size` can set.
    #[inline]
    pub fn max_local_range(self) -> Range {
        (sycl_intrinsic_sub_group_size() as usize).into()
    }

    /// Whether this work-item is the sub-group's first.
    #[inline]
    pub fn leader(self) -> bool {
        self.seat.rank == 0
    }
}

impl Closed for SubGroup<'_> {}

impl AnyGroup for SubGroup<'_> {
    type Team = Lanes;

    #[inline]
    fn team(self) -> Lanes {
        Lanes(Seat { site: Location::caller(), ..self.seat })
    }
}

impl fmt::Debug for SubGroup<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SubGroup")
            .field("group_id", &self.rank)
            .field("local_id", &self.seat.rank)
            .finish_non_exhaustive()
    }
}
