//! `sycl_khr_free_function_commands`. Its memory commands are the queue's own.

use crate::event::Event;
use crate::launchable::{Kernel, SingleTask};
use crate::queue::Queue;
use crate::value::error::Result;
use crate::value::range::{NdRange, Range, Region};

/// As [`Queue::parallel_for`] over a plain range, without an event.
pub fn launch<const D: usize>(
    queue: &Queue,
    range: impl Into<Region<D>>,
    kernel: impl Kernel<Space = Region<D>>,
) -> Result<()> {
    queue.parallel_for(range, kernel).map(drop)
}

/// As [`Queue::parallel_for`] over `global` work-items in groups of `local`, without an event.
pub fn launch_grouped<const D: usize>(
    queue: &Queue,
    global: impl Into<Range<D>>,
    local: impl Into<Range<D>>,
    kernel: impl Kernel<Space = NdRange<D>>,
) -> Result<()> {
    queue.parallel_for(NdRange::new(global, local), kernel).map(drop)
}

/// As [`Queue::single_task`], without an event.
pub fn launch_task(queue: &Queue, kernel: impl Kernel<Space = SingleTask>) -> Result<()> {
    queue.single_task(kernel).map(drop)
}

/// Makes every later command of `queue` wait for all that it has been given so far. It does not block.
///
/// # Errors
///
/// [`Errc::Runtime`](crate::Errc::Runtime) if the runtime cannot start its worker thread, or the driver's
/// failure. A failure of the commands that it waits for is not returned, and stops no later one.
pub fn command_barrier(queue: &Queue) -> Result<()> {
    queue.submitter().submit_barrier(None)
}

/// Makes every later command of `queue` wait for `events`. It does not block.
///
/// # Errors
///
/// As for [`command_barrier`].
pub fn event_barrier(queue: &Queue, events: &[Event]) -> Result<()> {
    queue.submitter().submit_barrier(Some(events.iter().map(|event| event.0.clone()).collect()))
}
