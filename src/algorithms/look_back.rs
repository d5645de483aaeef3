//! How a tile learns the combination of all earlier tiles, within one launch.
//!
//! Groups take tile numbers from a counter, so a tile waits only for groups that are running. Which
//! sums are formed depends on the tile's number alone, never on who was first: floats round the same
//! way every run.

use std::mem;

use super::plan;
use super::staging::GROUP;
use crate::MemoryOrder::Relaxed;
use crate::group::{AnyGroup, group_broadcast};
use crate::kernel::group::value::map_words;
use crate::kernel::operator::merge;
use crate::{Buffer, Local, NdItem, Operator, Pod, Recorder, Result, Shared, SubGroup};

/// The words before the first entry. They keep the counter in a cache line of its own.
pub(super) const COUNTER_WORDS: usize = 16;
/// Enough levels for any number of tiles, with the narrowest sub-groups.
const MOST_LEVELS: usize = 32;
const MOST_SUB_GROUPS: usize = GROUP / 4;

/// The next tile's number, from the counter at the start of `words`. Every work-item gets the same.
#[inline]
pub(super) fn take_tile(it: NdItem<'_>, words: Shared<'_, u64>) -> usize {
    let number = if it.group().leader() { words.atomic(0).fetch_add(1, Relaxed) } else { 0 };
    group_broadcast(it.group(), number, 0) as usize
}

/// As [`take_tile`], in a group of one.
#[inline]
pub(super) fn take_tile_alone(words: Shared<'_, u64>) -> usize {
    words.atomic(0).fetch_add(1, Relaxed) as usize
}

/// Counts a work-item's vain looks at what another group is to write.
pub(super) struct Patience<'item>(NdItem<'item>, u32);

impl<'item> Patience<'item> {
    #[inline]
    pub(super) fn new(it: NdItem<'item>) -> Self {
        Self(it, 0)
    }

    /// `spin_wait` takes as long as another look, and most waits are short.
    #[inline]
    pub(super) fn wait(&mut self) {
        self.1 = (self.1 + 1) % 16;
        if self.1 == 0 {
            self.0.spin_wait();
        }
    }
}

/// Global memory in which tiles post values, each once. Every word holds 32 bits of a value beside a
/// mark that it is there, so no fence is needed.
#[derive(Clone, Copy)]
pub(super) struct Board<'item> {
    pub(super) it: NdItem<'item>,
    pub(super) words: Shared<'item, u64>,
    pub(super) tile: usize,
}

const POSTED: u64 = 1 << 32;

const fn words_of<T>() -> usize {
    size_of::<T>().div_ceil(4)
}

/// An empty board for values of `T`.
pub(super) fn board<T>(steps: &Recorder, tiles: usize) -> Result<Buffer<u64>> {
    // Each level has at most a quarter of the entries of the one below.
    plan::zeros(steps, COUNTER_WORDS + (tiles + tiles / 3) * words_of::<T>())
}

/// The local memory that [`Board::before_sub_group`] works in.
pub(super) fn slots<T: Pod>() -> Local<T> {
    Local::new(SLOTS)
}

pub(super) const SLOTS: usize = MOST_SUB_GROUPS + MOST_LEVELS;

#[inline]
fn any_value<T: Pod>() -> T {
    // SAFETY: any bits are a `T`.
    unsafe { mem::zeroed() }
}

/// An inclusive scan among the lanes that `take_part`, which must come first.
#[inline]
pub(super) fn scan_lanes<T: Pod>(
    lanes: SubGroup<'_>,
    mut value: T,
    takes_part: bool,
    operator: impl Operator<T>,
) -> T {
    let (lane, mut distance) = (lanes.local_linear_id() as u32, 1);
    while distance < lanes.max_local_range().size() as u32 {
        let earlier = lanes.team().shuffle(value, lane.wrapping_sub(distance));
        if takes_part && lane >= distance {
            value = operator.apply(earlier, value);
        }
        distance <<= 1;
    }
    value
}

impl Board<'_> {
    #[inline]
    pub(super) fn is_last(self) -> bool {
        self.tile + 1 == self.it.group_range()[0]
    }

    #[inline]
    fn post<T: Pod>(self, entry: usize, value: T) {
        let mut at = COUNTER_WORDS + entry * const { words_of::<T>() };
        map_words(value, self.it.form, |bits| {
            self.words.atomic(at).store(POSTED | u64::from(bits), Relaxed);
            at += 1;
            bits
        });
    }

    #[inline]
    fn wait_for<T: Pod>(self, entry: usize) -> T {
        let first = COUNTER_WORDS + entry * const { words_of::<T>() };
        let mut patience = Patience::new(self.it);
        loop {
            let (mut at, mut marks) = (first, POSTED);
            let value = map_words(any_value(), self.it.form, |_| {
                let word = self.words.atomic(at).load(Relaxed);
                (at, marks) = (at + 1, marks & word);
                word as u32
            });
            if marks != 0 {
                return value;
            }
            patience.wait();
        }
    }

    /// For a group of one: the combination of all earlier tiles. Each passes that on to the next,
    /// with its own `total`.
    #[inline]
    pub(super) fn before_tile<T: Pod>(self, total: T, operator: impl Operator<T>) -> Option<T> {
        let before = (self.tile > 0).then(|| self.wait_for(self.tile - 1));
        if !self.is_last() {
            self.post(self.tile, before.map_or(total, |before| operator.apply(before, total)));
        }
        before
    }

    /// For a group of [`GROUP`]: the combination of all earlier tiles, and of this tile's earlier
    /// sub-groups. A sub-group's `total` is that of its last lane. If it is not `needed`, the result is
    /// `None`, and no later sub-group's is needed either.
    ///
    /// The board holds a tree with a child for each lane. What lies before a tile is, at each level,
    /// the earlier siblings of its ancestor. Each level is read by a sub-group of its own, so however
    /// many tiles are running, none waits for a long chain of others.
    #[inline]
    pub(super) fn before_sub_group<T: Pod>(
        self,
        slots: Shared<'_, T>,
        total: T,
        is_needed: bool,
        operator: impl Operator<T>,
    ) -> Option<T> {
        let lanes = self.it.sub_group();
        let (mine, count) = (lanes.group_linear_id(), lanes.group_linear_range());
        let (totals, parts) =
            (slots.slice(0..MOST_SUB_GROUPS), slots.slice(MOST_SUB_GROUPS..SLOTS));
        if lanes.local_linear_id() + 1 == lanes.max_local_range().size() {
            totals.set(mine, total);
        }
        self.it.barrier();

        if mine + 1 == count && !self.is_last() {
            let mut whole = totals.get(0);
            for other in 1..count {
                whole = operator.apply(whole, totals.get(other));
            }
            self.post_ancestors(whole, operator);
        }
        let (mut node, mut level) = (self.leaf(), 0);
        // If the tile's number ended it, each round would have to check for a failed launch.
        while node.level_length > 0 {
            if level % count == mine && node.earlier_siblings() > 0 {
                let part = self.combine_earlier_siblings(node, operator);
                if lanes.leader() {
                    parts.set(level, part);
                }
            }
            (node, level) = (node.parent(), level + 1);
        }
        self.it.barrier();

        let mut before = None;
        if is_needed {
            let (mut node, mut level) = (self.leaf(), 0);
            while node.index > 0 {
                if node.earlier_siblings() > 0 {
                    before = merge(operator, Some(parts.get(level)), before);
                }
                (node, level) = (node.parent(), level + 1);
            }
            for other in 0..mine {
                before = merge(operator, before, Some(totals.get(other)));
            }
        }
        before
    }

    #[inline]
    fn leaf(self) -> Node {
        let width = self.it.sub_group().max_local_range().size();
        Node { index: self.tile, level_start: 0, level_length: self.it.group_range()[0], width }
    }

    /// Posts the tile's total, and that of each ancestor that the tile completes.
    #[inline]
    fn post_ancestors<T: Pod>(self, mut total: T, operator: impl Operator<T>) {
        let mut node = self.leaf();
        let post = |node: Node, total| {
            if self.it.sub_group().leader() {
                self.post(node.level_start + node.index, total);
            }
        };
        post(node, total);
        while node.earlier_siblings() + 1 == node.width {
            total = operator.apply(self.combine_earlier_siblings(node, operator), total);
            node = node.parent();
            post(node, total);
        }
    }

    /// There is at least one. The whole sub-group gets the result.
    #[inline]
    fn combine_earlier_siblings<T: Pod>(self, node: Node, operator: impl Operator<T>) -> T {
        let (lanes, count) = (self.it.sub_group(), node.earlier_siblings());
        let lane = lanes.local_linear_id();
        let entry = node.level_start + node.index - count + lane;
        let value = if lane < count { self.wait_for(entry) } else { any_value() };
        let sums = scan_lanes(lanes, value, lane < count, operator);
        lanes.team().shuffle(sums, count as u32 - 1)
    }
}

/// A run of tiles. Only complete runs have an entry on the board.
#[derive(Clone, Copy)]
struct Node {
    /// Its position in its level.
    index: usize,
    level_start: usize,
    level_length: usize,
    /// How many children a node has.
    width: usize,
}

impl Node {
    #[inline]
    fn earlier_siblings(self) -> usize {
        self.index % self.width
    }

    #[inline]
    fn parent(self) -> Self {
        Self {
            index: self.index / self.width,
            level_start: self.level_start + self.level_length,
            level_length: self.level_length / self.width,
            width: self.width,
        }
    }
}
