//! The accounts of one kind of memory: slabs from the driver, and the blocks that are cut from them.
//!
//! The driver hands out device memory in granules, so blocks share slabs unless they are large enough
//! for that not to matter. Empty slabs are kept while all that is unused stays within an allowance.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use crate::backend::Address;

/// What the driver rounds an allocation up to.
const GRANULE: usize = 2 << 20;
/// The alignment that every driver's allocations have, and so every block.
pub(in crate::backend) const ALIGNMENT: usize = 256;
/// Unused memory may come to this part of what is used, and `SPARE_BYTES` more.
const SPARE_PART: usize = 20;
const SPARE_BYTES: usize = 48 << 20;
/// While no more than this part and these bytes are lost between blocks, slabs are as small as can be,
/// and so are soonest empty.
const NEGLIGIBLE_PART: usize = 33;
const NEGLIGIBLE_BYTES: usize = 8 << 20;

/// Only blocks of one class share a slab, so that a small one does not keep a large slab.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Class {
    Small,
    /// Of sizes from this power of two to the next.
    Medium(u32),
    Alone,
}

/// One allocation to ask of the driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Order {
    pub(super) bytes: usize,
    class: Class,
}

impl Order {
    /// For when there is no room for more than the block itself.
    pub(super) fn exactly(bytes: usize) -> Self {
        Self { bytes, class: Class::Alone }
    }
}

struct Slab {
    base: Address,
    bytes: usize,
    class: Class,
}

struct Block {
    start: usize,
    /// What it takes of its slab, and what was asked for.
    span: usize,
    bytes: usize,
}

#[derive(Default)]
pub(super) struct Pool {
    /// Otherwise each block has a slab of its own size, and an empty one is surplus.
    is_sharing: bool,
    slabs: BTreeMap<usize, Slab>,
    /// By the aligned address that was handed out.
    blocks: HashMap<usize, Block>,
    /// Each free range's size by its start, and the same again in the order of best fit.
    holes: BTreeMap<usize, usize>,
    holes_by_size: BTreeSet<(Class, usize, usize)>,
    /// The start and size of each slab with no block, the longest empty first.
    empty: VecDeque<(usize, usize)>,
    empty_bytes: usize,
    slab_bytes: usize,
    block_bytes: usize,
    /// How many blocks have each span.
    alike: HashMap<usize, usize>,
}

impl Pool {
    pub(super) fn sharing() -> Self {
        Self { is_sharing: true, ..Self::default() }
    }

    /// A block's class, and the room that it needs.
    fn classify(&self, bytes: usize) -> (Class, usize) {
        let rounded = |unit| bytes.checked_next_multiple_of(unit).unwrap_or(bytes);
        match bytes {
            _ if !self.is_sharing => (Class::Alone, bytes),
            _ if bytes <= GRANULE / 32 => (Class::Small, rounded(ALIGNMENT)),
            _ if bytes < GRANULE * SPARE_PART => (Class::Medium(bytes.ilog2()), rounded(ALIGNMENT)),
            _ => (Class::Alone, rounded(GRANULE)),
        }
    }

    /// The memory in slabs that are not empty, but in no block.
    fn loss(&self) -> usize {
        self.slab_bytes - self.empty_bytes - self.block_bytes
    }

    /// The slab to get for a block that no hole fits.
    pub(super) fn order_for(&self, bytes: usize) -> Order {
        let (class, span) = self.classify(bytes);
        if class == Class::Alone {
            return Order { bytes: span, class };
        }
        // As many more of this size are likely as there are, and they should leave little at the end.
        let is_wasteful = self.loss() > NEGLIGIBLE_BYTES + self.block_bytes / NEGLIGIBLE_PART;
        let more = self.alike.get(&span).filter(|_| is_wasteful).map_or(0, |count| count * span);
        let mut best = span.next_multiple_of(GRANULE);
        for bytes in (best..=span + more).step_by(GRANULE) {
            if best % span <= best / (SPARE_PART + 1) {
                break;
            }
            if bytes % span * best < best % span * bytes {
                best = bytes;
            }
        }
        Order { bytes: best, class }
    }

    /// A block of `bytes`, in which some address has `alignment`, from a slab that it already has.
    pub(super) fn take(&mut self, bytes: usize, alignment: usize) -> Option<Address> {
        let (class, span) = self.classify(bytes);
        let most = if class == Class::Alone { span.saturating_add(span / 64) } else { usize::MAX };
        let fitting = (class, span, 0)..=(class, most, usize::MAX);
        let &(_, size, start) = self.holes_by_size.range(fitting).next()?;
        self.remove_hole(class, start, size);
        if let Some(at) = self.empty.iter().rposition(|&slab| slab == (start, size)) {
            self.empty.remove(at);
            self.empty_bytes -= size;
        }
        Some(self.cut((start, size), bytes, alignment))
    }

    /// As [`take`](Self::take), from the slab that the driver made for `order`.
    pub(super) fn take_from_new(
        &mut self,
        (base, order): (Address, Order),
        bytes: usize,
        alignment: usize,
    ) -> Address {
        self.slabs.insert(base.0.addr(), Slab { base, bytes: order.bytes, class: order.class });
        self.slab_bytes += order.bytes;
        self.cut((base.0.addr(), order.bytes), bytes, alignment)
    }

    fn cut(&mut self, (start, size): (usize, usize), bytes: usize, alignment: usize) -> Address {
        let &Slab { base, class, .. } = self.slab_at(start);
        let span = if class == Class::Alone { size } else { bytes.next_multiple_of(ALIGNMENT) };
        if span < size {
            self.add_hole(class, start + span, size - span);
        }
        let aligned = start.next_multiple_of(alignment);
        self.blocks.insert(aligned, Block { start, span, bytes });
        self.block_bytes += bytes;
        *self.alike.entry(span).or_default() += 1;
        base.plus(aligned - base.0.addr())
    }

    /// Takes back the block at `address`, if that is one of its own.
    pub(super) fn give_back(&mut self, address: Address) -> bool {
        let Some(Block { mut start, span, bytes }) = self.blocks.remove(&address.0.addr()) else {
            return false;
        };
        self.block_bytes -= bytes;
        if let Some(others @ 1..) = self.alike.remove(&span).map(|count| count - 1) {
            self.alike.insert(span, others);
        }
        let &Slab { base, bytes: slab_bytes, class } = self.slab_at(start);
        let (base, mut end) = (base.0.addr(), start + span);
        if let Some((&before, &size)) = self.holes.range(base..start).next_back()
            && before + size == start
        {
            self.remove_hole(class, before, size);
            start = before;
        }
        if let Some(&size) = self.holes.get(&end).filter(|_| end < base + slab_bytes) {
            self.remove_hole(class, end, size);
            end += size;
        }
        self.add_hole(class, start, end - start);
        if end - start == slab_bytes {
            self.empty.push_back((base, slab_bytes));
            self.empty_bytes += slab_bytes;
        }
        true
    }

    /// What its empty slabs may come to.
    fn allowance(&self) -> usize {
        let spare = if self.is_sharing { self.spare_bytes() } else { 0 };
        spare.saturating_sub(self.loss())
    }

    /// Whether it keeps more than a busy device's pool may.
    pub(super) fn has_large_surplus(&self) -> bool {
        self.empty_bytes + self.loss() > self.spare_bytes()
    }

    fn spare_bytes(&self) -> usize {
        self.block_bytes / SPARE_PART + SPARE_BYTES
    }

    pub(super) fn has_surplus(&self) -> bool {
        self.empty_bytes > self.allowance()
    }

    /// Gives up an empty slab, for the driver to free.
    pub(super) fn shed(&mut self) -> Option<Address> {
        // One that has to go in any case goes before it can push others out.
        let too_large = self.empty.iter().position(|&(_, bytes)| bytes > self.allowance());
        let (start, bytes) = self.empty.remove(too_large.unwrap_or(0))?;
        let Slab { base, class, .. } = self.slabs.remove(&start)?;
        self.remove_hole(class, start, bytes);
        self.empty_bytes -= bytes;
        self.slab_bytes -= bytes;
        Some(base)
    }

    fn slab_at(&self, address: usize) -> &Slab {
        self.slabs.range(..=address).next_back().expect("blocks and holes lie in slabs").1
    }

    fn add_hole(&mut self, class: Class, start: usize, size: usize) {
        self.holes.insert(start, size);
        self.holes_by_size.insert((class, size, start));
    }

    fn remove_hole(&mut self, class: Class, start: usize, size: usize) {
        self.holes.remove(&start);
        self.holes_by_size.remove(&(class, size, start));
    }
}

#[cfg(test)]
mod tests;
