//! A quick way with the usual access: to one cell that no other work-item has reached, in the page where
//! its site's last access was.

use std::ptr;

use super::cell::{Kind, Newcomer};
use super::clocks::Moment;
use super::marks::Mark;
use super::page::Rows;
use super::shadow::Shadow;
use crate::kernel::checks::Bytes;
use crate::kernel::intrinsics::Site;

const SLOTS: usize = 32;

pub(super) struct Shortcuts {
    /// Those of reads, and of writes.
    slots: [[Shortcut; SLOTS]; 2],
    /// How many marks the rows had when these were made. More means that some page has changed.
    marks: usize,
}

#[derive(Clone, Copy, Default)]
struct Shortcut {
    site: usize,
    start: usize,
    /// Zero for a slot that is not in use.
    length: usize,
    /// `None` where nothing is watched.
    way: Option<Way>,
}

#[derive(Clone, Copy)]
struct Way {
    /// The last that was made at the site, and its time.
    mark: Mark,
    time: u32,
    grain: u32,
    size: usize,
    reads: usize,
    writes: usize,
    must_be_written: bool,
}

impl Shortcuts {
    pub(super) fn new() -> Self {
        Self { slots: Default::default(), marks: 0 }
    }

    #[inline(always)]
    fn slot(&mut self, site: Site, kind: Kind) -> (usize, &mut Shortcut) {
        let site = ptr::from_ref(site).addr();
        (site, &mut self.slots[usize::from(kind == Kind::Write)][site / 8 % SLOTS])
    }

    /// Call it for an access to memory that is not watched.
    #[inline]
    pub(super) fn pass_over(&mut self, site: Site, kind: Kind, address: usize, shadow: &Shadow) {
        let (gap, (site, slot)) = (shadow.gap_around(address), self.slot(site, kind));
        *slot = Shortcut { site, start: gap.start, length: gap.len(), way: None };
    }

    /// Call it whenever `shadow` has noted an access, to `address` in `region`, or has objected to it.
    #[inline(always)]
    pub(super) fn learn(
        &mut self,
        site: Site,
        (region, address): (usize, usize),
        Newcomer { mark, kind, clocks, .. }: Newcomer<'_>,
        must_be_written: bool,
        shadow: &Shadow,
    ) {
        if self.marks != shadow.rows.marks.len() {
            self.marks = shadow.rows.marks.len();
            self.slots.as_flattened_mut().iter_mut().for_each(|it| it.length = 0);
        }
        if !kind.is_atomic()
            && let Some((page, addresses)) = shadow.page(region, address)
            && let Some([reads, writes]) = page.plain_rows()
            && (if kind == Kind::Write { writes } else { reads }) != Rows::EMPTY
        {
            let (time, grain, (site, slot)) =
                (clocks.moment().time, page.grain, self.slot(site, kind));
            let way = Way { mark, time, grain, size: 1 << grain, reads, writes, must_be_written };
            *slot =
                Shortcut { site, start: addresses.start, length: addresses.len(), way: Some(way) };
        }
    }

    /// Notes a read or a write, if it is the usual one. If not, it says `false` and notes nothing.
    #[inline(always)]
    pub(super) fn take(
        &mut self,
        (site, kind): (Site, Kind),
        Bytes(address, size): Bytes,
        now: Moment,
        rows: &mut Rows,
    ) -> bool {
        let (site, shortcut) = self.slot(site, kind);
        let offset = address.addr().wrapping_sub(shortcut.start);
        if shortcut.site != site || offset >= shortcut.length {
            return false;
        }
        let Some(way) = &shortcut.way else { return true };
        if way.time != now.time || way.size != size || offset & (size - 1) != 0 {
            return false;
        }
        let (index, marks) = (offset >> way.grain, &mut rows.marks[..]);
        let (read, write) = (way.reads + index, way.writes + index);
        let (Some(mark), Some(&reader), Some(&writer)) =
            (way.mark.for_item(now.item), marks.get(read), marks.get(write))
        else {
            return false;
        };
        if !mark.is_alone_with(reader) || !mark.is_alone_with(writer) {
            return false;
        }
        match kind {
            Kind::Write => (marks[read], marks[write]) = (None, Some(mark)),
            _ if way.must_be_written && writer.is_none() => return false,
            _ => marks[read] = Some(mark),
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use std::panic::Location;

    use super::super::cell::Objection;
    use super::super::clocks::Clocks;
    use super::super::marks::Stamps;
    use super::*;

    /// Local memory, two buffers that each have several pages, and what lies between them.
    #[test]
    fn they_leave_the_same_marks_as_the_long_way() {
        let sites = [Location::caller(), Location::caller(), Location::caller()];
        let (mut taken, mut races) = (0, 0);
        for seed in 0..150 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut shadows =
                [(); 2].map(|()| Shadow::new(64..512, [1024..6000, 8192..12288].into_iter()));
            let (mut shortcuts, mut stamps) = (Shortcuts::new(), Stamps::new());
            let (mut clocks, mut address, mut groups) = (Clocks::new(4, 2), 1024, 1..);
            for _ in 0..300 {
                match random.u8(..60) {
                    0 => clocks.pass_barrier(),
                    1 => clocks.start_group(groups.next().unwrap()),
                    2..6 => clocks.rank = random.usize(..4),
                    6..9 => address = [64, 480, 1000, 3040, 5960, 8160][random.usize(..6)],
                    _ => address = address + 4 * random.usize(..4) - 4 * usize::from(address > 8),
                }
                let size = if random.u8(..40) == 0 { 1 << random.u8(..5) } else { 4 };
                let kind = match random.u8(..101) {
                    0 => Kind::AtomicUpdate,
                    1..50 => Kind::Write,
                    _ => Kind::Read,
                };
                let (site, now) = (sites[random.usize(..3)], clocks.moment());
                let bytes = Bytes(ptr::without_provenance(address), size);
                let [quick, slow] = &mut shadows;
                let is_taken =
                    !kind.is_atomic() && shortcuts.take((site, kind), bytes, now, &mut quick.rows);
                taken += usize::from(is_taken);
                let Some(region) = slow.region_of(address) else {
                    shortcuts.pass_over(site, kind, address, quick);
                    continue;
                };
                let (mark, must_be_written) =
                    (stamps.mark(site, now).unwrap(), region < 2 && kind.reads());
                let new =
                    Newcomer { mark, kind, clocks: &clocks, stamps: &stamps, keeps_extra: true };
                let noted = slow.note(region, address..address + size, new);
                races += usize::from(matches!(
                    noted.as_ref().map_err(|it| &**it),
                    Err(Objection::Race { .. })
                ));
                if is_taken {
                    assert!(noted.is_ok_and(|it| it.is_none() || !must_be_written), "seed {seed}");
                } else {
                    assert_eq!(quick.note(region, address..address + size, new).ok(), noted.ok());
                    shortcuts.learn(site, (region, address), new, must_be_written, quick);
                }
            }
            assert!(shadows[0].rows.marks == shadows[1].rows.marks, "seed {seed}");
        }
        assert!(taken > 5000 && races > 500, "{taken} taken, {races} races");
    }
}
