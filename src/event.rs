//! The handle to a submitted command (SYCL 2020, 4.6.6).

use std::fmt;
use std::hash::{Hash, Hasher};
use std::pin::Pin;
use std::sync::{Arc, Weak};
use std::task::{self, Poll, ready};

use crate::info::Descriptor;
use crate::runtime::command::Command;
use crate::runtime::completion::Completion;
use crate::value::clock::Times;
use crate::value::error::{Error, Result, error};

/// One submitted command. Dropping it neither waits nor cancels. The default event is complete.
///
/// `event.await` is [`wait`](Self::wait) without blocking, on any executor.
///
/// ```
/// # use sycl::prelude::*;
/// # let queue = Queue::new()?;
/// let data = Buffer::from([0; 4]);
/// let filled = queue.fill(&data, 7)?;
/// filled.wait()?;
/// assert_eq!(filled.status(), sycl::EventStatus::Complete);
/// # sycl::Result::Ok(())
/// ```
#[derive(Clone)]
pub struct Event(pub(crate) Arc<Command>);

/// How far a command has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum EventStatus {
    /// It is waiting for its turn.
    Submitted,
    /// It has started.
    Running,
    /// It has finished, with or without success.
    Complete,
}

impl Event {
    /// Waits for the command, and returns its result.
    ///
    /// # Errors
    ///
    /// The command's failure, or that of a command whose output it read.
    /// [`Errc::Invalid`](crate::Errc::Invalid) if the wait could end only after this thread dropped
    /// a host guard of its own, or left the host task that it is running.
    pub fn wait(&self) -> Result<()> {
        self.0.wait()?;
        self.0.result()
    }

    /// Waits for all of `events`, even if some fail.
    ///
    /// # Errors
    ///
    /// The first one's as for [`wait`](Self::wait), with any more in
    /// [`Error::others`].
    pub fn wait_all<'a>(events: impl IntoIterator<Item = &'a Self>) -> Result<()> {
        Error::first_of(events.into_iter().filter_map(|event| event.wait().err()))
    }

    /// Waits for the command. Its queue, and those of the events that it was told to depend on, then
    /// give their failures to their [handlers](crate::QueueBuilder::async_handler).
    ///
    /// # Errors
    ///
    /// As for [`wait`](Self::wait), except for a failure that a handler has taken care of.
    pub fn wait_and_throw(&self) -> Result<()> {
        self.0.wait()?;
        let reporters = self.0.origin.get().into_iter().flat_map(|origin| &origin.reporters);
        reporters.filter_map(Weak::upgrade).try_for_each(|reporter| reporter.throw())?;
        self.0.unhandled_result()
    }

    /// Whether the command has finished, with or without success. It does not block.
    pub fn is_complete(&self) -> bool {
        self.0.poll()
    }

    /// How far the command has come. It does not block.
    pub fn status(&self) -> EventStatus {
        match self.0.has_started() {
            _ if self.is_complete() => EventStatus::Complete,
            true => EventStatus::Running,
            false => EventStatus::Submitted,
        }
    }

    /// What the command directly waits for, less whatever is known to be complete. Transfers and host
    /// guards have events here too.
    pub fn wait_list(&self) -> Vec<Self> {
        self.0.wait_list().into_iter().map(Self).collect()
    }

    /// Answers a query from [`info::event`](crate::info::event).
    ///
    /// # Errors
    ///
    /// None: each of these queries has an answer.
    pub fn get_info<I: Descriptor<Self>>(&self) -> Result<I::Value> {
        I::query(self)
    }

    /// Answers a query from [`info::event_profiling`](crate::info::event_profiling), waiting for the
    /// command if that takes it.
    ///
    /// ```
    /// # use sycl::prelude::*;
    /// use info::event_profiling::{CommandEnd, CommandStart};
    ///
    /// let queue = Queue::builder().enable_profiling().build()?;
    /// let event = queue.fill(&Buffer::from(vec![0; 1000]), 1)?;
    /// let (start, end) = (event.get_profiling_info::<CommandStart>()?, event.get_profiling_info::<CommandEnd>()?);
    /// println!("{} ns", end - start);
    /// # sycl::Result::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Errc::Invalid`](crate::Errc::Invalid) if its queue is not profiling, and
    /// [`Errc::Profiling`](crate::Errc::Profiling) if the driver failed to take the times.
    pub fn get_profiling_info<I: Descriptor<Profile>>(&self) -> Result<I::Value> {
        let submitted = self.0.origin.get().and_then(|origin| origin.submitted).ok_or_else(|| {
            error!(
                Invalid,
                "this event has no times; submit the command to a queue built with `enable_profiling`"
            )
        })?;
        I::query(&Profile { event: self.clone(), submitted })
    }
}

/// What the profiling queries are about.
#[derive(Debug)]
pub struct Profile {
    event: Event,
    pub(crate) submitted: u64,
}

impl Profile {
    pub(crate) fn times(&self) -> Result<Times> {
        self.event.0.wait()?;
        self.event.0.times.get().copied().ok_or_else(|| {
            error!(Profiling, "the driver did not time this command; `wait` says whether it failed")
        })
    }
}

/// What awaiting an [`Event`] polls. Dropping it does not cancel the command.
#[must_use = "a future does nothing unless it is awaited"]
pub struct EventFuture(Completion);

impl IntoFuture for Event {
    type Output = Result<()>;
    type IntoFuture = EventFuture;

    fn into_future(self) -> EventFuture {
        EventFuture(Completion::of(self.0))
    }
}

impl Future for EventFuture {
    type Output = Result<()>;

    fn poll(mut self: Pin<&mut Self>, context: &mut task::Context<'_>) -> Poll<Result<()>> {
        ready!(Pin::new(&mut self.0).poll(context))?;
        Poll::Ready(self.0.command.result())
    }
}

impl fmt::Debug for EventFuture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("EventFuture").field(&Event(self.0.command.clone())).finish()
    }
}

impl Default for Event {
    fn default() -> Self {
        Self(Command::completed())
    }
}

impl PartialEq for Event {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Event {}

impl Hash for Event {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Asking the device could wait for a thread that is printing a kernel's text, while the caller
        // holds the output.
        f.debug_struct("Event").field("is_seen_complete", &self.0.is_complete()).finish()
    }
}
