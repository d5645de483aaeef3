//! Who has accessed each part of the memory that work-items share.

use std::collections::{HashMap, VecDeque};
use std::{mem, ops};

use parking_lot::Mutex;

use super::cell::{Cell, Newcomer, Noted, ROWS};
use super::marks::Mark;

const PAGE_BYTES: usize = 2048;
/// The largest cell, as a power of two.
const COARSEST: u32 = 4;
/// In marks: 256 MiB.
const MOST_SPARE: usize = 1 << 25;

pub(super) struct Shadow {
    /// Local memory, which each group has afresh, and then each buffer.
    regions: Vec<Region>,
    pub(super) rows: Rows,
}

struct Region {
    addresses: ops::Range<usize>,
    /// It is empty until the first access.
    pages: Vec<Option<Box<Page>>>,
}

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

    /// Gives the start of a new one, for a page in cells of `grain`.
    #[cold]
    pub(super) fn add(&mut self, grain: u32) -> Noted<usize> {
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

    fn refine(&mut self, grain: u32, rows: &mut Rows) -> Noted<()> {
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

impl Shadow {
    pub(super) fn new(
        local: ops::Range<usize>,
        buffers: impl Iterator<Item = ops::Range<usize>>,
    ) -> Self {
        let region = |addresses| Region { addresses, pages: Vec::new() };
        Self {
            regions: [local].into_iter().chain(buffers).map(region).collect(),
            rows: Rows::default(),
        }
    }

    #[inline]
    pub(super) fn local(&self) -> &ops::Range<usize> {
        &self.regions[0].addresses
    }

    /// The number of the one that holds `address`. What is in none is only read during the launch.
    #[inline]
    pub(super) fn region_of(&self, address: usize) -> Option<usize> {
        self.regions.iter().position(|region| region.addresses.contains(&address))
    }

    /// All that lies between the regions on either side of `address`, which is in none.
    pub(super) fn gap_around(&self, address: usize) -> ops::Range<usize> {
        let all = || self.regions.iter().map(|region| &region.addresses);
        let start = all().map(|it| it.end).filter(|&end| end <= address).max();
        let end = all().map(|it| it.start).filter(|&start| start > address).min();
        start.unwrap_or(0)..end.unwrap_or(usize::MAX)
    }

    /// The page in which an access to `address` has been noted, and its addresses.
    #[inline]
    pub(super) fn page(&self, region: usize, address: usize) -> Option<(&Page, ops::Range<usize>)> {
        let Region { addresses, pages } = &self.regions[region];
        let number = (address - addresses.start) / PAGE_BYTES;
        let start = addresses.start + number * PAGE_BYTES;
        Some((pages.get(number)?.as_ref()?, start..addresses.end.min(start + PAGE_BYTES)))
    }

    /// Notes an access to `addresses`, which start in `region`. It returns the first of them that no
    /// work-item had written.
    #[inline(always)]
    pub(super) fn note(
        &mut self,
        region: usize,
        addresses: ops::Range<usize>,
        new: Newcomer<'_>,
    ) -> Noted<Option<usize>> {
        let (is_local, rows, region) = (region == 0, &mut self.rows, &mut self.regions[region]);
        let start = region.addresses.start;
        let (mut at, end) =
            (addresses.start - start, addresses.end.min(region.addresses.end) - start);
        let (grain, mut unwritten) = ((at | end).trailing_zeros(), None);
        while at < end {
            let page = match region.pages.get_mut(at / PAGE_BYTES) {
                Some(Some(page)) if page.grain <= grain => page,
                _ => region.prepare(at / PAGE_BYTES, grain.min(COARSEST), rows)?,
            };
            let (offset, address, grain) = (at % PAGE_BYTES, start + at, page.grain);
            let mut cell =
                Cell { page, rows, offset, index: offset >> grain, address, is_local, new };
            if !cell.note()? && unwritten.is_none() {
                unwritten = Some(address);
            }
            at += 1 << grain;
        }
        Ok(unwritten)
    }
}

impl Region {
    /// The page with that number, in cells no larger than `grain`.
    #[cold]
    fn prepare(&mut self, number: usize, grain: u32, rows: &mut Rows) -> Noted<&mut Box<Page>> {
        if rows.marks.is_empty() {
            rows.marks = mem::take(&mut SPARE.lock());
            rows.add(0)?;
        }
        if self.pages.is_empty() {
            let count = self.addresses.len().div_ceil(PAGE_BYTES);
            self.pages.try_reserve_exact(count)?;
            self.pages.resize_with(count, || None);
        }
        let page =
            self.pages[number].get_or_insert_with(|| Box::new(Page { grain, ..Page::default() }));
        page.refine(grain, rows)?;
        Ok(page)
    }
}
