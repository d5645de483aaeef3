//! Runs a kernel's host image on one thread.

use std::panic::Location;
use std::sync::atomic::{AtomicU64, Ordering};
use std::{mem, ops, ptr};

use super::group_memory::LocalMemory;
use super::partials::Partials;
use super::parting::{Stray, parting_error};
use crate::backend::{HostCode, Launch, panic_message};
use crate::kernel::abi::{
    ELSEWHERE, FaultRecord, LaunchHeader, PARTED_SUB_GROUP, Place, Progress, Share,
};
use crate::kernel::host_form::Lane;
use crate::value::axes::{Axes, delinearize, per_axis};
use crate::value::error::{Error, Result};

/// Tells a failed launch's words from those of one that has not failed.
const SERIAL: u64 = 1;
const CACHE_LINE: usize = 64;

/// How a launch's threads agree on who reports a panic, and learn that there was one.
#[derive(Default)]
pub(super) struct Claim([AtomicU64; 2]);

impl Claim {
    pub(super) fn has_failed(&self) -> bool {
        self.0.iter().any(|word| word.load(Ordering::Relaxed) == SERIAL)
    }

    pub(super) fn announce_failure(&self) {
        self.0[1].store(SERIAL, Ordering::Relaxed);
    }
}

/// What one thread needs to run pieces of one launch.
pub(super) struct ImageEngine<'task> {
    launch: &'task Launch,
    code: &'static HostCode,
    claim: &'task Claim,
    local_memory: LocalMemory,
    /// One for each rank of a group, or for each lane.
    pub(super) partials: Partials,
    record: FaultRecord,
}

/// A call of the image that did not run all its work-items.
enum Stop {
    Failed(Error),
    /// Another thread has the error.
    Abandoned,
}

impl<'task> ImageEngine<'task> {
    pub(super) fn new(
        launch: &'task Launch,
        code: &'static HostCode,
        claim: &'task Claim,
        is_grouped: bool,
    ) -> Result<Self> {
        let items: usize = launch.block.header().range.iter().product();
        let reducers = if is_grouped {
            launch.group_size.iter().product()
        } else {
            code.most_lanes().min(items)
        };
        Ok(Self {
            launch,
            code,
            claim,
            local_memory: LocalMemory::new(launch.local_bytes),
            partials: Partials::new(launch, reducers.max(1))?,
            // SAFETY: it is all numbers and raw pointers.
            record: unsafe { mem::zeroed() },
        })
    }

    /// Runs the groups with these ranks, unless the launch fails first.
    ///
    /// # Safety
    ///
    /// The launch is running, nobody else runs these groups, and the partial results have been started.
    pub(super) unsafe fn run_groups(&mut self, ranks: ops::Range<usize>) -> Result<()> {
        let (launch, [columns, rows]) = (self.launch, self.code.whole);
        let (extent, groups) = (launch.group_size, launch.block.header().group_range);
        let is_ragged =
            columns == 0 || !(extent[0].is_multiple_of(columns) && extent[1].is_multiple_of(rows));
        let [columns, rows] = if is_ragged { [self.code.ragged, 1] } else { [columns, rows] };
        let mut group = delinearize(ranks.start, groups);
        for _ in ranks {
            let position = |chunk, lane: usize| {
                let lane =
                    Lane { column: lane % columns, row: lane / columns, columns, rows, is_ragged };
                let local_id = lane.local_id(chunk, extent, launch.kernel.dimensions);
                per_axis(|a| group[a] * extent[a] + local_id[a])
            };
            let items = extent.iter().product();
            // SAFETY: the caller's promise. An image lacks ragged chunks only if its kernel requires a size
            // that whole ones tile.
            if let Err(stop) = unsafe { self.call(group, [items, 1], is_ragged, position) } {
                return stop.into();
            }
            group = match group {
                [x, y, z] if x + 1 < groups[0] => [x + 1, y, z],
                [_, y, z] if y + 1 < groups[1] => [0, y + 1, z],
                [.., z] => [0, 0, z + 1],
            };
        }
        Ok(())
    }

    /// Runs the work-items of a plain range with these ranks.
    ///
    /// # Safety
    ///
    /// As for [`run_groups`](Self::run_groups).
    pub(super) unsafe fn run_range(&mut self, ranks: ops::Range<usize>) -> Result<()> {
        let (range, [columns, _]) = (self.launch.block.header().range, self.code.whole);
        let mut run = || {
            // SAFETY: for each call, the caller's promise. Together they take each rank once, and whole
            // chunks stay within a row. Only an image whose whole chunks have one lane lacks ragged ones.
            unsafe {
                if columns == 0 || range[0] < columns {
                    return self.run_ragged(ranks.clone());
                }
                let mut start = ranks.start;
                while start < ranks.end {
                    let first = delinearize(start, range);
                    let end = ranks.end.min(start + range[0] - first[0]);
                    let aligned = end.min(start + self.items_before_line(first));
                    let rounds = (end - aligned) / columns;
                    self.run_ragged(start..aligned)?;
                    self.run_chunks(aligned, [columns, rounds], false)?;
                    self.run_ragged(aligned + rounds * columns..end)?;
                    start = end;
                }
                Ok(())
            }
        };
        let outcome = run();
        #[cfg(target_arch = "x86_64")]
        if self.launch.streamed.is_some() {
            // SAFETY: every x86-64 has it. No other fence orders streaming stores.
            unsafe { std::arch::x86_64::_mm_sfence() };
        }
        outcome.or_else(Into::into)
    }

    /// How many work-items lie between `position` and the first whose streamed output starts a cache line.
    fn items_before_line(&self, position: Axes) -> usize {
        let Some(output) = self.launch.streamed.as_deref().filter(|_| self.code.ragged > 0) else {
            return 0;
        };
        output.address_of(position).0.addr().wrapping_neg() % CACHE_LINE / output.element_size
    }

    unsafe fn run_ragged(&mut self, ranks: ops::Range<usize>) -> Result<(), Stop> {
        if ranks.is_empty() {
            return Ok(());
        }
        let (lanes, rest) = (self.code.ragged, ranks.len() & (self.code.ragged - 1));
        // SAFETY: the caller's promise.
        unsafe {
            self.run_chunks(ranks.start, [lanes, ranks.len() >> lanes.ilog2()], true)?;
            self.run_chunks(ranks.end - rest, [rest, usize::from(rest > 0)], true)
        }
    }

    unsafe fn run_chunks(
        &mut self,
        start: usize,
        [items, rounds]: [usize; 2],
        is_ragged: bool,
    ) -> Result<(), Stop> {
        if rounds == 0 {
            return Ok(());
        }
        let range = self.launch.block.header().range;
        let position = |round, lane| delinearize(start + round * items + lane, range);
        // SAFETY: the caller's promise.
        unsafe { self.call(position(0, 0), [items, rounds], is_ragged, position) }
    }

    /// `position` gives that of a chunk's lane.
    #[inline]
    unsafe fn call(
        &mut self,
        first: Axes,
        [items, rounds]: [usize; 2],
        is_ragged: bool,
        position: impl Fn(usize, usize) -> Axes,
    ) -> Result<(), Stop> {
        let (record, claim) =
            (&raw mut self.record, ptr::from_ref(&self.claim.0).cast_mut().cast());
        let share = Share {
            launch: LaunchHeader { record, claim, serial: SERIAL, ..LaunchHeader::EMPTY },
            first,
            local_range: self.launch.group_size,
            items,
            rounds,
            is_ragged: is_ragged.into(),
            streams: self.launch.streamed.is_some().into(),
            partials: self.partials.at(0),
        };
        let mut progress = Progress::default();
        let (block, local_memory) = (self.launch.block.as_ptr(), self.local_memory.start());
        // SAFETY: the image is this kernel's, for an instruction set that the processor has; and the caller's
        // promise.
        unsafe {
            (self.code.entry)(
                block,
                (&raw const share).cast(),
                (&raw mut progress).cast(),
                local_memory,
            )
        };
        match progress.parting != 0 || self.claim.has_failed() {
            true => Err(self.explain(&progress, &position)),
            false => Ok(()),
        }
    }

    #[cold]
    fn explain(&self, progress: &Progress, position: &dyn Fn(usize, usize) -> Axes) -> Stop {
        let record = &self.record;
        if record.serial == SERIAL {
            let (file, message) = panic_message::decode(record);
            let position = position(progress.round, progress.lane);
            return Stop::Failed(self.launch.blame().panic(
                position,
                message,
                (file, record.line, record.column),
            ));
        }
        if progress.parting == 0 {
            return Stop::Abandoned;
        }
        let mut places = progress.places;
        places.sort_by_key(|place| place.site.is_null());
        let site = |place: Place| -> Option<&'static Location<'static>> {
            // SAFETY: it is not asked for `ELSEWHERE`, and any other site is null or a constant's address.
            unsafe { place.site.as_ref() }
        };
        let [waiting, other] = places;
        let stray = match other.site.addr() {
            ELSEWHERE => Stray::WentAnotherWay,
            _ => site(other).map_or(Stray::Returned, Stray::WaitsAt),
        };
        Stop::Failed(parting_error(
            self.launch,
            progress.parting == PARTED_SUB_GROUP,
            (
                position(waiting.chunk, waiting.lane),
                site(waiting).expect("they have not both returned"),
            ),
            (position(other.chunk, other.lane), stray),
        ))
    }
}

impl From<Stop> for Result<()> {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Failed(error) => Err(error),
            Stop::Abandoned => Ok(()),
        }
    }
}
