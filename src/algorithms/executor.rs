//! Where an algorithm's command goes.

use crate::handler::Handler;
use crate::recording::Recorder;
use crate::value::closed::Closed;
use crate::{Event, Queue, Result};

/// What an algorithm is given to: a [`Queue`], which runs it, or a [`Recorder`], which records it.
pub trait Executor: Closed {
    /// An [`Event`] from a queue, and `()` from a recorder.
    type Output;

    #[doc(hidden)]
    fn queue(&self) -> &Queue;

    #[doc(hidden)]
    fn command(&self, group: impl FnOnce(&mut Handler)) -> Result<Self::Output>;
}

impl Closed for Queue {}

impl Executor for Queue {
    type Output = Event;

    fn queue(&self) -> &Queue {
        self
    }

    fn command(&self, group: impl FnOnce(&mut Handler)) -> Result<Event> {
        self.submit(group)
    }
}

impl Closed for Recorder {}

impl Executor for Recorder {
    type Output = ();

    fn queue(&self) -> &Queue {
        &self.queue
    }

    fn command(&self, group: impl FnOnce(&mut Handler)) -> Result<()> {
        self.submit(group)
    }
}

/// Makes one command of several steps, so that no other thread's comes between them, and so that none
/// runs if any is refused.
pub(super) fn in_steps<E: Executor>(
    executor: &E,
    name: &'static str,
    steps: impl FnOnce(&Recorder) -> Result<()>,
) -> Result<E::Output> {
    let recorder = Recorder::new(executor.queue());
    steps(&recorder)?;
    let recording = recorder.finish_for_one_use(name);
    executor.command(|h| h.replay(&recording))
}
