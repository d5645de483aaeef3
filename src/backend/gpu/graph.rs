//! A recording's steps as one of the driver's graphs.
//!
//! A graph's launches have the same arguments at every replay, so they cannot be given a replay's
//! fault record or a stream's workspace. They use device memory of the graph's own. A small kernel
//! follows each replay: it passes any panic on to that replay's record, and makes the memory as new.

use std::iter;
use std::mem::offset_of;
use std::sync::atomic::{AtomicBool, Ordering};

use super::calls;
use super::device::Gpu;
use super::enqueue::Progress;
use super::fault::Suspect;
use super::raw::{Call, CallError, Called, Grid, RawGraph, RawQueue};
use super::workspace::Workspace;
use crate::backend::{Address, Driver, KernelHandle, Launch, Memory, Operation};
use crate::kernel::abi::{FaultRecord, LaunchHeader};
use crate::value::error::{Errc, Result};
use crate::value::properties::UsmKind;

/// With the kernel that follows it, a graph of fewer steps saves no call.
const FEWEST_STEPS: usize = 3;
/// A fill of many rows could otherwise take the driver gigabytes.
const MOST_CALLS: usize = 1 << 16;

/// The two words of a launch's `claim`, which the workspace follows.
const CLAIM_BYTES: usize = 16;

pub(super) struct Graph {
    device: &'static Gpu,
    raw: Box<dyn RawGraph>,
    settle: KernelHandle,
    /// The claim, the workspace, and then a record for each launch.
    memory: Address,
    records: Address,
    /// One for each launch, whose serial number is its position counting from 1.
    suspects: Vec<Suspect>,
    /// Whether the memory is as a replay expects it, or will be after the work already queued.
    is_blank: AtomicBool,
}

/// The parameter of `settle.ptx`.
#[repr(C)]
struct Settlement {
    memory: Address,
    records: Address,
    end: Address,
    record_size: usize,
    serial_offset: usize,
    to: Address,
}

impl Graph {
    /// `None` if the steps are better enqueued one by one, or have to be.
    pub(super) fn of(device: &'static Gpu, steps: &[Operation]) -> Option<Self> {
        // What a launch prints needs memory of its own at each replay.
        if steps.len() < FEWEST_STEPS || launches(steps).any(|launch| launch.prints) {
            return None;
        }
        Self::build(device, device.raw.new_graph()?, steps)
            .inspect_err(
                |error| tracing::info!(%error, "a recording will be replayed step by step"),
            )
            .ok()
    }

    fn build(device: &'static Gpu, raw: Box<dyn RawGraph>, steps: &[Operation]) -> Result<Self> {
        let settle = settle_kernel(device)?;
        let suspects = Vec::from_iter(launches(steps).map(|launch| Suspect::new(device, launch)));
        let workspace = launches(steps).map(|launch| Workspace::bytes_for(device, launch)).max();
        let start = CLAIM_BYTES + workspace.unwrap_or(0).max(8).next_multiple_of(8);
        let bytes = start + suspects.len() * size_of::<FaultRecord>();
        let memory = device.allocate(UsmKind::Device, bytes, 8)?;
        let (records, is_blank) = (memory.plus(start), AtomicBool::new(true));
        let mut graph = Self { device, raw, settle, memory, records, suspects, is_blank };
        // SAFETY: the memory was just allocated.
        unsafe { device.zero(memory, &mut iter::once(0..bytes)) }?;
        graph.add(steps).and_then(|()| graph.raw.finish()).map_err(|cause| {
            cause.during(Errc::Runtime, format_args!("{device} cannot make a graph"))
        })?;
        Ok(graph)
    }

    fn add(&mut self, steps: &[Operation]) -> Called {
        let Self { device, memory, records, .. } = *self;
        let mut count = 0;
        let add = &mut |call: Call<'_>| {
            count += 1;
            if count > MOST_CALLS {
                let cause = format!("it has more than {MOST_CALLS} nodes");
                return Err(CallError { function: "adding a node", cause });
            }
            // SAFETY: the steps are valid for this device, and their memory outlives the graph's use.
            unsafe { self.raw.add(call) }
        };
        let mut workspace = Workspace::at(memory.plus(CLAIM_BYTES));
        let mut suspects = self.suspects.iter().enumerate();
        for step in steps {
            match step {
                Operation::Fill { to, pattern } => calls::fill(device, to, pattern, add)?,
                Operation::Copy { from, to } => calls::copy(device, from, to, add)?,
                Operation::Launch(launch) => {
                    let (at, Suspect { grids, .. }) = suspects.next().expect("each launch has one");
                    let mut launch = launch.clone();
                    if launch.kernel.reductions.is_some() {
                        launch.block.header_mut().reduction = workspace.header(grids.limit);
                        workspace.note_launched();
                    }
                    let header = LaunchHeader {
                        record: records.plus(at * size_of::<FaultRecord>()).0.cast(),
                        claim: memory.0.cast(),
                        serial: at as u64 + 1,
                        ..LaunchHeader::EMPTY
                    };
                    calls::launch(&mut launch, grids, header, &mut *add)?;
                }
                _ => unreachable!("nothing else is a step"),
            }
        }
        Ok(())
    }

    /// Enqueues a replay, after which `record` is for [`outcome`](Self::outcome).
    ///
    /// # Safety
    ///
    /// As for [`Stream::enqueue`](crate::backend::Stream::enqueue). No other replay is being enqueued,
    /// and the queue is behind every earlier one. `record` is from the pool, and is the caller's; it
    /// and the graph are kept until the queue's work has finished, unless no `progress` is made.
    pub(super) unsafe fn launch(
        &self,
        queue: RawQueue,
        record: Address,
        progress: &mut Progress,
    ) -> Called {
        let (device, record_size) = (self.device, size_of::<FaultRecord>());
        let settlement = Settlement {
            memory: self.memory,
            records: self.records,
            end: self.records.plus(self.suspects.len() * record_size),
            record_size,
            serial_offset: offset_of!(FaultRecord, serial),
            to: record,
        };
        let settle = Grid {
            kernel: self.settle,
            groups: [1; 3],
            group_size: [1; 3],
            local_bytes: 0,
            block: (&raw const settlement).cast(),
            block_size: size_of::<Settlement>(),
        };
        // SAFETY: the caller's promise. The record is the host's memory, and the rest is the graph's.
        unsafe {
            (*record.0.cast::<FaultRecord>()).serial = 0;
            if !self.is_blank.load(Ordering::Relaxed) {
                let bytes = settlement.end.0.addr() - self.memory.0.addr();
                progress.step(queue.clear_words(device, self.memory, bytes))?;
            }
            progress.step(device.with_spare_memory(|| self.raw.launch(queue)))?;
            self.is_blank.store(false, Ordering::Relaxed);
            progress.step(device.with_spare_memory(|| device.raw.launch(queue, &settle)))?;
        }
        self.is_blank.store(true, Ordering::Relaxed);
        Ok(())
    }

    /// How the replay went that was given `record`.
    pub(super) fn outcome(&self, record: &FaultRecord) -> Result<()> {
        let culprit = (record.serial as usize).checked_sub(1).and_then(|at| self.suspects.get(at));
        culprit.map_or(Ok(()), |culprit| Err(culprit.panic(record)))
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        // SAFETY: a stream keeps the graph until its replay has finished.
        unsafe { self.device.free(self.memory) };
    }
}

fn launches(steps: &[Operation]) -> impl Iterator<Item = &Launch> {
    steps.iter().filter_map(|step| match step {
        Operation::Launch(launch) => Some(launch),
        _ => None,
    })
}

fn settle_kernel(device: &'static Gpu) -> Result<KernelHandle> {
    let known = &mut *device.settle_kernel.lock();
    match *known {
        Some(kernel) => Ok(kernel),
        None => Ok(*known.insert(device.load(include_bytes!("settle.ptx"), "sycl_settle")?)),
    }
}
