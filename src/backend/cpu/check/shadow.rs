//! Who has accessed each part of some memory, and whether a new access races with any of them.

use std::collections::{HashMap, TryReserveError, VecDeque};
use std::ops;

use super::clocks::{Clocks, Moment};
use crate::kernel::intrinsics::Site;

const PAGE_BYTES: usize = 1024;
/// The largest cell, as a power of two.
const COARSEST: u32 = 4;
/// How many unordered accesses of one kind a cell can keep, besides its usual two.
const MOST_EXTRA: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Read,
    AtomicRead,
    AtomicUpdate,
    /// It is kept as an update.
    AtomicStore,
    Write,
}

impl Kind {
    pub(super) fn reads(self) -> bool {
        !matches!(self, Self::AtomicStore | Self::Write)
    }

    pub(super) fn is_atomic(self) -> bool {
        !matches!(self, Self::Read | Self::Write)
    }

    /// Those that many work-items may make at once, and that conflict with this one.
    fn rivals(self) -> &'static [Self] {
        match self {
            Self::Read => &[Self::AtomicUpdate],
            Self::AtomicRead => &[],
            Self::AtomicUpdate | Self::AtomicStore => &[Self::Read],
            Self::Write => &[Self::Read, Self::AtomicRead, Self::AtomicUpdate],
        }
    }
}

#[derive(Clone, Copy)]
#[repr(C, packed(4))]
pub(super) struct Access {
    pub(super) site: Site,
    pub(super) moment: Moment,
}

/// Why an access was not noted.
pub(super) enum Objection {
    Race { address: usize, earlier: Access, kind: Kind },
    NoMemory,
}

impl From<TryReserveError> for Objection {
    fn from(_: TryReserveError) -> Self {
        Self::NoMemory
    }
}

/// The surroundings of an access.
pub(super) struct Context<'a> {
    pub(super) clocks: &'a Clocks,
    /// Where only barriers order work-items, the two accesses that are furthest apart stand for all.
    pub(super) keeps_extra: bool,
}

pub(super) struct Shadow {
    pub(super) addresses: ops::Range<usize>,
    /// Whether each group has it afresh.
    pub(super) is_local: bool,
    /// It is empty until the first access.
    pages: Vec<Option<Box<Page>>>,
}

/// Each of its lists is empty, or has an entry for each cell.
struct Page {
    /// The size of a cell, as a power of two. It is the largest that no access has cut through.
    grain: u32,
    writes: Vec<Option<Access>>,
    /// For each of the first three [`Kind`]s, those since the write.
    shared: [Vec<[Option<Access>; 2]>; 3],
    /// By a cell's offset.
    extra: HashMap<(usize, Kind), VecDeque<Access>>,
}

#[inline]
fn ensure<T: Clone + Default>(list: &mut Vec<T>, length: usize) -> Result<(), TryReserveError> {
    if list.is_empty() {
        list.try_reserve_exact(length)?;
        list.resize(length, T::default());
    }
    Ok(())
}

fn split<T: Copy>(list: &mut Vec<T>, parts: usize) -> Result<(), TryReserveError> {
    let mut finer = Vec::new();
    finer.try_reserve_exact(list.len() * parts)?;
    finer.extend(list.iter().flat_map(|&cell| std::iter::repeat_n(cell, parts)));
    *list = finer;
    Ok(())
}

impl Shadow {
    pub(super) fn new(addresses: ops::Range<usize>, is_local: bool) -> Self {
        Self { addresses, is_local, pages: Vec::new() }
    }

    /// Notes an access to `addresses`, which are among its own. It returns the first of them that no
    /// work-item had written.
    #[inline]
    pub(super) fn note(
        &mut self,
        addresses: ops::Range<usize>,
        (kind, site): (Kind, Site),
        context: &Context<'_>,
    ) -> Result<Option<usize>, Objection> {
        if self.pages.is_empty() {
            let count = self.addresses.len().div_ceil(PAGE_BYTES);
            self.pages.try_reserve_exact(count)?;
            self.pages.resize_with(count, || None);
        }
        let (mut at, end) =
            (addresses.start - self.addresses.start, addresses.end - self.addresses.start);
        let (grain, mut unwritten) = ((at | end).trailing_zeros().min(COARSEST), None);
        let access = Access { site, moment: context.clocks.moment() };
        while at < end {
            let page = self.pages[at / PAGE_BYTES].get_or_insert_with(|| Page::new(grain));
            if grain < page.grain {
                page.refine(grain)?;
            }
            let address = self.addresses.start + at;
            let cell = Cell { offset: at % PAGE_BYTES, address, is_local: self.is_local };
            if !page.note(cell, kind, access, context)? {
                unwritten = unwritten.or(Some(address));
            }
            at += 1 << page.grain;
        }
        Ok(unwritten)
    }
}

#[derive(Clone, Copy)]
struct Cell {
    offset: usize,
    address: usize,
    is_local: bool,
}

impl Page {
    #[cold]
    fn new(grain: u32) -> Box<Self> {
        Box::new(Self {
            grain,
            writes: Vec::new(),
            shared: Default::default(),
            extra: HashMap::new(),
        })
    }

    #[cold]
    fn refine(&mut self, grain: u32) -> Result<(), TryReserveError> {
        let parts = 1 << (self.grain - grain);
        split(&mut self.writes, parts)?;
        self.shared.iter_mut().try_for_each(|list| split(list, parts))?;
        let extra = std::mem::take(&mut self.extra);
        for ((offset, kind), list) in extra {
            self.extra
                .extend((0..parts).map(|part| ((offset + (part << grain), kind), list.clone())));
        }
        self.grain = grain;
        Ok(())
    }

    /// Says whether the cell had been written.
    #[inline]
    fn note(
        &mut self,
        cell: Cell,
        kind: Kind,
        access: Access,
        context: &Context<'_>,
    ) -> Result<bool, Objection> {
        let (at, cells, clocks) =
            (cell.offset >> self.grain, PAGE_BYTES >> self.grain, context.clocks);
        let counts = |it: &Access| !cell.is_local || clocks.sub_group_of(it.moment.item).is_some();
        let is_unordered = |it: &Access| counts(it) && !clocks.has_passed(it.moment);
        let check = |earlier: Option<&Access>, kind: Kind| match earlier {
            Some(&earlier) if is_unordered(&earlier) => {
                Err(Objection::Race { address: cell.address, earlier, kind })
            }
            _ => Ok(()),
        };

        let write = self.writes.get(at).and_then(Option::as_ref);
        check(write, Kind::Write)?;
        let is_written = write.is_some_and(counts)
            || self.shared[Kind::AtomicUpdate as usize]
                .get(at)
                .is_some_and(|pair| pair.iter().flatten().any(counts));
        for &rival in kind.rivals() {
            let Some(pair) = self.shared[rival as usize].get_mut(at) else { continue };
            check(pair[0].as_ref(), rival)?;
            check(pair[1].as_ref(), rival)?;
            if kind == Kind::Write {
                *pair = [None; 2];
            }
            if !self.extra.is_empty()
                && let Some(extra) = self.extra.get(&(cell.offset, rival))
            {
                extra.iter().try_for_each(|earlier| check(Some(earlier), rival))?;
                if kind == Kind::Write {
                    self.extra.remove(&(cell.offset, rival));
                }
            }
        }

        if kind == Kind::Write {
            ensure(&mut self.writes, cells)?;
            self.writes[at] = Some(access);
            return Ok(is_written);
        }
        let kind = if kind == Kind::AtomicStore { Kind::AtomicUpdate } else { kind };
        ensure(&mut self.shared[kind as usize], cells)?;
        let pair = &mut self.shared[kind as usize][at];
        // Whatever races with an access that happens before this one races with this one too.
        let (kept, left_over) = match (pair[0].filter(is_unordered), pair[1].filter(is_unordered)) {
            (Some(first), Some(second)) => {
                let [a, b, c] =
                    [first, second, access].map(|it| clocks.sub_group_of(it.moment.item));
                let (kept, left_over) =
                    if a == b && a != c { (access, second) } else { (second, access) };
                ([Some(first), Some(kept)], Some(left_over))
            }
            (first, second) => ([first.or(second), Some(access)], None),
        };
        *pair = kept;
        if let Some(left_over) = left_over.filter(|_| context.keeps_extra) {
            self.keep_extra((cell.offset, kind), left_over);
        }
        Ok(is_written)
    }

    fn keep_extra(&mut self, key: (usize, Kind), access: Access) {
        let extra = self.extra.entry(key).or_default();
        extra.pop_back_if(|last| last.moment.item == access.moment.item);
        if extra.len() == MOST_EXTRA {
            extra.pop_front();
        }
        extra.push_back(access);
    }
}
