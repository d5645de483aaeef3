//! Where the marks for a page of shared memory are kept.

use std::collections::{HashMap, TryReserveError, VecDeque};
use std::mem;

use parking_lot::Mutex;

use super::marks::Mark;

pub(super) const PAGE_BYTES: usize = 2048;
const ROWS: usize = 7;
/// In marks: 256 MiB.
const MOST_SPARE: usize = 1 << 25;

#[derive(Default)]
pub(super) struct Page {
    /// The size of a cell, as a power of two. It is the largest that no access has cut through.
    pub(super) grain: u32,
    /// Where each starts among the [`Rows`]: two for accesses of each kind since the last write, and one for that.
    pub(super) rows: [usize; ROWS],
    /// By a cell's offset, and the kind's row.
    pub(super) extra: HashMap<(usize, usize), VecDeque<Mark>>,
}

/// Every page's marks, end to end.
#[derive(Default)]
pub(super) struct Rows {
    pub(super) marks: Vec<Option<Mark>>,
}

/// The largest that a launch has finished with. Fresh memory would cost the next one a quarter of its time.
static SPARE: Mutex<Vec<Option<Mark>>> = Mutex::new(Vec::new());

impl Drop for Rows {
    fn drop(&mut self) {
        let mut spare = SPARE.lock();
        if (spare.capacity()..=MOST_SPARE).contains(&self.marks.capacity()) {
            self.marks.clear();
            mem::swap(&mut *spare, &mut self.marks);
        }
    }
}

impl Rows {
    /// The row that stays empty, which a page has until it needs its own.
    pub(super) const EMPTY: usize = 0;

    /// Makes the empty row, if there is none yet.
    pub(super) fn prepare(&mut self) -> Result<(), TryReserveError> {
        if self.marks.is_empty() {
            self.marks = mem::take(&mut SPARE.lock());
            self.add(0)?;
        }
        Ok(())
    }

    /// Gives the start of a new one, for a page in cells of `grain`.
    #[cold]
    pub(super) fn add(&mut self, grain: u32) -> Result<usize, TryReserveError> {
        let (start, cells) = (self.marks.len(), PAGE_BYTES >> grain);
        // Doubling may ask for far more than the launch will need.
        self.marks
            .try_reserve(cells)
            .or_else(|_| self.marks.try_reserve_exact(cells + start / 64))?;
        self.marks.resize(start + cells, None);
        Ok(start)
    }
}

impl Page {
    /// Its rows of reads and of writes, if it has no other.
    pub(super) fn plain_rows(&self) -> Option<[usize; 2]> {
        let [reads, others @ .., writes] = self.rows;
        (others == [Rows::EMPTY; ROWS - 2]).then_some([reads, writes])
    }

    pub(super) fn refine(&mut self, grain: u32, rows: &mut Rows) -> Result<(), TryReserveError> {
        let finer_by = self.grain - grain;
        let mut finer = self.rows;
        for row in finer.iter_mut().filter(|row| **row != Rows::EMPTY) {
            let coarse = mem::replace(row, rows.add(grain)?);
            for index in 0..PAGE_BYTES >> grain {
                rows.marks[*row + index] = rows.marks[coarse + (index >> finer_by)];
            }
        }
        for ((offset, row), marks) in mem::take(&mut self.extra) {
            let copy = |part: usize| ((offset + (part << grain), row), marks.clone());
            self.extra.extend((0..1 << finer_by).map(copy));
        }
        (self.rows, self.grain) = (finer, grain);
        Ok(())
    }
}
