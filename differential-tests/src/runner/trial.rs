//! One launch of one kernel.

use std::ops::Range;

use sycl::{Buffer, Event, Queue};

use super::inputs::Row;
use super::{ITEMS, Output};
use crate::observe::{Observe, observe};

/// What every generated kernel is launched with.
#[derive(Debug)]
pub struct Arguments {
    /// A row for each work-item.
    pub rows: Buffer<Row>,
    /// Bits that decide uniform branches and loops.
    pub uniform: u32,
    /// The start and the end of the ids that may panic.
    pub armed: [usize; 2],
    /// An element for each work-item.
    pub outputs: Buffer<Output>,
}

impl Arguments {
    /// Mixes what a kernel has left elsewhere into the outputs.
    ///
    /// # Errors
    ///
    /// If the outputs cannot be reached.
    pub fn observe(&self, results: &[impl Observe]) -> sycl::Result<()> {
        let mut outputs = self.outputs.host_write()?;
        for (at, &result) in results.iter().enumerate() {
            observe(&mut outputs[at % ITEMS][0], result);
        }
        Ok(())
    }
}

/// Submits one kernel.
pub type Launch = fn(&Queue, &Arguments) -> sycl::Result<Event>;

/// The outputs; or else the work-item that panicked, and all that is known of its panic.
pub type Outcome = Result<Vec<Output>, (Vec<usize>, String)>;

/// The values of [`Arguments`].
#[derive(Clone, Debug, Default)]
pub struct Trial {
    pub(super) rows: Vec<Row>,
    pub(super) uniform: u32,
    pub(super) armed: Range<usize>,
}

impl Trial {
    pub(super) fn arguments(&self) -> Arguments {
        Arguments {
            rows: Buffer::from(self.rows.clone()),
            uniform: self.uniform,
            armed: [self.armed.start, self.armed.end],
            outputs: Buffer::from(vec![Output::default(); ITEMS]),
        }
    }

    /// Launches the kernel and waits.
    ///
    /// # Errors
    ///
    /// If it fails other than by a panic.
    pub fn run(&self, launch: Launch, queue: &Queue) -> Result<Outcome, String> {
        let arguments = self.arguments();
        let outputs = launch(queue, &arguments)
            .and_then(|event| event.wait())
            .and_then(|()| Ok(arguments.outputs.host_read()?.to_vec()));
        outputs.map(Ok).or_else(|error| match error.kernel_panic() {
            Some(panic) => Ok(Err((panic.work_item.clone(), format!("{panic:?}")))),
            None => Err(format!("a launch on {:?} failed: {error}", queue.device())),
        })
    }
}
