//! The state of one command, from submission to completion.

use std::sync::atomic::{self, Ordering};
use std::sync::{Arc, Weak};
use std::{mem, ptr};

use smallvec::SmallVec;

use super::job::Job;
use super::lane::Lane;
use super::reporter::Reporter;
use super::sync::thread::ThreadId;
use super::sync::{AtomicBool, AtomicU8, AtomicU64, Condvar, Mutex, OnceLock};
use super::{deadlock, worker};
use crate::backend::Ticket;
use crate::value::clock::Times;
use crate::value::error::{Error, Result};
use crate::value::unwinding::without_unwinding;

pub(crate) type Commands = SmallVec<[Arc<Command>; 4]>;

/// An error, shared by the command that had it and all that were computed from its output.
pub(super) struct Failure {
    error: Error,
    /// The furthest [`Delivery`] that it has had.
    delivery: AtomicU8,
}

#[derive(Clone, Copy)]
pub(super) enum Delivery {
    None,
    Returned,
    Handled,
}

impl Failure {
    pub(super) fn new(error: Error) -> Arc<Self> {
        Arc::new(Self { error, delivery: AtomicU8::new(Delivery::None as u8) })
    }

    pub(super) fn is_seen(&self) -> bool {
        self.delivery.load(Ordering::Relaxed) != Delivery::None as u8
    }

    /// The error, for handing to the user.
    pub(super) fn report(&self) -> Error {
        self.delivery.fetch_max(Delivery::Returned as u8, Ordering::Relaxed);
        self.error.clone()
    }

    /// As `report`, for only one of those who ask.
    pub(super) fn report_if_unseen(&self, how: Delivery) -> Option<Error> {
        let (from, order) = (Delivery::None as u8, Ordering::Relaxed);
        let is_first = self.delivery.compare_exchange(from, how as u8, order, order).is_ok();
        is_first.then(|| self.error.clone())
    }

    /// As `report`, unless a handler has had it.
    fn report_if_unhandled(&self) -> Option<Error> {
        let before = self.delivery.fetch_max(Delivery::Returned as u8, Ordering::Relaxed);
        (before != Delivery::Handled as u8).then(|| self.error.clone())
    }
}

impl Drop for Failure {
    fn drop(&mut self) {
        if !self.is_seen() {
            // This may come between a command's start and the note of what it uses.
            without_unwinding(|| {
                tracing::error!(error = %self.error, "a command failed, and nothing waited for it");
            });
        }
    }
}

/// The user's code that a pending command ends with.
#[derive(Clone, Copy)]
pub(super) enum Holder {
    Guard(ThreadId),
    /// It has a thread once it is running.
    Task(Option<ThreadId>),
}

impl Holder {
    pub(super) fn thread(self) -> Option<ThreadId> {
        match self {
            Self::Guard(thread) => Some(thread),
            Self::Task(thread) => thread,
        }
    }
}

/// What only some queues' commands have.
pub(crate) struct Origin {
    /// When it was submitted, if its queue is profiling.
    pub(crate) submitted: Option<u64>,
    /// Those with a handler, among its queue's and those of the events that it was told to wait for.
    pub(crate) reporters: Vec<Weak<Reporter>>,
}

#[derive(Clone)]
pub(super) enum Phase {
    /// Not on a device's stream.
    Pending {
        after: Arc<[Arc<Command>]>,
        holder: Option<Holder>,
    },
    /// On a device's stream, where it will finish without the host's help.
    Issued(Arc<Lane>, Ticket),
    Complete,
}

/// A launch, copy, fill, transfer, host task or host guard.
///
/// It completes only after everything it depends on has, so waiting for the last writer of an element
/// covers all that came before.
pub(crate) struct Command {
    is_complete: AtomicBool,
    /// The lane that it was issued on. A lane lives while it has a command in flight.
    lane: OnceLock<Weak<Lane>>,
    /// Its ticket there, once there is a lane.
    ticket: AtomicU64,
    /// `None` once it is issued or complete.
    pending: Mutex<Option<Pending>>,
    progressed: Condvar,
    /// Set as soon as it is known, which may be before completion.
    failure: OnceLock<Arc<Failure>>,
    pub(crate) origin: OnceLock<Box<Origin>>,
    pub(crate) times: OnceLock<Times>,
}

/// Each command is itself alone.
impl PartialEq for Command {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

struct Pending {
    after: Arc<[Arc<Command>]>,
    holder: Option<Holder>,
    /// Jobs to try again at the next change of phase.
    blocked: Vec<Job>,
}

impl Command {
    pub(super) fn new(phase: Phase) -> Arc<Self> {
        let mut command = Self {
            is_complete: AtomicBool::new(false),
            lane: OnceLock::new(),
            ticket: AtomicU64::new(0),
            pending: Mutex::new(None),
            progressed: Condvar::new(),
            failure: OnceLock::new(),
            origin: OnceLock::new(),
            times: OnceLock::new(),
        };
        *command.pending.get_mut() = command.enter(phase);
        Arc::new(command)
    }

    pub(crate) fn completed() -> Arc<Self> {
        Self::new(Phase::Complete)
    }

    /// Makes a retired command a new one in flight on the same lane, if nothing sets it apart from
    /// a new one. The caller has the only reference to it.
    #[inline]
    pub(super) fn reissue(&self, ticket: Ticket) -> bool {
        // Whatever its last holders did with it comes first.
        atomic::fence(Ordering::Acquire);
        self.ticket.store(ticket, Ordering::Relaxed);
        self.is_complete.store(false, Ordering::Relaxed);
        self.failure.get().is_none() && self.origin.get().is_none() && self.times.get().is_none()
    }

    pub(super) fn phase(&self) -> Phase {
        if self.is_complete() {
            return Phase::Complete;
        }
        if let Some(lane) = self.lane.get() {
            let Some(lane) = lane.upgrade() else {
                // The lane retired it before it went.
                atomic::fence(Ordering::Acquire);
                return Phase::Complete;
            };
            return Phase::Issued(lane, self.ticket.load(Ordering::Relaxed));
        }
        let pending = self.pending.lock().as_ref().map(|it| (it.after.clone(), it.holder));
        pending.map_or_else(|| self.phase(), |(after, holder)| Phase::Pending { after, holder })
    }

    #[inline]
    pub(crate) fn is_complete(&self) -> bool {
        self.is_complete.load(Ordering::Acquire)
    }

    /// Its ticket, if it is in flight on `lane`. That is the common case of a dependency, and cheap.
    #[inline]
    pub(super) fn ticket_on(&self, lane: &Lane) -> Option<Ticket> {
        (ptr::eq(self.lane.get()?.as_ptr(), lane) && !self.is_complete())
            .then(|| self.ticket.load(Ordering::Relaxed))
    }

    /// Whether nothing need ever wait for it or learn of it again.
    #[inline]
    pub(super) fn has_succeeded(&self) -> bool {
        self.is_complete() && self.failure().is_none()
    }

    #[inline]
    pub(super) fn failure(&self) -> Option<&Arc<Failure>> {
        self.failure.get()
    }

    /// Records why the command fails. The first cause stands.
    pub(super) fn fail(&self, cause: impl FnOnce() -> Arc<Failure>) {
        self.failure.get_or_init(cause);
    }

    /// Takes on the failure of the first of `inputs` that is known to have one.
    pub(super) fn inherit_failure(&self, inputs: &[Arc<Command>]) {
        if let Some(failure) = inputs.iter().find_map(|input| input.failure()) {
            self.fail(|| failure.clone());
        }
    }

    /// The outcome of a complete command, for handing to the user.
    pub(crate) fn result(&self) -> Result<()> {
        self.failure().map_or(Ok(()), |failure| Err(failure.report()))
    }

    /// As `result`, but a failure that a handler has had counts as none.
    pub(crate) fn unhandled_result(&self) -> Result<()> {
        self.failure().and_then(|failure| failure.report_if_unhandled()).map_or(Ok(()), Err)
    }

    pub(super) fn note_times(&self, times @ [start, end]: Times, span: Option<&tracing::Span>) {
        self.times.get_or_init(|| times);
        span.map(|span| span.record("start_ns", start).record("end_ns", end));
    }

    /// Whether it has begun. On a device, that is when all before it on its stream have ended.
    pub(crate) fn has_started(&self) -> bool {
        match self.phase() {
            Phase::Pending { holder, .. } => holder.and_then(Holder::thread).is_some(),
            Phase::Issued(lane, ticket) => lane.has_started(ticket),
            Phase::Complete => true,
        }
    }

    /// The unfinished commands that it directly waits for.
    pub(crate) fn wait_list(&self) -> Vec<Arc<Command>> {
        let all = match self.phase() {
            Phase::Pending { after, .. } => after.to_vec(),
            Phase::Issued(lane, ticket) => lane.dependencies_of(ticket),
            Phase::Complete => Vec::new(),
        };
        let mut seen = std::collections::HashSet::new();
        all.into_iter().filter(|it| !it.is_complete() && seen.insert(Arc::as_ptr(it))).collect()
    }

    fn enter(&self, phase: Phase) -> Option<Pending> {
        match phase {
            Phase::Pending { after, holder } => {
                return Some(Pending { after, holder, blocked: Vec::new() });
            }
            Phase::Issued(lane, ticket) => {
                self.ticket.store(ticket, Ordering::Relaxed);
                self.lane.get_or_init(|| Arc::downgrade(&lane));
            }
            Phase::Complete => self.is_complete.store(true, Ordering::Release),
        }
        None
    }

    /// Moves a pending command on.
    pub(super) fn advance(&self, phase: Phase) {
        let mut pending = self.pending.lock();
        let before = mem::replace(&mut *pending, self.enter(phase));
        drop(pending);
        self.progressed.notify_all();
        before.into_iter().for_each(|before| worker::retry(before.blocked));
    }

    /// Completes an issued command. Its lane has the jobs that it blocks, and threads wait there.
    #[inline]
    pub(super) fn retire(&self) {
        self.is_complete.store(true, Ordering::Release);
    }

    /// Keeps `job` until the next change of phase, unless the phase already lets it go on.
    pub(super) fn block(&self, job: Job) -> Option<Job> {
        if let Some(pending) = &mut *self.pending.lock() {
            pending.blocked.push(job);
            return None;
        }
        let phase = self.phase();
        match &phase {
            Phase::Issued(lane, ticket) if !job.can_follow(&phase) => lane.block(*ticket, job),
            _ => Some(job),
        }
    }

    /// Whether it is complete, after asking its device without blocking.
    pub(crate) fn poll(&self) -> bool {
        if let Phase::Issued(lane, ticket) = self.phase() {
            lane.retire_finished(Some(ticket));
        }
        self.is_complete()
    }

    /// Waits for completion. It fails only if the wait would never end.
    pub(crate) fn wait(self: &Arc<Self>) -> Result<()> {
        loop {
            match self.phase() {
                Phase::Complete => return Ok(()),
                Phase::Issued(lane, ticket) => lane.retire_through(ticket),
                Phase::Pending { .. } => {
                    let _waiting = deadlock::begin_wait(self)?;
                    self.progressed.wait_while(&mut self.pending.lock(), |it| it.is_some());
                }
            }
        }
    }
}
