//! A queue's properties (SYCL 2020, 4.6.5.5).

use std::fmt;
use std::sync::Arc;

use crate::context::Context;
use crate::device::Device;
use crate::queue::Queue;
use crate::runtime::discovery;
use crate::runtime::reporter::AsyncHandler;
use crate::runtime::submission::Submitter;
use crate::selector::default_selector;
use crate::value::error::{Error, Result, error};
use crate::value::properties::Aspect;

/// The options of a [`Queue`].
///
/// ```
/// # use sycl::prelude::*;
/// let cpu = Device::select(cpu_selector)?;
/// let queue = Queue::builder().device(&cpu).in_order().enable_profiling().build()?;
/// assert!(queue.is_in_order() && queue.is_profiling());
/// # sycl::Result::Ok(())
/// ```
#[derive(Clone, Default)]
#[must_use = "call `build` to make the queue"]
pub struct QueueBuilder {
    device: Option<Device>,
    context: Option<Context>,
    in_order: bool,
    is_profiling: bool,
    handler: Option<AsyncHandler>,
}

impl QueueBuilder {
    /// The device. By default it is the best one, in the context if one is given.
    pub fn device(self, device: &Device) -> Self {
        Self { device: Some(device.clone()), ..self }
    }

    /// The context. By default it is that of the device's platform.
    pub fn context(self, context: &Context) -> Self {
        Self { context: Some(context.clone()), ..self }
    }

    /// Makes each command wait for the one before it.
    pub fn in_order(self) -> Self {
        Self { in_order: true, ..self }
    }

    /// Has each command timed, for [`Event::get_profiling_info`](crate::Event::get_profiling_info) and
    /// for traces. On a GPU that costs two more launches, or markers, a command.
    pub fn enable_profiling(self) -> Self {
        Self { is_profiling: true, ..self }
    }

    /// Gives `handler` the failures that nobody has seen, at [`Queue::wait_and_throw`],
    /// [`Queue::throw_asynchronous`], [`Event::wait_and_throw`](crate::Event::wait_and_throw), and
    /// when the queue is dropped. It runs on the thread that does so, and never with an empty list.
    pub fn async_handler(self, handler: impl Fn(Vec<Error>) + Send + Sync + 'static) -> Self {
        Self { handler: Some(Arc::new(handler)), ..self }
    }

    /// Makes the queue.
    ///
    /// # Errors
    ///
    /// [`Errc::Invalid`](crate::Errc::Invalid) if the device is not in the context, and
    /// [`Errc::FeatureNotSupported`](crate::Errc::FeatureNotSupported) if it cannot profile; otherwise
    /// as for [`Queue::new`].
    pub fn build(self) -> Result<Queue> {
        let best_in = |context: &Context| {
            context.devices().iter().min_by_key(|device| -default_selector(device)).cloned()
        };
        let device = match self.device.or_else(|| self.context.as_ref().and_then(best_in)) {
            Some(device) => device,
            None => match discovery::evident_default()? {
                Some(device) => Device(device),
                None => Device::select(default_selector)?,
            },
        };
        let context = self.context.unwrap_or_else(|| device.platform().default_context());
        context.check_covers(&device, "queue")?;
        if self.is_profiling && !device.has(Aspect::QueueProfiling) {
            return Err(error!(
                FeatureNotSupported,
                "{} lacks the aspect `queue_profiling`; leave out `enable_profiling`", device.0
            ));
        }
        let handler = self.handler.or_else(|| context.handler.clone());
        let submitter = Submitter::new(device.0, self.in_order, self.is_profiling, handler)?;
        Ok(Queue::from_parts(device, context, submitter))
    }
}

impl fmt::Debug for QueueBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("QueueBuilder")
            .field("device", &self.device)
            .field("context", &self.context)
            .field("in_order", &self.in_order)
            .field("is_profiling", &self.is_profiling)
            .finish_non_exhaustive()
    }
}
