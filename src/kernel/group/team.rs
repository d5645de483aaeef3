//! The collectives themselves, the same for every device and both forms of a kernel.
//!
//! A sub-group exchanges words by shuffles. A work-group lets each sub-group do that, and then passes
//! one value for each through scratch memory. Values combine in the order of their ranks.

use std::panic::Location;

use super::value::{GroupValue, Maybe, from_maybe, into_maybe, map_words};
use crate::data::Pod;
use crate::kernel::intrinsics::*;
use crate::kernel::operator::{Operator, merge};
use crate::kernel::word::Form;
use crate::kernel::work_item::LOCAL_MEMORY_ALIGNMENT;
use crate::value::closed::Closed;

/// A [`Group`](super::Group) or a [`SubGroup`](super::SubGroup).
pub trait AnyGroup: Copy + Closed {
    #[doc(hidden)]
    type Team: Team;

    #[doc(hidden)]
    #[track_caller]
    fn team(self) -> Self::Team;
}

/// One work-item's place in a group, at one collective call.
#[derive(Clone, Copy, Debug)]
pub struct Seat {
    pub(crate) rank: u32,
    pub(crate) size: u32,
    pub(crate) form: Form,
    /// The user's call, which the CPU device compares among the group.
    pub(crate) site: &'static Location<'static>,
}

impl Seat {
    #[inline]
    fn is_last(self) -> bool {
        self.rank.wrapping_add(1) == self.size
    }
}

pub trait Team: Copy {
    const IS_SUB_GROUP: bool;

    fn seat(self) -> Seat;

    fn barrier(self);

    /// `source` is the rank of a member.
    fn broadcast<T: Pod>(self, value: T, source: u32) -> T;

    fn any(self, holds: bool) -> bool;

    fn reduce<T: Pod>(self, value: T, combine: impl Fn(T, T) -> T) -> T;

    /// The combination of the values of all lower ranks.
    fn scan<T: Pod>(self, value: T, combine: impl Fn(T, T) -> T) -> Option<T>;

    #[inline]
    fn reduce_some<T: GroupValue>(self, value: Option<T>, operator: impl Operator<T>) -> Option<T> {
        let combine = |a: Maybe<T>, b: Maybe<T>| {
            into_maybe(merge(operator, from_maybe::<T>(a), from_maybe::<T>(b)))
        };
        from_maybe::<T>(self.reduce(into_maybe(value), combine))
    }
}

/// The members of a sub-group.
#[derive(Clone, Copy, Debug)]
pub struct Lanes(pub(crate) Seat);

impl Lanes {
    /// If there is no such `source`, the result is some value.
    #[inline]
    pub(crate) fn shuffle<T: Pod>(self, value: T, source: u32) -> T {
        map_words(value, self.0.form, |word| sycl_intrinsic_shuffle(word, source, self.0.site))
    }

    #[inline]
    pub(super) fn ballot(self, holds: bool) -> u64 {
        sycl_intrinsic_ballot(holds.into(), self.0.site)
    }

    /// The lanes whose `byte` is the same as this one's. The sub-group is full.
    #[inline]
    pub(crate) fn with_same_byte(self, byte: u8) -> u64 {
        sycl_intrinsic_same_byte(byte.into(), self.0.site)
    }

    /// Only the first lane's result is the whole.
    #[inline]
    fn reduce_to_leader<T: Pod>(self, mut value: T, combine: impl Fn(T, T) -> T) -> T {
        let mut distance = 1;
        while distance < sycl_intrinsic_sub_group_size() {
            let source = self.0.rank.wrapping_add(distance);
            let later = self.shuffle(value, source);
            // A sum that nobody reads could still overflow.
            if source < self.0.size && self.0.rank & (2 * distance - 1) == 0 {
                value = combine(value, later);
            }
            distance <<= 1;
        }
        value
    }

    /// The last member of a team combines nothing: nobody reads its result, which might overflow.
    #[inline]
    fn inclusive_scan<T: Pod>(self, mut value: T, team: Seat, combine: impl Fn(T, T) -> T) -> T {
        let mut distance = 1;
        while distance < sycl_intrinsic_sub_group_size() {
            let earlier = self.shuffle(value, self.0.rank.wrapping_sub(distance));
            if self.0.rank >= distance && !team.is_last() {
                value = combine(earlier, value);
            }
            distance <<= 1;
        }
        value
    }

    #[inline]
    fn of_previous_lane<T: Pod>(self, value: T) -> Option<T> {
        let previous = self.shuffle(value, self.0.rank.wrapping_sub(1));
        if self.0.rank > 0 { Some(previous) } else { None }
    }
}

impl Team for Lanes {
    const IS_SUB_GROUP: bool = true;

    #[inline]
    fn seat(self) -> Seat {
        self.0
    }

    #[inline]
    fn barrier(self) {
        sycl_intrinsic_sub_group_barrier(self.0.site);
    }

    #[inline]
    fn broadcast<T: Pod>(self, value: T, source: u32) -> T {
        self.shuffle(value, source)
    }

    #[inline]
    fn any(self, holds: bool) -> bool {
        self.ballot(holds) != 0
    }

    #[inline]
    fn reduce<T: Pod>(self, value: T, combine: impl Fn(T, T) -> T) -> T {
        // Blocks of lanes, each of which agrees on its value, pair up until there is one.
        let (Seat { rank, size, .. }, mut value, mut distance) = (self.0, value, 1u32);
        while distance < sycl_intrinsic_sub_group_size() {
            let partner = rank ^ distance;
            let other = self.shuffle(value, partner.min(size.wrapping_sub(1)));
            if partner & distance.wrapping_neg() < size {
                let is_first = rank & distance == 0;
                value = combine(
                    if is_first { value } else { other },
                    if is_first { other } else { value },
                );
            }
            distance <<= 1;
        }
        value
    }

    #[inline]
    fn scan<T: Pod>(self, value: T, combine: impl Fn(T, T) -> T) -> Option<T> {
        self.of_previous_lane(self.inclusive_scan(value, self.0, combine))
    }
}

/// The members of a work-group.
#[derive(Clone, Copy, Debug)]
pub struct Members(pub(crate) Seat);

impl Members {
    /// This work-item's sub-group: its rank, how many there are, and its members.
    #[inline]
    pub(super) fn split(self) -> (u32, u32, Lanes) {
        let (Seat { rank, size, .. }, width) = (self.0, sycl_intrinsic_sub_group_size());
        let lane = rank % width;
        let rest = size.wrapping_sub(rank.wrapping_sub(lane));
        let seat = Seat { rank: lane, size: rest.min(width), ..self.0 };
        (rank / width, size.div_ceil(width), Lanes(seat))
    }

    /// Stores `value` in `slot` if there is one, and lends all the slots once everyone has. There is a
    /// slot for each sub-group, and `read` asks for no other.
    #[inline]
    fn exchange<T: Pod, R>(
        self,
        slot: Option<u32>,
        value: T,
        read: impl FnOnce(Slots<T>) -> R,
    ) -> R {
        const { assert!(align_of::<T>() <= LOCAL_MEMORY_ALIGNMENT, "the type is too aligned") };
        let first = sycl_intrinsic_scratch(const { size_of::<T>() }).cast::<T>();
        if let Some(slot) = slot {
            // SAFETY: the scratch memory has this slot, and is reached only through `Pod`.
            unsafe { value.__store(first.add(slot as usize), self.0.form) };
        }
        self.barrier();
        let result = read(Slots(first, self.0.form));
        // The next collective uses the same memory.
        self.barrier();
        result
    }
}

struct Slots<T>(*mut T, Form);

impl<T: Pod> Slots<T> {
    /// Combines the first `count` slots, of which there is at least one.
    #[inline]
    fn fold(self, count: u32, combine: impl Fn(T, T) -> T) -> T {
        // SAFETY: as in `exchange`; the memory is initialised, and any bits are a `T`.
        let get = |slot: u32| unsafe { T::__load(self.0.add(slot as usize), self.1) };
        let (mut whole, mut slot) = (get(0), 1);
        while slot < count {
            whole = combine(whole, get(slot));
            slot = slot.wrapping_add(1);
        }
        whole
    }
}

impl Team for Members {
    const IS_SUB_GROUP: bool = false;

    #[inline]
    fn seat(self) -> Seat {
        self.0
    }

    #[inline]
    fn barrier(self) {
        sycl_intrinsic_barrier(self.0.site);
    }

    #[inline]
    fn broadcast<T: Pod>(self, value: T, source: u32) -> T {
        self.exchange((self.0.rank == source).then_some(0), value, |slots| slots.fold(1, |a, _| a))
    }

    #[inline]
    fn any(self, holds: bool) -> bool {
        let (mine, count, lanes) = self.split();
        let vote = u32::from(lanes.any(holds));
        let slot = (lanes.0.rank == 0).then_some(mine);
        self.exchange(slot, vote, |votes| votes.fold(count, |a, b| a | b)) != 0
    }

    #[inline]
    fn reduce<T: Pod>(self, value: T, combine: impl Fn(T, T) -> T) -> T {
        let (mine, count, lanes) = self.split();
        let part = lanes.reduce_to_leader(value, &combine);
        self.exchange((lanes.0.rank == 0).then_some(mine), part, |parts| parts.fold(count, combine))
    }

    #[inline]
    fn scan<T: Pod>(self, value: T, combine: impl Fn(T, T) -> T) -> Option<T> {
        let (mine, _, lanes) = self.split();
        let inclusive = lanes.inclusive_scan(value, self.0, &combine);
        let within = lanes.of_previous_lane(inclusive);
        let slot = lanes.0.is_last().then_some(mine);
        let before = self
            .exchange(slot, inclusive, |totals| (mine > 0).then(|| totals.fold(mine, &combine)));
        merge(&combine, before, within)
    }
}
