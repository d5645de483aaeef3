//! One tile's part in a pass, which moves every key to its position by one digit.

use std::array;

use super::key::{RADIX, SortKey};
use super::offsets::Offsets;
use crate::MemoryOrder::Relaxed;
use crate::algorithms::histogram::for_each_step;
use crate::algorithms::staging::{Stripe, count_lanes};
use crate::group::{AnyGroup, exclusive_scan_over_group, group_barrier};
use crate::kernel::intrinsics::sycl_intrinsic_unroll;
use crate::{Plus, Pod, Shared};

/// The local memory in which a lone work-item sorts its tile.
const LONE_BYTES: usize = 240 << 10;
/// With fewer keys, a lone work-item's look at each digit would cost too much.
const SHORTEST_LONE_TILE: usize = 1 << 12;
/// A group has a work-item to look after each digit.
pub(super) const GROUP: usize = RADIX;
const MOST_SHARE: usize = 32;
/// How many earlier tiles a work-item of a group looks at together.
const LOOK_AHEAD: usize = 4;

/// The pairs in a lone work-item's tile.
pub(super) const fn lone_tile<K, V>() -> usize {
    let fitting = LONE_BYTES / (size_of::<K>() + size_of::<V>());
    if fitting < SHORTEST_LONE_TILE { SHORTEST_LONE_TILE } else { fitting }
}

/// The pairs that a group's tile has for each work-item, or zero if they are too large.
pub(super) const fn share<K, V>() -> usize {
    let fitting = 192 / (size_of::<K>() + size_of::<V>());
    if fitting < MOST_SHARE { fitting } else { MOST_SHARE }
}

#[derive(Clone, Copy)]
pub(super) struct Pass<'item, K, V> {
    from: (&'item [K], &'item [V]),
    to: (Shared<'item, K>, Shared<'item, V>),
    offsets: Offsets<'item>,
}

/// A group's local memory.
#[derive(Clone, Copy)]
pub(super) struct Workspace<'item, K, V> {
    /// The tile, in the order of its digits.
    pub(super) sorted: (Shared<'item, K>, Shared<'item, V>),
    /// For each sub-group and digit, a count and then the next position in `sorted`.
    pub(super) cursors: Shared<'item, u32>,
    /// For each digit, what takes a position in `sorted` to one in the output.
    pub(super) shifts: Shared<'item, usize>,
}

impl<'item, K: SortKey, V: Pod> Pass<'item, K, V> {
    /// Says once that there is a value for each key, which spares a check at each.
    #[inline]
    pub(super) fn new(
        from: (&'item [K], &'item [V]),
        to: (Shared<'item, K>, Shared<'item, V>),
        offsets: Offsets<'item>,
    ) -> Self {
        Self {
            from: (from.0, &from.1[..from.0.len()]),
            to: (to.0, to.1.slice(0..to.0.len())),
            offsets,
        }
    }

    #[inline]
    fn tile(self, whole: usize) -> (&'item [K], &'item [V]) {
        let start = self.offsets.tile * whole;
        let length = (self.from.0.len() - start).min(whole);
        (&self.from.0[start..][..length], &self.from.1[start..][..length])
    }

    /// A position past the end belongs to padding.
    #[inline]
    fn put(self, position: usize, key: K, value: V) {
        if position < self.to.0.len() {
            self.to.0.set(position, key);
            self.to.1.set(position, value);
        }
    }

    /// Unless `sorted` is empty, the tile is sorted there first. Writing a key at a time to so many
    /// places would miss the caches.
    #[inline]
    pub(super) fn run_alone(self, sorted: (Shared<'item, K>, Shared<'item, V>)) {
        let ((keys, values), place) =
            (self.tile(const { lone_tile::<K, V>() }), self.offsets.place);
        let mut counts = [0; RADIX];
        for key in keys {
            counts[key.digit(place)] += 1;
        }
        for (digit, &count) in counts.iter().enumerate() {
            self.offsets.post_count(digit, count);
        }
        let scatter = |to: Self, mut cursors: [usize; RADIX]| {
            for (&key, &value) in keys.iter().zip(values) {
                let cursor = &mut cursors[key.digit(place)];
                to.put(*cursor, key, value);
                *cursor += 1;
            }
        };
        let settle = |digit| self.offsets.settle::<1>(digit, counts[digit]);
        if sorted.0.is_empty() {
            return scatter(self, array::from_fn(settle));
        }

        let mut end = 0;
        let starts = counts.map(|count| {
            end += count;
            end - count
        });
        scatter(Self::new(self.from, sorted, self.offsets), starts);
        let firsts: [usize; RADIX] = array::from_fn(settle);
        for digit in 0..RADIX {
            let (from, to, count) = (starts[digit], firsts[digit], counts[digit]);
            copy_run(sorted.0.slice(from..from + count), self.to.0.slice(to..to + count));
            copy_run(sorted.1.slice(from..from + count), self.to.1.slice(to..to + count));
        }
    }

    /// The tile is counted first, so that later tiles need not wait while it is sorted. It is sorted in
    /// local memory, so that neighbouring work-items write neighbouring keys.
    #[inline]
    pub(super) fn run_together(self, workspace: Workspace<'item, K, V>) {
        let share = const { share::<K, V>() };
        let (whole, Offsets { it, place, .. }) = (GROUP * share, self.offsets);
        let (rank, lanes) = (it.local_linear_id(), it.sub_group());
        let (lane, width) = (lanes.local_linear_id(), lanes.max_local_range().size());
        let sorted = (workspace.sorted.0.slice(0..whole), workspace.sorted.1.slice(0..whole));
        let all_cursors = workspace.cursors.slice(0..GROUP / width * RADIX);
        let row = lanes.group_linear_id() * RADIX;
        let (cursors, shifts) =
            (all_cursors.slice(row..row + RADIX), workspace.shifts.slice(0..RADIX));

        let (keys, values) = self.tile(whole);
        let stripe = Stripe::of(it, share);
        // Padding comes last in its tile, which is the last, and so after every key.
        let values = load(values, stripe, share, whole, values[0]);
        let keys = load(keys, stripe, share, whole, K::LAST);
        for_each_step(lane, RADIX, width, |digit| cursors.set(digit, 0));
        group_barrier(lanes);
        for key in &keys[..share] {
            sycl_intrinsic_unroll();
            cursors.atomic(key.digit(place)).fetch_add(1, Relaxed);
        }
        it.barrier();

        let mut count = 0;
        for row in 0..GROUP / width {
            count += all_cursors.get(row * RADIX + rank);
        }
        self.offsets.post_count(rank, count as usize);
        let start = exclusive_scan_over_group(it.group(), count, Plus);
        let mut next = start;
        for row in 0..GROUP / width {
            let count = all_cursors.get(row * RADIX + rank);
            all_cursors.set(row * RADIX + rank, next);
            next += count;
        }
        it.barrier();

        let below = (1u64 << lane) - 1;
        // The same number, but the optimiser cannot tell, and so keeps no digits from the counting.
        let same_place = lanes.team().shuffle(place, 0);
        for step in 0..share {
            sycl_intrinsic_unroll();
            let digit = keys[step].digit(same_place);
            let peers = lanes.team().with_same_byte(digit as u8);
            let earlier = count_lanes(lanes, peers & below) as u32;
            let position = cursors.get(digit) + earlier;
            group_barrier(lanes);
            // The last of the peers moves their cursor on.
            if count_lanes(lanes, peers & !below << 1) == 0 {
                cursors.set(digit, position + 1);
            }
            group_barrier(lanes);
            // SAFETY: the cursors share `whole` positions out by the counts of these same keys. No
            // user's code runs here, and no work-item has waited for another group yet, so none has
            // ended early and left a count unwritten.
            unsafe {
                sorted.0.set_unchecked(position as usize, keys[step]);
                sorted.1.set_unchecked(position as usize, values[step]);
            }
        }
        let first = self.offsets.settle::<LOOK_AHEAD>(rank, count as usize);
        shifts.set(rank, first.wrapping_sub(start as usize));
        it.barrier();

        for step in 0..share {
            sycl_intrinsic_unroll();
            let at = step * GROUP + rank;
            let key = sorted.0.get(at);
            self.put(shifts.get(key.digit(place)).wrapping_add(at), key, sorted.1.get(at));
        }
    }
}

#[inline]
fn copy_run<T: Pod>(from: Shared<'_, T>, to: Shared<'_, T>) {
    for at in 0..from.len().min(to.len()) {
        to.set(at, from.get(at));
    }
}

/// A work-item's `share` of a tile, which has `whole` elements unless it is the last.
#[inline]
fn load<T: Copy>(
    tile: &[T],
    stripe: Stripe,
    share: usize,
    whole: usize,
    padding: T,
) -> [T; MOST_SHARE] {
    let mut elements = [padding; MOST_SHARE];
    if tile.len() == whole {
        for (step, element) in elements[..share].iter_mut().enumerate() {
            sycl_intrinsic_unroll();
            *element = tile[stripe.at(step)];
        }
    } else {
        for (step, element) in elements[..share].iter_mut().enumerate() {
            sycl_intrinsic_unroll();
            *element = tile.get(stripe.at(step)).copied().unwrap_or(padding);
        }
    }
    elements
}
