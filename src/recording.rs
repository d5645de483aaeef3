//! Commands that are prepared once and run many times.

use std::cell::RefCell;
use std::fmt;
use std::sync::Arc;

use crate::data::{DeviceCopy, Pod};
use crate::handler::{Handler, IntoResult};
use crate::launchable::{Kernel, SingleTask};
use crate::queue::Queue;
use crate::runtime::recording::{Draft, Recorded};
use crate::value::error::{Result, error};
use crate::window::Window;

/// Kernels, fills and copies that [`Queue::replay`] runs in order, as one command.
///
/// It comes from [`Queue::record`], and keeps its buffers alive. Values are captured when they are
/// recorded; a buffer's contents are read at each replay. Clones are the same recording.
///
/// [`Queue::record`] has an example.
#[derive(Clone)]
pub struct Recording(pub(crate) Arc<Recorded>);

/// Collects the steps of a [`Recording`] inside [`Queue::record`].
///
/// Each method checks its step as the queue's method of that name would, and runs nothing. After an
/// error, that step has not been added. The [algorithms](crate::algorithms) take a recorder too.
///
/// [`Queue::record`] has an example.
pub struct Recorder {
    pub(crate) queue: Queue,
    draft: RefCell<Draft>,
}

impl Recorder {
    pub(crate) fn new(queue: &Queue) -> Self {
        Self { queue: queue.clone(), draft: RefCell::default() }
    }

    pub(crate) fn finish(self) -> Recording {
        Recording(Arc::new(self.draft.into_inner().finish(self.queue.device().0, "replay", true)))
    }

    /// Spends no time on making it quicker to replay. Its command has this `name`.
    pub(crate) fn finish_for_one_use(self, name: &'static str) -> Recording {
        Recording(Arc::new(self.draft.into_inner().finish(self.queue.device().0, name, false)))
    }

    /// As [`Queue::submit`], for a step that needs a specialization constant or a kernel bundle.
    ///
    /// # Errors
    ///
    /// Also [`Errc::Invalid`](crate::Errc::Invalid) if the group depends on an event, or if its action
    /// is not a kernel, a fill, a copy or a replay.
    pub fn submit<R: IntoResult>(&self, group: impl FnOnce(&mut Handler) -> R) -> Result<()> {
        let mut handler = Handler::new(self.queue.device().0);
        group(&mut handler).into_result()?;
        self.add(handler)
    }

    fn add(&self, mut handler: Handler) -> Result<()> {
        self.queue.check(&mut handler)?;
        if !handler.after.is_empty() {
            return Err(error!(
                Invalid,
                "a recorded step cannot depend on an event; call `depends_on` in the command group \
                 that replays it"
            ));
        }
        self.draft.borrow_mut().add(handler.action)
    }

    /// As [`Queue::parallel_for`].
    pub fn parallel_for<K: Kernel>(&self, range: impl Into<K::Space>, kernel: K) -> Result<()> {
        self.submit(|h| h.parallel_for(range, kernel))
    }

    /// As [`Queue::single_task`].
    pub fn single_task(&self, kernel: impl Kernel<Space = SingleTask>) -> Result<()> {
        self.submit(|h| h.single_task(kernel))
    }

    /// As [`Queue::fill`].
    pub fn fill<T: DeviceCopy, const D: usize>(&self, to: &Window<T, D>, value: T) -> Result<()> {
        self.submit(|h| h.fill(to, value))
    }

    /// As [`Queue::memset`].
    pub fn memset<T: Pod, const D: usize>(&self, to: &Window<T, D>, byte: u8) -> Result<()> {
        self.submit(|h| h.memset(to, byte))
    }

    /// As [`Queue::copy`].
    pub fn copy<T: DeviceCopy, const D: usize, const E: usize>(
        &self,
        from: &Window<T, D>,
        to: &Window<T, E>,
    ) -> Result<()> {
        self.submit(|h| h.copy(from, to))
    }

    /// Adds all the steps of another recording.
    ///
    /// # Errors
    ///
    /// [`Errc::Invalid`](crate::Errc::Invalid) if it was recorded for another device.
    pub fn replay(&self, recording: &Recording) -> Result<()> {
        self.submit(|h| h.replay(recording))
    }
}

impl fmt::Debug for Recording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recording").field("steps", &self.0.len()).finish_non_exhaustive()
    }
}

impl fmt::Debug for Recorder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorder").finish_non_exhaustive()
    }
}
