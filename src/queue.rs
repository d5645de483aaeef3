//! Where commands are submitted (SYCL 2020, 4.6.5).

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ptr;
use std::sync::Arc;

use crate::context::Context;
use crate::data::DeviceCopy;
use crate::device::Device;
use crate::event::Event;
use crate::handler::{GroupResult, Handler};
use crate::launchable::{Kernel, SingleTask};
use crate::runtime::action::Action;
use crate::runtime::submission::Submitter;
use crate::selector::default_selector;
use crate::value::error::{Result, error};
use crate::window::Window;

/// Runs commands on one device.
///
/// Submission returns at once. Commands are ordered by the buffers they use, across all queues, and
/// by [`Handler::depends_on`]; an [in-order](QueueBuilder::in_order) queue also keeps the order of
/// submission. Clones are the same queue, and dropping the last neither waits nor cancels.
///
/// ```
/// use sycl::prelude::*;
///
/// let queue = Queue::builder().device(Device::select(cpu_selector)?).in_order().build()?;
/// let answer = Buffer::from([0]);
/// queue.single_task(kernel!([answer = answer.each_mut()] || *answer = 42))?;
/// assert_eq!(answer.host_read()?[0], 42);
/// # sycl::Result::Ok(())
/// ```
#[derive(Clone)]
pub struct Queue(Arc<Inner>);

struct Inner {
    device: Device,
    context: Context,
    submitter: Submitter,
}

impl Queue {
    /// An out-of-order queue on the best device, by [`default_selector`].
    ///
    /// # Errors
    ///
    /// As for [`Device::select`], or the driver's failure.
    pub fn new() -> Result<Self> {
        Self::builder().build()
    }

    /// An out-of-order queue on `device`.
    pub fn with_device(device: &Device) -> Result<Self> {
        Self::builder().device(device.clone()).build()
    }

    /// Starts a queue with options.
    pub fn builder() -> QueueBuilder {
        QueueBuilder::default()
    }

    /// The device that runs the commands.
    pub fn device(&self) -> &Device {
        &self.0.device
    }

    /// The context that the queue belongs to.
    pub fn context(&self) -> &Context {
        &self.0.context
    }

    /// Whether each command waits for the one before it.
    pub fn is_in_order(&self) -> bool {
        self.0.submitter.is_in_order()
    }

    /// Runs `group` now, on this thread, and submits the command that it describes.
    ///
    /// ```
    /// # use sycl::prelude::*;
    /// # let queue = Queue::new()?;
    /// # let (a, b) = (Buffer::from([0]), Buffer::from([0]));
    /// let first = queue.fill(&a, 1)?;
    /// let second = queue.submit(|h| {
    ///     h.depends_on(&first);
    ///     h.fill(&b, 2);
    /// })?;
    /// second.wait()?;
    /// assert!(first.is_complete());
    /// # sycl::Result::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// The closure's or the action's; nothing has then been submitted.
    pub fn submit<R: GroupResult>(&self, group: impl FnOnce(&mut Handler) -> R) -> Result<Event> {
        let mut handler = Handler::new(self.0.device.0);
        group(&mut handler).into_result()?;
        // An action holds one device's addresses, and `mem::swap` can bring in another's.
        if !ptr::eq(handler.device, self.0.device.0) {
            return Err(error!(
                Invalid,
                "a queue on {} was left with a handler for {}; use only the handler that `submit` lends",
                self.0.device.0,
                handler.device
            ));
        }
        let action = handler.action.get_or_insert_with(|| Ok(Action::nothing()));
        let action = action.as_mut().map_err(|error| error.clone())?;
        self.0.submitter.submit(action, &handler.after).map(Event)
    }

    /// Runs `kernel` once for each id in `range`.
    ///
    /// A kernel that takes an [`Item`](crate::Item) runs over anything that converts to a
    /// [`Region`](crate::Region); one that takes an [`NdItem`](crate::NdItem), over an
    /// [`NdRange`](crate::NdRange).
    ///
    /// # Errors
    ///
    /// | Code | When |
    /// |---|---|
    /// | `KernelNotSupported` | the device cannot meet the required size, or has no image of the kernel |
    /// | `NdRange` | the groups do not divide the range, exceed a limit, or differ from the required size |
    /// | `KernelArgument` | a plain-range launch is given local memory, or the arguments are too large |
    /// | `Invalid` | two arguments overlap and one writes, or a buffer is too small for the range |
    /// | `MemoryAllocation` | the device has too little global or local memory |
    ///
    /// A panic in the kernel is reported later, by whatever waits for the launch or its output.
    pub fn parallel_for<K: Kernel>(&self, range: impl Into<K::Space>, kernel: K) -> Result<Event> {
        self.submit(|h| h.parallel_for(range, kernel))
    }

    /// Runs `kernel`, written `kernel!([..] || ..)`, once.
    ///
    /// # Errors
    ///
    /// As for [`parallel_for`](Self::parallel_for).
    pub fn single_task(&self, kernel: impl Kernel<Space = SingleTask>) -> Result<Event> {
        self.submit(|h| h.single_task(kernel))
    }

    /// Sets every element of a buffer or window to `value`.
    pub fn fill<T: DeviceCopy, const D: usize>(
        &self,
        to: &Window<T, D>,
        value: T,
    ) -> Result<Event> {
        self.submit(|h| h.fill(to, value))
    }

    /// Copies every element of `from` to the start of `to`. The shapes may differ: elements pair in
    /// linear order.
    ///
    /// # Errors
    ///
    /// [`Errc::Invalid`](crate::Errc::Invalid) if `to` is smaller, or the two overlap.
    pub fn copy<T: DeviceCopy, const D: usize, const E: usize>(
        &self,
        from: &Window<T, D>,
        to: &Window<T, E>,
    ) -> Result<Event> {
        self.submit(|h| h.copy(from, to))
    }

    /// Waits for every command submitted so far.
    ///
    /// # Errors
    ///
    /// The first failure that nobody has seen yet, with any more in
    /// [`Error::others`](crate::Error::others). [`Errc::Invalid`](crate::Errc::Invalid) if the wait
    /// could end only after this thread dropped a host guard of its own.
    pub fn wait(&self) -> Result<()> {
        self.0.submitter.wait()
    }
}

impl PartialEq for Queue {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Queue {}

impl Hash for Queue {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl fmt::Debug for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Queue")
            .field("device", self.device())
            .field("in_order", &self.is_in_order())
            .finish()
    }
}

/// The options of a [`Queue`].
#[derive(Clone, Debug, Default)]
#[must_use = "call `build` to make the queue"]
pub struct QueueBuilder {
    device: Option<Device>,
    context: Option<Context>,
    in_order: bool,
}

impl QueueBuilder {
    /// The device. By default it is the best one, in the context if one is given.
    pub fn device(self, device: Device) -> Self {
        Self { device: Some(device), ..self }
    }

    /// The context. By default it is that of the device's platform.
    pub fn context(self, context: Context) -> Self {
        Self { context: Some(context), ..self }
    }

    /// Makes each command wait for the one before it.
    pub fn in_order(self) -> Self {
        Self { in_order: true, ..self }
    }

    /// Makes the queue.
    ///
    /// # Errors
    ///
    /// [`Errc::Invalid`](crate::Errc::Invalid) if the device is not in the context; otherwise as for
    /// [`Queue::new`].
    pub fn build(self) -> Result<Queue> {
        let is_allowed = |device: &Device| {
            self.context.as_ref().is_none_or(|context| context.devices().contains(device))
        };
        let device = match self.device {
            Some(device) => device,
            None => Device::select(|d| if is_allowed(d) { default_selector(d) } else { -1 })?,
        };
        if !is_allowed(&device) {
            return Err(error!(
                Invalid,
                "{} is not in the queue's context; choose one of `context.devices()`", device.0
            ));
        }
        let context = self.context.unwrap_or_else(|| device.platform().default_context());
        let submitter = Submitter::new(device.0, self.in_order)?;
        Ok(Queue(Arc::new(Inner { device, context, submitter })))
    }
}
