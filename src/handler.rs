//! Command groups (SYCL 2020, 4.9.3 and 4.9.4).

use std::fmt;

use crate::argument::Sealed;
use crate::data::DeviceCopy;
use crate::event::Event;
use crate::launchable::{Kernel, SingleTask, Space};
use crate::runtime::action::Action;
use crate::runtime::command::Commands;
use crate::runtime::discovery::DeviceRecord;
use crate::value::error::{Result, error};
use crate::window::Window;

/// Collects one command inside [`Queue::submit`](crate::Queue::submit): at most one action, and the
/// events that it waits for. Errors are returned by `submit`.
pub struct Handler {
    pub(crate) device: &'static DeviceRecord,
    pub(crate) after: Commands,
    pub(crate) action: Option<Result<Action>>,
}

impl Handler {
    pub(crate) fn new(device: &'static DeviceRecord) -> Self {
        Self { device, after: Commands::new(), action: None }
    }

    /// Makes the command wait for `event`, from any queue. It runs even if that command fails.
    pub fn depends_on(&mut self, event: &Event) {
        self.after.push(event.0.clone());
    }

    /// As [`Queue::parallel_for`](crate::Queue::parallel_for).
    pub fn parallel_for<K: Kernel>(&mut self, range: impl Into<K::Space>, kernel: K) {
        let shape = range.into().shape();
        self.set(Action::launch(self.device, &kernel.descriptor(), &shape, &|binder| {
            kernel.pack(binder)
        }));
    }

    /// As [`Queue::single_task`](crate::Queue::single_task).
    pub fn single_task(&mut self, kernel: impl Kernel<Space = SingleTask>) {
        self.parallel_for(SingleTask, kernel);
    }

    /// As [`Queue::fill`](crate::Queue::fill).
    pub fn fill<T: DeviceCopy, const D: usize>(&mut self, to: &Window<T, D>, value: T) {
        self.set(Action::fill(self.device, &to.area, crate::backend::Pattern::new(value)));
    }

    /// As [`Queue::copy`](crate::Queue::copy).
    pub fn copy<T: DeviceCopy, const D: usize, const E: usize>(
        &mut self,
        from: &Window<T, D>,
        to: &Window<T, E>,
    ) {
        self.set(Action::copy(self.device, &from.area, &to.area));
    }

    #[inline]
    fn set(&mut self, action: Result<Action>) {
        match self.action {
            None => self.action = Some(action),
            Some(Err(_)) => {}
            Some(Ok(_)) => {
                self.action = Some(Err(error!(
                    Invalid,
                    "a command group has at most one action, and this has two; submit each on its own"
                )));
            }
        }
    }
}

impl fmt::Debug for Handler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Handler").finish_non_exhaustive()
    }
}

/// What a command group's closure may return: `()` or `Result<()>`.
pub trait GroupResult: Sealed {
    #[doc(hidden)]
    fn into_result(self) -> Result<()>;
}

impl GroupResult for () {
    fn into_result(self) -> Result<()> {
        Ok(())
    }
}

impl Sealed for Result<()> {}

impl GroupResult for Result<()> {
    fn into_result(self) -> Result<()> {
        self
    }
}
