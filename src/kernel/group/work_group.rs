//! A work-group, as one of its work-items sees it (SYCL 2020, 4.9.1.7).

use std::fmt;
use std::panic::Location;

use super::team::{AnyGroup, Members, Seat};
use crate::kernel::item::NdItem;
use crate::value::closed::Closed;
use crate::value::range::{Id, Range};

/// The work-group of a work-item, from [`NdItem::group`].
///
/// The [`group`](crate::group) module has an example.
#[derive(Clone, Copy)]
pub struct Group<'item, const D: usize = 1>(pub(crate) NdItem<'item, D>);

impl<const D: usize> Group<'_, D> {
    /// The group's position among all groups.
    #[inline]
    pub fn group_id(self) -> Id<D> {
        self.0.group_id()
    }

    /// The rank of [`group_id`](Self::group_id), the last dimension varying fastest.
    #[inline]
    pub fn group_linear_id(self) -> usize {
        self.0.group_linear_id()
    }

    /// The number of groups in each dimension.
    #[inline]
    pub fn group_range(self) -> Range<D> {
        self.0.group_range()
    }

    /// The number of groups.
    #[inline]
    pub fn group_linear_range(self) -> usize {
        self.group_range().size()
    }

    /// This work-item's position in the group.
    #[inline]
    pub fn local_id(self) -> Id<D> {
        self.0.local_id()
    }

    /// The rank of [`local_id`](Self::local_id).
    #[inline]
    pub fn local_linear_id(self) -> usize {
        self.0.local_linear_id()
    }

    /// The group's extent.
    #[inline]
    pub fn local_range(self) -> Range<D> {
        self.0.local_range()
    }

    /// The number of work-items in the group.
    #[inline]
    pub fn local_linear_range(self) -> usize {
        self.local_range().size()
    }

    /// Whether this work-item is the group's first.
    #[inline]
    pub fn leader(self) -> bool {
        self.local_linear_id() == 0
    }
}

impl<const D: usize> Closed for Group<'_, D> {}

impl<const D: usize> AnyGroup for Group<'_, D> {
    type Team = Members;

    #[inline]
    fn team(self) -> Members {
        Members(Seat {
            rank: self.local_linear_id() as u32,
            size: self.local_linear_range() as u32,
            form: self.0.form,
            site: Location::caller(),
        })
    }
}

impl<const D: usize> fmt::Debug for Group<'_, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Group")
            .field("group_id", &self.group_id())
            .field("local_id", &self.local_id())
            .finish_non_exhaustive()
    }
}
