//! Transfers through two pinned chunks, since copies from pageable memory are ten times slower.
//!
//! The host fills or empties one chunk while the device works on the other.

use std::mem::{self, MaybeUninit};
use std::{ops, ptr};

use super::device::Gpu;
use super::raw::{Called, Direction, RawQueue};
use super::strips::strips;
use crate::backend::{Address, Runs};
use crate::value::error::{Errc, Result, error};

const CHUNK_SIZE: usize = 4 << 20;

pub(super) struct Staging {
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
    /// Takes as much as fits, first from `rest` and then from `runs`, and says whether there was any.
    fn load(&mut self, rest: &mut ops::Range<usize>, runs: Runs<'_>) -> bool {
        self.runs.clear();
        let mut room = CHUNK_SIZE;
        while room > 0 {
            if rest.start == rest.end {
                let Some(next) = runs.next() else { break };
                *rest = next;
            }
            let bytes = rest.len().min(room);
            self.runs.push(rest.start..rest.start + bytes);
            (rest.start, room) = (rest.start + bytes, room - bytes);
        }
        !self.runs.is_empty()
    }

    /// Each run's address in the chunk, its offset in the buffer, and its size.
    fn pieces(&self) -> impl Iterator<Item = (Address, usize, usize)> {
        self.runs.iter().scan(self.memory, |next, run| {
            Some((mem::replace(next, next.plus(run.len())), run.start, run.len()))
        })
    }
}

impl Staging {
    pub(super) fn new(device: &Gpu) -> Result<Self> {
        let queue = RawQueue::new(device)?;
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
        runs: Runs<'_>,
    ) -> Result<()> {
        self.transfer(device, |queue, [free, busy]| {
            let mut rest = 0..0;
            while free.load(&mut rest, runs) {
                for (staged, offset, bytes) in free.pieces() {
                    // SAFETY: the device has finished with this chunk; the caller's promise.
                    unsafe { ptr::copy_nonoverlapping(from.plus(offset).0, staged.0, bytes) };
                }
                queue.drain(device)?;
                let pieces = free.pieces().map(|(staged, at, bytes)| (staged, to.plus(at), bytes));
                for strip in strips(pieces, device.abilities.max_pitch) {
                    // SAFETY: the chunk is pinned for good; the caller's promise.
                    unsafe { device.raw.copy(queue, &strip, Direction::ToDevice) }?;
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
        runs: Runs<'_>,
    ) -> Result<()> {
        self.transfer(device, |queue, [free, arrived]| {
            let mut rest = 0..0;
            arrived.runs.clear();
            while free.load(&mut rest, runs) || !arrived.runs.is_empty() {
                let pieces =
                    free.pieces().map(|(staged, at, bytes)| (from.plus(at), staged, bytes));
                for strip in strips(pieces, device.abilities.max_pitch) {
                    // SAFETY: the chunk is pinned for good; the caller's promise.
                    unsafe { device.raw.copy(queue, &strip, Direction::ToHost) }?;
                }
                for (staged, offset, bytes) in arrived.pieces() {
                    // SAFETY: the device has finished with this chunk; the caller's promise.
                    unsafe { ptr::copy_nonoverlapping(staged.0, to.plus(offset).0, bytes) };
                }
                queue.drain(device)?;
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
            let rows = runs.map(|run| (to.plus(run.start), to.plus(run.start), run.len()));
            for strip in strips(rows, device.abilities.max_pitch) {
                // SAFETY: a byte divides everything; the caller's promise.
                unsafe { device.raw.fill(queue, &strip, &[MaybeUninit::new(0)]) }?;
            }
            Ok(())
        })
    }
}
