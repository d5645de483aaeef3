//! Puts a recording's steps on a stream: as its graph if it has one, and otherwise one by one.

use std::sync::Arc;

use super::device::Gpu;
use super::enqueue::Progress;
use super::graph::Graph;
use super::stream::{GpuStream, State};
use crate::backend::{Address, Sequence};
use crate::value::error::Result;

/// A graph's launch in flight.
pub(super) struct Replay {
    /// Keeps the graph alive.
    sequence: Arc<Sequence>,
    record: Address,
}

fn graph_of(sequence: &Sequence) -> Option<&Graph> {
    sequence.prepared.as_ref()?.downcast_ref()
}

impl GpuStream {
    /// # Safety
    ///
    /// As for [`Stream::enqueue`](crate::backend::Stream::enqueue).
    pub(super) unsafe fn replay(
        &self,
        state: &mut State,
        sequence: &Arc<Sequence>,
        progress: &mut Progress,
    ) -> Result<()> {
        let Some(graph) = graph_of(sequence) else {
            return sequence.steps.iter().try_for_each(|step| {
                let mut own = Progress(0);
                // SAFETY: the caller's promise.
                let outcome = unsafe { self.put(state, &mut step.clone(), &mut own) };
                progress.0 += own.0;
                outcome
            });
        };
        // SAFETY: the caller's promise, and `Driver::prepare`'s. Both are kept below.
        let record = unsafe { graph.launch(self.queue) }?;
        state.replays.push_back((state.issued + 1, Replay { sequence: sequence.clone(), record }));
        progress.0 += 1;
        Ok(())
    }
}

impl Replay {
    /// Its outcome. The record goes back to the pool.
    ///
    /// # Safety
    ///
    /// It has finished.
    pub(super) unsafe fn finish(self, device: &Gpu) -> Result<()> {
        // SAFETY: it is initialised host memory that nothing is writing, and any bits are a record.
        let record = unsafe { &*self.record.0.cast() };
        let outcome = graph_of(&self.sequence).map_or(Ok(()), |graph| graph.outcome(record));
        device.records.give_back(self.record, device);
        outcome
    }
}
