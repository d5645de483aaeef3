//! Who has accessed each part of the memory that work-items share.

use std::ops;

use super::cell::{Cell, Newcomer, Noted};
use super::page::{PAGE_BYTES, Page, Rows};

/// The largest cell, as a power of two.
const COARSEST: u32 = 4;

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
        rows.prepare()?;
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
