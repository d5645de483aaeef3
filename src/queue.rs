//! Where commands are submitted (SYCL 2020, 4.6.5).

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ptr;
use std::sync::Arc;

use crate::context::Context;
use crate::data::{DeviceCopy, Pod};
use crate::device::Device;
use crate::event::Event;
use crate::handler::{Handler, IntoResult};
use crate::host_task::HostArg;
use crate::info::Descriptor;
use crate::launchable::{Kernel, SingleTask};
use crate::queue_builder::QueueBuilder;
use crate::recording::{Recorder, Recording};
use crate::runtime::submission::Submitter;
use crate::value::error::{Result, error};
use crate::value::properties::{Advice, Backend};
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
/// let queue = Queue::builder().device(&Device::select(cpu_selector)?).in_order().build()?;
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
    /// An out-of-order queue on the best device, by [`default_selector`](crate::default_selector).
    ///
    /// # Errors
    ///
    /// As for [`Device::select`], or the driver's failure.
    pub fn new() -> Result<Self> {
        Self::builder().build()
    }

    /// An out-of-order queue on `device`.
    ///
    /// # Errors
    ///
    /// The driver's failure to make a queue.
    pub fn with_device(device: &Device) -> Result<Self> {
        Self::builder().device(device).build()
    }

    /// Starts a queue with options.
    pub fn builder() -> QueueBuilder {
        QueueBuilder::default()
    }

    pub(crate) fn from_parts(device: Device, context: Context, submitter: Submitter) -> Self {
        Self(Arc::new(Inner { device, context, submitter }))
    }

    pub(crate) fn submitter(&self) -> &Submitter {
        &self.0.submitter
    }

    /// What its device is.
    pub fn backend(&self) -> Backend {
        self.0.device.backend()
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

    /// Whether its commands are timed.
    pub fn is_profiling(&self) -> bool {
        self.0.submitter.is_timed()
    }

    /// Answers a query from [`info::queue`](crate::info::queue).
    ///
    /// # Errors
    ///
    /// None: each of these queries has an answer.
    pub fn get_info<I: Descriptor<Self>>(&self) -> Result<I::Value> {
        I::query(self)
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
    pub fn submit<R: IntoResult>(&self, group: impl FnOnce(&mut Handler) -> R) -> Result<Event> {
        let mut handler = Handler::new(self.0.device.0);
        group(&mut handler).into_result()?;
        self.check(&mut handler)?;
        self.0.submitter.submit(&mut handler.action, &handler.after).map(Event)
    }

    /// Whether a command group has left `handler` with a command for this queue.
    pub(crate) fn check(&self, handler: &mut Handler) -> Result<()> {
        // An action holds one device's addresses, and `mem::swap` can bring in another's.
        if !ptr::eq(handler.device, self.0.device.0) {
            return Err(error!(
                Invalid,
                "a queue on {} was left with a handler for {}; use only the handler that `submit` lends",
                self.0.device.0,
                handler.device
            ));
        }
        if handler.bundle.as_ref().is_some_and(|bundle| *bundle.context() != self.0.context) {
            return Err(error!(
                Invalid,
                "the kernel bundle is of another context than the queue; make it in `queue.context()`"
            ));
        }
        handler.outcome.take().unwrap_or(Ok(()))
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

    /// Runs `task` on a thread of its own, in its turn among the commands. [`HostArg`] lists what
    /// `arguments` can be. A task that blocks holds up only what depends on it.
    ///
    /// ```
    /// # use sycl::prelude::*;
    /// # let queue = Queue::new()?;
    /// let (data, total) = (Buffer::from([1, 2, 3]), Buffer::from([0]));
    /// queue.parallel_for(3, kernel!([x = data.each_mut()] |_: Item| *x *= 10))?;
    /// queue.host_task((data.read(), total.read_write()), |(data, total)| total[0] = data.iter().sum())?;
    /// assert_eq!(total.to_vec()?, [60]);
    /// # sycl::Result::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Errc::Invalid`](crate::Errc::Invalid) if two arguments overlap and one writes. The task's own
    /// error or panic is reported later, as a kernel's is.
    pub fn host_task<A: HostArg, R: IntoResult>(
        &self,
        arguments: A,
        task: impl for<'task> FnOnce(A::InTask<'task>) -> R + Send + 'static,
    ) -> Result<Event> {
        self.submit(|h| h.host_task(arguments, task))
    }

    /// Sets every byte of a buffer or window to `byte`.
    ///
    /// # Errors
    ///
    /// As for [`fill`](Self::fill).
    pub fn memset<T: Pod, const D: usize>(&self, to: &Window<T, D>, byte: u8) -> Result<Event> {
        self.submit(|h| h.memset(to, byte))
    }

    /// Sets every element of a buffer or window to `value`.
    ///
    /// # Errors
    ///
    /// [`Errc::MemoryAllocation`](crate::Errc::MemoryAllocation) if the device has no room for the
    /// whole buffer, or the driver's failure.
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

    /// Checks and packs the commands that `steps` describes, to be [replayed](Self::replay). It runs
    /// none of them.
    ///
    /// ```
    /// # use sycl::prelude::*;
    /// # let queue = Queue::new()?;
    /// let (now, next) = (Buffer::from([1, 2]), Buffer::from([0, 0]));
    /// let step = queue.record(|r| {
    ///     r.parallel_for(2, kernel!([x = now.read(), y = next.each_mut()] |i: Item| *y = 2 * x[i]))?;
    ///     r.copy(&next, &now)
    /// })?;
    /// for _ in 0..3 {
    ///     queue.replay(&step)?;
    /// }
    /// assert_eq!(now.to_vec()?, [8, 16]);
    /// # sycl::Result::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// The closure's.
    pub fn record(&self, steps: impl FnOnce(&Recorder) -> Result<()>) -> Result<Recording> {
        let recorder = Recorder::new(self);
        steps(&recorder)?;
        Ok(recorder.finish())
    }

    /// Runs a recording's steps in order, as one command that uses all their elements.
    ///
    /// It fails as a whole: after a panic in one step, everything that any step writes carries the
    /// error.
    ///
    /// # Errors
    ///
    /// [`Errc::Invalid`](crate::Errc::Invalid) if it was recorded for another device.
    pub fn replay(&self, recording: &Recording) -> Result<Event> {
        self.submit(|h| h.replay(recording))
    }

    /// Brings the elements to the host as soon as they are written, so that a later guard need not.
    ///
    /// # Errors
    ///
    /// The driver's failure, if the transfer can start at once. A later one's, or that of the command
    /// that wrote the elements, is reported by whatever waits for this command.
    pub fn update_host<T: DeviceCopy, const D: usize>(
        &self,
        window: &Window<T, D>,
    ) -> Result<Event> {
        self.submit(|h| h.update_host(window))
    }

    /// Brings the elements of a buffer or a shared allocation to the device, so that a later launch
    /// need not.
    ///
    /// # Errors
    ///
    /// [`Errc::MemoryAllocation`](crate::Errc::MemoryAllocation) if the device has no room for the
    /// whole buffer; otherwise as for [`update_host`](Self::update_host).
    pub fn prefetch<T: DeviceCopy, const D: usize>(&self, window: &Window<T, D>) -> Result<Event> {
        self.submit(|h| h.prefetch(window))
    }

    /// Tells the driver how part of a shared allocation will be used. Other memory takes no advice.
    ///
    /// # Errors
    ///
    /// For a shared allocation, as for [`update_host`](Self::update_host). Other memory is no error,
    /// and advice that the driver refuses is only logged.
    pub fn mem_advise<T: DeviceCopy, const D: usize>(
        &self,
        window: &Window<T, D>,
        advice: Advice,
    ) -> Result<Event> {
        self.submit(|h| h.mem_advise(window, advice))
    }

    /// Whether every command submitted so far is complete. It does not block.
    pub fn is_empty(&self) -> bool {
        self.0.submitter.is_empty()
    }

    /// Completes the commands that the device has finished, which shows what they printed. It does not
    /// block. Commands make progress without it.
    pub fn flush(&self) {
        self.0.submitter.poll();
    }

    /// Waits for every command submitted so far.
    ///
    /// # Errors
    ///
    /// The first failure that nobody has seen yet, with any more in
    /// [`Error::others`](crate::Error::others). [`Errc::Invalid`](crate::Errc::Invalid) if the wait
    /// could end only after this thread dropped a host guard of its own, or left its host task.
    pub fn wait(&self) -> Result<()> {
        self.0.submitter.wait()?;
        self.0.submitter.reporter().collect()
    }

    /// As [`wait`](Self::wait), but if the queue has an
    /// [`async_handler`](QueueBuilder::async_handler), the commands' failures go to that.
    pub fn wait_and_throw(&self) -> Result<()> {
        self.0.submitter.wait()?;
        self.0.submitter.reporter().throw()
    }

    /// As [`wait_and_throw`](Self::wait_and_throw) for the commands that have finished. It does not
    /// block.
    pub fn throw_asynchronous(&self) -> Result<()> {
        self.0.submitter.poll();
        self.0.submitter.reporter().throw()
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
