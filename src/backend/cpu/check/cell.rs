//! Whether a new access races with any that a cell of shared memory remembers, and which it then keeps.

use std::collections::TryReserveError;

use super::clocks::Clocks;
use super::marks::{Mark, Stamps};
use super::page::{Page, Rows};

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

pub(super) type Noted<T> = Result<T, Box<Objection>>;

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

/// One cell of an access.
pub(super) struct Cell<'a> {
    pub(super) page: &'a mut Page,
    pub(super) rows: &'a mut Rows,
    /// In its page, in bytes and in cells.
    pub(super) offset: usize,
    pub(super) index: usize,
    pub(super) address: usize,
    pub(super) is_local: bool,
    pub(super) new: Newcomer<'a>,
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

    #[inline(always)]
    fn get(&self, row: usize) -> Option<Mark> {
        self.rows.marks[self.page.rows[row] + self.index].filter(|&mark| self.counts(mark))
    }

    #[inline(always)]
    fn set(&mut self, row: usize, mark: Option<Mark>) -> Noted<()> {
        if self.page.rows[row] == Rows::EMPTY && mark.is_some() {
            self.page.rows[row] = self.rows.add(self.page.grain)?;
        }
        self.rows.marks[self.page.rows[row] + self.index] = mark;
        Ok(())
    }

    /// Says whether the cell had been written.
    #[inline(always)]
    pub(super) fn note(&mut self) -> Noted<bool> {
        let (Newcomer { kind, mark, .. }, write) = (self.new, self.get(Kind::Write.row()));
        self.check(write, Kind::Write)?;
        let is_written = write.is_some() || self.get(Kind::AtomicUpdate.row()).is_some();
        if !matches!(kind, Kind::Read | Kind::AtomicRead) {
            self.check_against(Kind::Read)?;
        }
        if !kind.is_atomic() {
            self.check_against(Kind::AtomicUpdate)?;
        }
        if let Kind::Write = kind {
            self.check_against(Kind::AtomicRead)?;
            self.set(kind.row(), Some(mark))?;
        } else if self.get(kind.row()).is_none() {
            self.set(kind.row(), Some(mark))?;
        } else {
            self.join_others()?;
        }
        Ok(is_written)
    }

    /// The second of a kind's rows has a mark that counts only if the first has.
    #[inline(always)]
    fn check_against(&mut self, rival: Kind) -> Noted<()> {
        match self.get(rival.row()) {
            Some(_) => self.check_against_all(rival),
            None => Ok(()),
        }
    }

    /// After a write, they no longer matter.
    fn check_against_all(&mut self, rival: Kind) -> Noted<()> {
        let (row, is_write) = (rival.row(), matches!(self.new.kind, Kind::Write));
        for row in [row, row + 1] {
            self.check(self.get(row), rival)?;
            if is_write {
                self.set(row, None)?;
            }
        }
        if let Some(extra) = self.page.extra.get(&(self.offset, row)) {
            let mut rivals = extra.iter().copied().filter(|&it| self.counts(it));
            rivals.try_for_each(|it| self.check(Some(it), rival))?;
            is_write.then(|| self.page.extra.remove(&(self.offset, row)));
        }
        Ok(())
    }

    /// Whatever races with an access that happens before the new one races with that too, so it goes.
    fn join_others(&mut self) -> Noted<()> {
        let Newcomer { mark, kind, clocks, keeps_extra, .. } = self.new;
        let row = kind.row();
        let unordered = |row| self.get(row).filter(|&it| self.is_unordered(it));
        let (first, second) = match (unordered(row), unordered(row + 1)) {
            (Some(first), Some(second)) => {
                let sub_group = |it: Mark| clocks.sub_group_of(it.item());
                let is_further =
                    sub_group(first) == sub_group(second) && sub_group(first) != sub_group(mark);
                let (kept, left_over) = if is_further { (mark, second) } else { (second, mark) };
                if keeps_extra {
                    self.keep_extra(row, left_over)?;
                }
                (first, Some(kept))
            }
            (first, second) => (mark, first.or(second)),
        };
        self.set(row, Some(first))?;
        self.set(row + 1, second)
    }

    fn keep_extra(&mut self, row: usize, mark: Mark) -> Noted<()> {
        self.page.extra.try_reserve(1)?;
        let extra = self.page.extra.entry((self.offset, row)).or_default();
        extra.pop_back_if(|last| last.item() == mark.item());
        if extra.len() == MOST_EXTRA {
            extra.pop_front();
        }
        extra.try_reserve(1)?;
        extra.push_back(mark);
        Ok(())
    }
}
