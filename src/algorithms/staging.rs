//! A tile in local memory, of which each sub-group has a stretch to itself.

use crate::group::group_barrier;
use crate::kernel::intrinsics::sycl_intrinsic_unroll;
use crate::{NdItem, Pod, Shared, SubGroup};

/// The work-items of a group that stages a tile.
pub(super) const GROUP: usize = 256;

/// The elements that a tile has for each work-item, or zero if they are too large. It is odd, so that
/// work-items that each run through their own use different banks.
pub(super) const fn share<T>() -> usize {
    match size_of::<T>() {
        0..=4 => 31,
        size @ 5..=124 => (124 / size - 1) | 1,
        _ => 0,
    }
}

pub(super) const fn tile_length<T>() -> usize {
    GROUP * share::<T>()
}

/// The positions in a tile that a work-item takes when neighbours must have neighbouring elements.
#[derive(Clone, Copy)]
pub(super) struct Stripe {
    first: usize,
    width: usize,
}

impl Stripe {
    /// Each work-item has `share` of them.
    #[inline]
    pub(super) fn of(it: NdItem<'_>, share: usize) -> Self {
        let lanes = it.sub_group();
        let width = lanes.max_local_range().size();
        Self { first: lanes.group_linear_id() * width * share + lanes.local_linear_id(), width }
    }

    #[inline]
    pub(super) fn at(self, step: usize) -> usize {
        self.first + step * self.width
    }
}

/// Copies `from` to the start of `to`. Neither is longer than a tile. The rest of the sub-group can
/// then use what it copied, and what it has written can be copied.
#[inline]
pub(super) fn copy<T: Pod>(it: NdItem<'_>, from: Shared<'_, T>, to: Shared<'_, T>, count: usize) {
    let (share, whole) = const { (share::<T>(), tile_length::<T>()) };
    let stripe = Stripe::of(it, share);
    group_barrier(it.sub_group());
    if count == whole {
        // With the length known there are no checks, and all the loads can be on their way at once.
        let (from, to) = (from.slice(0..whole), to.slice(0..whole));
        for step in 0..share {
            sycl_intrinsic_unroll();
            to.set(stripe.at(step), from.get(stripe.at(step)));
        }
    } else {
        let mut step = 0;
        while step < share && stripe.at(step) < count {
            to.set(stripe.at(step), from.get(stripe.at(step)));
            step += 1;
        }
    }
    group_barrier(it.sub_group());
}

/// The number of lanes in a ballot. An image counts only the bits that its sub-groups have.
#[inline]
pub(super) fn count_lanes(lanes: SubGroup<'_>, ballot: u64) -> usize {
    let is_narrow = lanes.max_local_range().size() <= 32;
    (if is_narrow { (ballot as u32).count_ones() } else { ballot.count_ones() }) as usize
}
