//! `sycl_khr_group_interface`: groups that describe only themselves, and their members.

use super::team::{AnyGroup, Lanes, Members};
use crate::value::closed::Closed;
use crate::value::range::{Id, Range};

/// A work-item's place in a [`WorkGroup`] or a [`SubGroup`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemberItem<const D: usize = 1> {
    id: Id<D>,
    linear_id: usize,
    range: Range<D>,
}

impl<const D: usize> MemberItem<D> {
    /// Its position in the group.
    #[inline]
    pub fn id(self) -> Id<D> {
        self.id
    }

    /// The rank of that position.
    #[inline]
    pub fn linear_id(self) -> usize {
        self.linear_id
    }

    /// The group's extent.
    #[inline]
    pub fn range(self) -> Range<D> {
        self.range
    }
}

macro_rules! lean_groups {
    ($($(#[$doc:meta])* $name:ident<$($d:ident)?>($full:ty), $team:ty;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name<'item $(, const $d: usize = 1)?>($full);

        impl<$(const $d: usize)?> $name<'_ $(, $d)?> {
            /// Its position among its peers.
            #[inline]
            pub fn id(self) -> Id<$($d)?> {
                self.0.group_id()
            }

            /// The rank of that position.
            #[inline]
            pub fn linear_id(self) -> usize {
                self.0.group_linear_id()
            }

            /// The number of its peers in each dimension, itself included.
            #[inline]
            pub fn range(self) -> Range<$($d)?> {
                self.0.group_range()
            }

            /// The number of its work-items in each dimension.
            #[inline]
            pub fn extents(self) -> Range<$($d)?> {
                self.0.local_range()
            }

            /// The number of its work-items.
            #[inline]
            pub fn size(self) -> usize {
                self.0.local_linear_range()
            }

            /// The calling work-item's place in it.
            #[inline]
            pub fn member_item(self) -> MemberItem<$($d)?> {
                MemberItem { id: self.0.local_id(), linear_id: self.0.local_linear_id(), range: self.extents() }
            }

            /// Whether the calling work-item is its first.
            #[inline]
            pub fn leader(self) -> bool {
                self.0.leader()
            }
        }

        impl<'item $(, const $d: usize)?> From<$full> for $name<'item $(, $d)?> {
            #[inline]
            fn from(group: $full) -> Self {
                Self(group)
            }
        }

        impl<'item $(, const $d: usize)?> From<$name<'item $(, $d)?>> for $full {
            #[inline]
            fn from(group: $name<'item $(, $d)?>) -> Self {
                group.0
            }
        }

        impl<$(const $d: usize)?> Closed for $name<'_ $(, $d)?> {}

        impl<$(const $d: usize)?> AnyGroup for $name<'_ $(, $d)?> {
            type Team = $team;

            #[inline]
            fn team(self) -> $team {
                self.0.team()
            }
        }
    )*};
}

lean_groups! {
    /// A work-group. It converts to and from a [`Group`](crate::Group), and suits the same algorithms.
    WorkGroup<D>(super::Group<'item, D>), Members;
    /// A sub-group. It converts to and from [the full one](crate::SubGroup), which the shuffles take.
    SubGroup<>(super::SubGroup<'item>), Lanes;
}

impl SubGroup<'_> {
    /// The size of a full sub-group in this kernel.
    #[inline]
    pub fn max_size(self) -> usize {
        self.0.max_local_range().size()
    }
}
