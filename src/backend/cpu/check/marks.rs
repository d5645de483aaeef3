//! An access in one word, since the checker keeps several for each element.

use std::collections::HashMap;
use std::num::NonZero;
use std::ptr;

use super::clocks::Moment;
use crate::kernel::intrinsics::Site;

const STAMP_BITS: u32 = 24;
pub(super) const MOST_ITEMS: u64 = 1 << (u64::BITS - STAMP_BITS);
pub(super) const MOST_STAMPS: usize = (1 << STAMP_BITS) - 1;
const RECENT: usize = 64;

#[derive(Clone, Copy)]
pub(super) struct Access {
    pub(super) site: Site,
    pub(super) moment: Moment,
}

/// The work-item's number, and below it that of a stamp, counting from 1.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub(super) struct Mark(NonZero<u64>);

impl Mark {
    /// `None` beyond the limit on work-items.
    #[inline(always)]
    fn new(item: usize, stamp: u64) -> Option<Self> {
        let bits = NonZero::new((item as u64) << STAMP_BITS | stamp);
        if (item as u64) < MOST_ITEMS { bits.map(Self) } else { None }
    }

    /// Whether `other` is missing, or is the same work-item's.
    #[inline(always)]
    pub(super) fn is_alone_with(self, other: Option<Self>) -> bool {
        let bits = other.map_or(0, |it| it.0.get());
        bits == 0 || bits ^ self.0.get() <= MOST_STAMPS as u64
    }

    /// One with the same stamp.
    #[inline(always)]
    pub(super) fn for_item(self, item: usize) -> Option<Self> {
        Self::new(item, self.0.get() & MOST_STAMPS as u64)
    }

    #[inline(always)]
    pub(super) fn item(self) -> usize {
        (self.0.get() >> STAMP_BITS) as usize
    }
}

/// A stamp is a site and a time. Every group's clock starts at zero, so there are few.
pub(super) struct Stamps {
    all: Vec<(Site, u32)>,
    /// By the site's address and the time.
    numbers: HashMap<(usize, u32), u32>,
    recent: [(usize, u32, u32); RECENT],
}

impl Stamps {
    pub(super) fn new() -> Self {
        Self { all: Vec::new(), numbers: HashMap::new(), recent: [(0, 0, 0); RECENT] }
    }

    /// `None` beyond either limit.
    #[inline(always)]
    pub(super) fn mark(&mut self, site: Site, Moment { item, time }: Moment) -> Option<Mark> {
        let address = ptr::from_ref(site).addr();
        let slot = address / 8 % RECENT;
        let (known, then, mut number) = self.recent[slot];
        if known != address || then != time {
            number = self.number(site, time)?;
            self.recent[slot] = (address, time, number);
        }
        Mark::new(item, number.into())
    }

    #[cold]
    fn number(&mut self, site: Site, time: u32) -> Option<u32> {
        (self.all.len() < MOST_STAMPS).then_some(())?;
        Some(*self.numbers.entry((ptr::from_ref(site).addr(), time)).or_insert_with(|| {
            self.all.push((site, time));
            self.all.len() as u32
        }))
    }

    #[inline(always)]
    pub(super) fn access(&self, mark: Mark) -> Access {
        let (site, time) = self.all[(mark.0.get() as usize & MOST_STAMPS) - 1];
        Access { site, moment: Moment { item: mark.item(), time } }
    }
}
