//! Who has accessed each part of some memory, and whether a new access races with any of them.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, TryReserveError, VecDeque};
use std::{iter, mem, ops};

use super::clocks::Clocks;
use super::marks::{Mark, Stamps};

const PAGE_BYTES: usize = 2048;
/// The largest cell, as a power of two.
const COARSEST: u32 = 4;
/// How many unordered accesses of one kind a cell can keep, besides its usual two.
const MOST_EXTRA: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Read,
    AtomicRead,
    AtomicUpdate,
    /// It is kept as an update.
    AtomicStore,
    Write,
}

impl Kind {
    #[inline(always)]
    pub(super) fn reads(self) -> bool {
        !matches!(self, Self::AtomicStore | Self::Write)
    }

    #[inline(always)]
    pub(super) fn is_atomic(self) -> bool {
        !matches!(self, Self::Read | Self::Write)
    }

    /// The first of its two rows in a page. A write has only one.
    #[inline(always)]
    fn row(self) -> usize {
        match self {
            Self::Read => 0,
            Self::AtomicRead => 2,
            Self::AtomicUpdate | Self::AtomicStore => 4,
            Self::Write => 6,
        }
    }
}

/// Why an access was not noted.
pub(super) enum Objection {
    Race { address: usize, earlier: Mark, kind: Kind },
    NoMemory,
}

impl From<TryReserveError> for Box<Objection> {
    fn from(_: TryReserveError) -> Self {
        Self::new(Objection::NoMemory)
    }
}

type Noted<T> = Result<T, Box<Objection>>;

/// An access, and its surroundings.
#[derive(Clone, Copy)]
pub(super) struct Newcomer<'a> {
    pub(super) mark: Mark,
    pub(super) kind: Kind,
    pub(super) clocks: &'a Clocks,
    pub(super) stamps: &'a Stamps,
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

struct Page {
    /// The size of a cell, as a power of two. It is the largest that no access has cut through.
    grain: u32,
    /// The last write, and two accesses of each other kind since. A row is empty, or has every cell.
    rows: [Vec<Option<Mark>>; 7],
    /// By a cell's offset, and the kind's row.
    extra: HashMap<(usize, usize), VecDeque<Mark>>,
}

impl Shadow {
    pub(super) fn new(addresses: ops::Range<usize>, is_local: bool) -> Self {
        Self { addresses, is_local, pages: Vec::new() }
    }

    /// Notes an access to `addresses`, which are among its own. It returns the first of them that no
    /// work-item had written.
    #[inline(always)]
    pub(super) fn note(
        &mut self,
        addresses: ops::Range<usize>,
        new: Newcomer<'_>,
    ) -> Noted<Option<usize>> {
        let start = self.addresses.start;
        let (mut at, end) = (addresses.start - start, addresses.end - start);
        let (grain, mut unwritten) = ((at | end).trailing_zeros(), None);
        while at < end {
            let is_local = self.is_local;
            let page = match self.pages.get_mut(at / PAGE_BYTES) {
                Some(Some(page)) if page.grain <= grain => page,
                _ => self.prepare(at / PAGE_BYTES, grain.min(COARSEST))?,
            };
            let (offset, address) = (at % PAGE_BYTES, start + at);
            let cell = Cell { offset, index: offset >> page.grain, address, is_local, new };
            if !page.note(cell)? && unwritten.is_none() {
                unwritten = Some(address);
            }
            at += 1 << page.grain;
        }
        Ok(unwritten)
    }

    /// The page with that number, in cells no larger than `grain`.
    #[cold]
    fn prepare(&mut self, number: usize, grain: u32) -> Noted<&mut Box<Page>> {
        if self.pages.is_empty() {
            let count = self.addresses.len().div_ceil(PAGE_BYTES);
            self.pages.try_reserve_exact(count)?;
            self.pages.resize_with(count, || None);
        }
        let new = || Box::new(Page { grain, rows: Default::default(), extra: HashMap::new() });
        let page = self.pages[number].get_or_insert_with(new);
        let parts = 1 << (page.grain - grain);
        for row in &mut page.rows {
            let mut finer = Vec::new();
            finer.try_reserve_exact(row.len() * parts)?;
            finer.extend(row.iter().flat_map(|&mark| iter::repeat_n(mark, parts)));
            *row = finer;
        }
        for ((offset, row), marks) in mem::take(&mut page.extra) {
            page.extra
                .extend((0..parts).map(|part| ((offset + (part << grain), row), marks.clone())));
        }
        page.grain = grain;
        Ok(page)
    }
}

/// One cell of an access.
#[derive(Clone, Copy)]
struct Cell<'a> {
    /// In its page, in bytes and in cells.
    offset: usize,
    index: usize,
    address: usize,
    is_local: bool,
    new: Newcomer<'a>,
}

impl Cell<'_> {
    #[inline(always)]
    fn is_unordered(&self, earlier: Mark) -> bool {
        earlier.item() != self.new.mark.item()
            && !self.new.clocks.has_passed(self.new.stamps.access(earlier).moment)
    }

    #[inline(always)]
    fn check(&self, earlier: Option<Mark>, kind: Kind) -> Noted<()> {
        match earlier {
            Some(earlier) if self.is_unordered(earlier) => {
                Err(Box::new(Objection::Race { address: self.address, earlier, kind }))
            }
            _ => Ok(()),
        }
    }

    /// What other groups did in their local memory does not.
    #[inline(always)]
    fn counts(&self, earlier: Mark) -> bool {
        !self.is_local || self.new.clocks.sub_group_of(earlier.item()).is_some()
    }
}

impl Page {
    #[inline(always)]
    fn get(&self, row: usize, cell: &Cell<'_>) -> Option<Mark> {
        match self.rows[row].get(cell.index) {
            Some(&Some(mark)) if cell.counts(mark) => Some(mark),
            _ => None,
        }
    }

    #[inline(always)]
    fn set(&mut self, row: usize, cell: &Cell<'_>, mark: Option<Mark>) -> Noted<()> {
        match self.rows[row].get_mut(cell.index) {
            Some(old) => *old = mark,
            None if mark.is_some() => self.add_row(row)?[cell.index] = mark,
            None => {}
        }
        Ok(())
    }

    #[cold]
    fn add_row(&mut self, row: usize) -> Noted<&mut [Option<Mark>]> {
        let (row, cells) = (&mut self.rows[row], PAGE_BYTES >> self.grain);
        row.try_reserve_exact(cells)?;
        row.resize(cells, None);
        Ok(row)
    }

    /// Says whether the cell had been written.
    #[inline(always)]
    fn note(&mut self, cell: Cell<'_>) -> Noted<bool> {
        let (kind, write) = (cell.new.kind, self.get(Kind::Write.row(), &cell));
        cell.check(write, Kind::Write)?;
        let is_written = write.is_some() || self.get(Kind::AtomicUpdate.row(), &cell).is_some();
        if !matches!(kind, Kind::Read | Kind::AtomicRead) {
            self.check_against(Kind::Read, &cell)?;
        }
        if !kind.is_atomic() {
            self.check_against(Kind::AtomicUpdate, &cell)?;
        }
        if let Kind::Write = kind {
            self.check_against(Kind::AtomicRead, &cell)?;
            self.set(kind.row(), &cell, Some(cell.new.mark))?;
        } else if self.get(kind.row(), &cell).is_none() {
            self.set(kind.row(), &cell, Some(cell.new.mark))?;
        } else {
            self.join_others(cell)?;
        }
        Ok(is_written)
    }

    /// The second of a kind's rows has a mark that counts only if the first has.
    #[inline(always)]
    fn check_against(&mut self, rival: Kind, cell: &Cell<'_>) -> Noted<()> {
        match self.get(rival.row(), cell) {
            Some(_) => self.check_against_all(rival, *cell),
            None => Ok(()),
        }
    }

    /// After a write, they no longer matter.
    fn check_against_all(&mut self, rival: Kind, cell: Cell<'_>) -> Noted<()> {
        let (row, is_write) = (rival.row(), matches!(cell.new.kind, Kind::Write));
        for row in [row, row + 1] {
            cell.check(self.get(row, &cell), rival)?;
            if is_write {
                self.set(row, &cell, None)?;
            }
        }
        if !self.extra.is_empty()
            && let Entry::Occupied(extra) = self.extra.entry((cell.offset, row))
        {
            extra
                .get()
                .iter()
                .filter(|&&it| cell.counts(it))
                .try_for_each(|&it| cell.check(Some(it), rival))?;
            is_write.then(|| extra.remove());
        }
        Ok(())
    }

    /// Whatever races with an access that happens before the new one races with that too, so it goes.
    fn join_others(&mut self, cell: Cell<'_>) -> Noted<()> {
        let Newcomer { mark, kind, clocks, keeps_extra, .. } = cell.new;
        let row = kind.row();
        let unordered = |row| self.get(row, &cell).filter(|&it| cell.is_unordered(it));
        let (first, second) = match (unordered(row), unordered(row + 1)) {
            (Some(first), Some(second)) => {
                let sub_group = |it: Mark| clocks.sub_group_of(it.item());
                let is_further =
                    sub_group(first) == sub_group(second) && sub_group(first) != sub_group(mark);
                let (kept, left_over) = if is_further { (mark, second) } else { (second, mark) };
                if keeps_extra {
                    self.keep_extra((cell.offset, row), left_over)?;
                }
                (first, Some(kept))
            }
            (first, second) => (mark, first.or(second)),
        };
        self.set(row, &cell, Some(first))?;
        self.set(row + 1, &cell, second)
    }

    fn keep_extra(&mut self, key: (usize, usize), mark: Mark) -> Noted<()> {
        self.extra.try_reserve(1)?;
        let extra = self.extra.entry(key).or_default();
        extra.pop_back_if(|last| last.item() == mark.item());
        if extra.len() == MOST_EXTRA {
            extra.pop_front();
        }
        extra.try_reserve(1)?;
        extra.push_back(mark);
        Ok(())
    }
}
