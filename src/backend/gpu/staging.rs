//! Shares a transfer out among threads, since one core copies at a fraction of the bus's speed.
//!
//! Each thread has a [`Stage`] of its own, so transfers that different threads ask for overlap too.

use std::num::NonZero;
use std::sync::LazyLock;
use std::{ops, panic, thread};

use parking_lot::{Mutex, MutexGuard};

use super::device::Gpu;
use super::stage::{CHUNK_SIZE, NextRuns, Stage};
use crate::backend::Runs;
use crate::value::error::Result;

/// The most threads that work on one transfer, and on all of a device's.
const THREADS: usize = 6;
const STAGES: usize = 8;
/// Less than this does not repay starting a thread.
const BYTES_PER_THREAD: usize = 8 << 20;

/// Each is made on first use.
#[derive(Default)]
pub(super) struct Stages([Mutex<Option<Stage>>; STAGES]);

impl Stages {
    fn vacant(&self) -> Option<MutexGuard<'_, Option<Stage>>> {
        self.0.iter().find_map(Mutex::try_lock)
    }

    pub(super) fn with_one(
        &self,
        device: &Gpu,
        transfer: impl FnOnce(&mut Stage) -> Result<()>,
    ) -> Result<()> {
        transfer(made(&mut self.vacant().unwrap_or_else(|| self.0[0].lock()), device)?)
    }
}

fn made<'a>(slot: &'a mut Option<Stage>, device: &Gpu) -> Result<&'a mut Stage> {
    match slot {
        Some(stage) => Ok(stage),
        None => Ok(slot.insert(Stage::new(device)?)),
    }
}

/// What is left of a transfer.
struct Remainder<'a> {
    current: ops::Range<usize>,
    later: Runs<'a>,
    /// The size of the runs that have been begun.
    known_bytes: usize,
}

impl Remainder<'_> {
    /// Moves a chunk's worth to `runs`, and gives the least that the whole transfer comes to.
    fn take(&mut self, runs: &mut Vec<ops::Range<usize>>) -> usize {
        let mut room = CHUNK_SIZE;
        while room > 0 {
            if self.current.is_empty() {
                let Some(next) = self.later.next() else { break };
                self.known_bytes += next.len();
                self.current = next;
            }
            let (start, bytes) = (self.current.start, self.current.len().min(room));
            runs.push(start..start + bytes);
            (self.current.start, room) = (start + bytes, room - bytes);
        }
        self.known_bytes
    }
}

/// Has this thread, and others if there is much to move, each `carry` chunks until none is left.
pub(super) fn share_out(
    device: &Gpu,
    runs: Runs<'_>,
    carry: impl Fn(&mut Stage, NextRuns<'_>) -> Result<()> + Sync,
) -> Result<()> {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| thread::available_parallelism().map_or(1, NonZero::get));
    let remainder = Mutex::new(Remainder { current: 0..0, later: runs, known_bytes: 0 });
    // A helper that gets no stage leaves its share to the others.
    let help = || match device.stages.vacant().as_mut().map(|slot| made(slot, device)) {
        Some(Ok(stage)) => carry(stage, &mut |runs| _ = remainder.lock().take(runs)),
        _ => Ok(()),
    };
    thread::scope(|scope| {
        let mut helpers = Vec::new();
        let own = device.stages.with_one(device, |stage| {
            carry(stage, &mut |runs| {
                let wanted = (remainder.lock().take(runs) / BYTES_PER_THREAD).min(THREADS);
                while helpers.len() + 1 < wanted && helpers.len() + 1 < *CORES {
                    let helper = thread::Builder::new().name("sycl-transfer".into());
                    helpers.push(helper.spawn_scoped(scope, help).ok());
                }
            })
        });
        let outcomes = helpers.into_iter().flatten().map(|helper| helper.join());
        outcomes
            .map(|joined| joined.unwrap_or_else(|cause| panic::resume_unwind(cause)))
            .fold(own, Result::and)
    })
}
