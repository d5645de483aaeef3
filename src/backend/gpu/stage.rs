//! One thread's way to and from a device: two pinned chunks, and a queue.
//!
//! The host fills or empties one chunk while the device works on the other.

use std::mem::{self, MaybeUninit};
use std::{ops, ptr};

use super::device::Gpu;
use super::raw::{Called, Direction, RawQueue};
use super::strips::{strips, strips_to_fill};
use crate::backend::{Address, Runs};
use crate::value::error::{Errc, Result, error};

pub(super) const CHUNK_SIZE: usize = 2 << 20;

/// Adds the runs that fill the next chunk to an empty list, or none when the transfer is over.
pub(super) type NextRuns<'a> = &'a mut dyn FnMut(&mut Vec<ops::Range<usize>>);

pub(super) struct Stage {
    /// Idle between transfers.
    queue: RawQueue,
    chunks: [Chunk; 2],
    /// Whether the queue could not be drained, so that the chunks may still be in use.
    is_broken: bool,
}

struct Chunk {
    memory: Address,
    /// The parts of the buffer that it carries, packed in this order.
    runs: Vec<ops::Range<usize>>,
}

impl Chunk {
    /// Takes the next runs, and says whether there were any.
    fn load(&mut self, next: NextRuns<'_>) -> bool {
        self.runs.clear();
        next(&mut self.runs);
        !self.runs.is_empty()
    }

    /// Each run's address in the chunk, its offset in the buffer, and its size.
    fn pieces(&self) -> impl Iterator<Item = (Address, usize, usize)> {
        self.runs.iter().scan(self.memory, |next, run| {
            Some((mem::replace(next, next.plus(run.len())), run.start, run.len()))
        })
    }
}

impl Stage {
    pub(super) fn new(device: &Gpu) -> Result<Self> {
        let queue = RawQueue::new(device, false)?;
        let memory = device.allocate_pinned(2 * CHUNK_SIZE).inspect_err(|_| {
            // SAFETY: the queue was just made, and goes nowhere.
            unsafe { queue.destroy(device) }
        })?;
        let chunks =
            [memory, memory.plus(CHUNK_SIZE)].map(|memory| Chunk { memory, runs: Vec::new() });
        Ok(Self { queue, chunks, is_broken: false })
    }

    /// Runs `enqueue`, and leaves the queue idle whatever happens.
    fn transfer(
        &mut self,
        device: &Gpu,
        enqueue: impl FnOnce(RawQueue, &mut [Chunk; 2]) -> Called,
    ) -> Result<()> {
        if self.is_broken && self.queue.drain(device).is_err() {
            return Err(error!(Runtime, "{device} is lost; restart the program to use it again"));
        }
        let enqueued = enqueue(self.queue, &mut self.chunks);
        let drained = self.queue.drain(device);
        self.is_broken = drained.is_err();
        let what = format_args!("a transfer between the host and {device} failed");
        enqueued.and(drained).map_err(|cause| cause.during(Errc::Runtime, what))
    }

    /// # Safety
    ///
    /// As for [`Memory`](crate::backend::Memory)'s transfers.
    pub(super) unsafe fn upload(
        &mut self,
        device: &Gpu,
        from: Address,
        to: Address,
        next: NextRuns<'_>,
    ) -> Result<()> {
        self.transfer(device, |queue, [free, busy]| {
            busy.runs.clear();
            while free.load(next) {
                for (staged, offset, bytes) in free.pieces() {
                    // SAFETY: the device has finished with this chunk; the caller's promise.
                    unsafe { ptr::copy_nonoverlapping(from.plus(offset).0, staged.0, bytes) };
                }
                if !busy.runs.is_empty() {
                    queue.drain(device)?;
                }
                let pieces = free.pieces().map(|(staged, at, bytes)| (staged, to.plus(at), bytes));
                for strip in strips(pieces, device.abilities.max_pitch) {
                    // SAFETY: the chunk is pinned for good; the caller's promise.
                    strip.copy_with(|part| unsafe {
                        device.raw.copy(queue, part, Direction::ToDevice)
                    })?;
                }
                mem::swap(free, busy);
            }
            Ok(())
        })
    }

    /// # Safety
    ///
    /// As for [`Memory`](crate::backend::Memory)'s transfers.
    pub(super) unsafe fn download(
        &mut self,
        device: &Gpu,
        from: Address,
        to: Address,
        next: NextRuns<'_>,
    ) -> Result<()> {
        self.transfer(device, |queue, [free, arrived]| {
            arrived.runs.clear();
            while free.load(next) || !arrived.runs.is_empty() {
                let pieces =
                    free.pieces().map(|(staged, at, bytes)| (from.plus(at), staged, bytes));
                for strip in strips(pieces, device.abilities.max_pitch) {
                    // SAFETY: the chunk is pinned for good; the caller's promise.
                    strip.copy_with(|part| unsafe {
                        device.raw.copy(queue, part, Direction::ToHost)
                    })?;
                }
                for (staged, offset, bytes) in arrived.pieces() {
                    // SAFETY: the device has finished with this chunk; the caller's promise.
                    unsafe { ptr::copy_nonoverlapping(staged.0, to.plus(offset).0, bytes) };
                }
                if !free.runs.is_empty() {
                    queue.drain(device)?;
                }
                mem::swap(free, arrived);
            }
            Ok(())
        })
    }

    /// # Safety
    ///
    /// As for [`Memory`](crate::backend::Memory)'s transfers.
    pub(super) unsafe fn zero(&mut self, device: &Gpu, to: Address, runs: Runs<'_>) -> Result<()> {
        self.transfer(device, |queue, _| {
            let rows = runs.map(|run| (to.plus(run.start), run.len()));
            for strip in strips_to_fill(rows, &device.abilities) {
                // SAFETY: a byte divides everything; the caller's promise.
                unsafe { device.raw.fill(queue, &strip, &[MaybeUninit::new(0)]) }?;
            }
            Ok(())
        })
    }
}
