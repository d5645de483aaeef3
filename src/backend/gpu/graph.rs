//! A recording's steps as one of the driver's graphs.
//!
//! A graph's launches have the same arguments at every replay, so they cannot be given a replay's
//! fault record or a stream's workspace. They use device memory of the graph's own. The last node is a
//! small kernel, which passes any panic on to that replay's record and makes the memory as new.

use std::iter;

use parking_lot::Mutex;

use super::calls;
use super::device::Gpu;
use super::fault::Suspect;
use super::raw::{Call, CallError, Called, Grid, RawGraph, RawQueue};
use super::trail::Trail;
use super::workspace::Workspace;
use crate::backend::{Address, Driver, KernelHandle, Launch, Memory, Operation};
use crate::kernel::abi::{FaultRecord, LaunchHeader};
use crate::value::error::{Errc, Result};
use crate::value::properties::UsmKind;

/// With its last node, a graph of fewer steps saves no time.
const FEWEST_STEPS: usize = 3;
/// A fill of many rows could otherwise take the driver gigabytes.
const MOST_CALLS: usize = 1 << 16;

/// The two words of a launch's `claim`, which the workspace follows.
const CLAIM_BYTES: usize = 16;

pub(super) struct Graph {
    device: &'static Gpu,
    raw: Box<dyn RawGraph>,
    /// The claim, the workspace, a record for each launch, and then the count of replays.
    memory: Address,
    records: Address,
    /// One for each launch, whose serial number is its position counting from 1.
    suspects: Vec<Suspect>,
    trail: Mutex<Trail>,
}

/// The parameter of `settle.ptx`.
#[repr(C)]
struct Settlement {
    memory: Address,
    records: Address,
    end: Address,
    record_size: usize,
    trail: Address,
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
        let (settle, trail) = (settle_kernel(device)?, Mutex::new(Trail::new(device)?));
        let suspects = Vec::from_iter(launches(steps).map(|launch| Suspect::new(device, launch)));
        let workspace = launches(steps).map(|launch| Workspace::bytes_for(device, launch)).max();
        let start = CLAIM_BYTES + workspace.unwrap_or(0).max(8).next_multiple_of(8);
        let bytes = start + suspects.len() * size_of::<FaultRecord>() + size_of::<u64>();
        let memory = device.allocate(UsmKind::Device, bytes, 8)?;
        let mut graph = Self { device, raw, memory, records: memory.plus(start), suspects, trail };
        // SAFETY: the memory was just allocated.
        unsafe { device.zero(memory, &mut iter::once(0..bytes)) }?;
        graph.add(steps, settle).and_then(|()| graph.raw.finish()).map_err(|cause| {
            cause.during(Errc::Runtime, format_args!("{device} cannot make a graph"))
        })?;
        Ok(graph)
    }

    fn add(&mut self, steps: &[Operation], settle: KernelHandle) -> Called {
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
        let record_size = size_of::<FaultRecord>();
        let end = records.plus(self.suspects.len() * record_size);
        let trail = self.trail.get_mut().head;
        let settlement = Settlement { memory, records, end, record_size, trail };
        add(Call::Launch(&Grid {
            kernel: settle,
            groups: [1; 3],
            group_size: [1; 3],
            local_bytes: 0,
            block: (&raw const settlement).cast(),
            block_size: size_of::<Settlement>(),
        }))
    }

    /// Enqueues a replay, and returns a record from the pool, which is then for
    /// [`outcome`](Self::outcome). After an error nothing was enqueued.
    ///
    /// # Safety
    ///
    /// As for [`Stream::enqueue`](crate::backend::Stream::enqueue). The queue is behind every earlier
    /// replay. The record and the graph are kept until the queue's work has finished.
    pub(super) unsafe fn launch(&self, queue: RawQueue) -> Result<Address> {
        let device = self.device;
        self.trail.lock().extend(|| {
            // SAFETY: the caller's promise, and the lock keeps other launches out.
            device.with_spare_memory(|| unsafe { self.raw.launch(queue) }).map_err(|cause| {
                cause.during(Errc::Runtime, format_args!("{device} cannot replay a recording"))
            })
        })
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
