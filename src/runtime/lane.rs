//! One queue's stream, and the commands in flight on it.
//!
//! Nothing is notified when a device finishes a command. It is *retired*, which completes it, by
//! whichever thread next waits or polls, or by a watcher if a job is blocked on it.

use std::collections::{BTreeSet, VecDeque};
use std::sync::{Arc, Weak};
use std::time::Duration;
use std::{mem, ptr};

use smallvec::SmallVec;

use super::action::Duty;
use super::area::Need;
use super::command::{Command, Failure, Phase};
use super::dependencies::Found;
use super::discovery::DeviceRecord;
use super::job::Job;
use super::ledger::{Ledger, Position};
use super::reporter::{AsyncHandler, Reporter};
use super::room::with_room_on;
use super::sync::{Condvar, Mutex, process_wide, thread};
use super::{deadlock, worker};
use crate::backend::{Operation, Refusal, Stream, Ticket};
use crate::value::error::Result;

/// How long an idle watcher stays, in case it is needed again.
const WATCHER_LINGER: Duration = Duration::from_millis(100);

/// A program that never waits has its finished commands retired every so many.
pub(super) const RETIRE_INTERVAL: usize = 32;

process_wide! {
    static LANES: Mutex<Vec<Weak<Lane>>> = Mutex::new(Vec::new());
}

pub(super) struct Lane {
    pub(super) device: &'static DeviceRecord,
    pub(super) reporter: Arc<Reporter>,
    pub(super) is_timed: bool,
    stream: Box<dyn Stream>,
    state: Mutex<State>,
    watched: Mutex<Watched>,
    has_watched: Condvar,
}

#[derive(Default)]
struct State {
    in_flight: Ledger,
    /// Commands that were pending when they were submitted. Some have since been issued.
    expected: VecDeque<Arc<Command>>,
    /// Keeps the lane alive for its commands. It is let go once they and the queue are gone.
    itself: Option<Arc<Lane>>,
    /// Whether its queue is gone, so that nobody may come to retire its commands.
    is_abandoned: bool,
}

#[derive(Default)]
struct Watched {
    tickets: BTreeSet<Ticket>,
    /// The last that the watcher began to wait for, unless another thread sees to those before it.
    awaited: Option<Ticket>,
    has_watcher: bool,
    is_abandoned: bool,
}

impl State {
    /// The caller holds the lane too.
    fn let_go_if_unused(&mut self) {
        if self.is_abandoned && self.in_flight.is_empty() {
            self.itself = None;
        }
    }
}

/// Waits for every command on `device` but those that a guard or a host task holds up, perhaps for good.
pub(super) fn finish_all_on(device: &DeviceRecord) {
    let lanes: Vec<_> = LANES.lock().iter().filter_map(Weak::upgrade).collect();
    for lane in lanes.iter().filter(|lane| lane.device == device) {
        let expected = lane.state.lock().expected.clone();
        for command in deadlock::not_behind_the_user(expected.into()) {
            // Only a guard can make a wait fail.
            let _ = command.wait();
        }
        lane.finish_issued();
    }
}

impl Lane {
    pub(super) fn new(
        device: &'static DeviceRecord,
        is_timed: bool,
        handler: Option<&AsyncHandler>,
    ) -> Result<Arc<Self>> {
        let lane = Arc::new(Self {
            device,
            reporter: Reporter::new(handler),
            is_timed,
            stream: with_room_on(device, || device.driver.create_stream(is_timed))?,
            state: Mutex::default(),
            watched: Mutex::default(),
            has_watched: Condvar::new(),
        });
        let mut lanes = LANES.lock();
        lanes.retain(|lane| lane.strong_count() > 0);
        lanes.push(Arc::downgrade(&lane));
        Ok(lane)
    }

    /// Whether a command can be issued here while one that it depends on is in flight on `other`.
    pub(super) fn can_follow(&self, other: &Self) -> bool {
        ptr::eq(self, other) || self.device == other.device && self.device.driver.chains_streams()
    }

    /// Notes a pending command that will be issued here, or is a host task of the queue.
    pub(super) fn expect(&self, command: Arc<Command>) {
        let expected = &mut self.state.lock().expected;
        if expected.len() == expected.capacity() {
            expected.retain(|command| matches!(command.phase(), Phase::Pending { .. }));
            expected.reserve(expected.len());
        }
        expected.push_back(command);
    }

    /// Puts the stream behind `dependencies`, each of which is complete or can be followed.
    pub(super) fn follow(&self, dependencies: &Found<'_>) {
        for dependency in dependencies.iter().filter(|it| it.ticket_on(self).is_none()) {
            match dependency.phase() {
                Phase::Issued(other, ticket) if !ptr::eq(self, &*other) => {
                    self.stream.follow(&*other.stream, ticket);
                }
                _ => {}
            }
        }
    }

    /// Puts a duty on the stream, which is behind its `dependencies`, and uses it up.
    ///
    /// It returns an error only if there was no `pending` command and nothing has been written.
    #[inline]
    pub(super) fn issue(
        self: &Arc<Self>,
        pending: Option<Arc<Command>>,
        Duty { operation, span, .. }: &mut Duty,
        needs: impl AsRef<[Need]>,
        dependencies: &Found<'_>,
    ) -> Result<Arc<Command>> {
        let mut state = self.state.lock();
        // Under the lock, an input on this lane has either told of its failure or is yet to retire.
        let mut failure = dependencies.inputs.iter().find_map(|input| input.failure().cloned());
        // Data that was never written may not even be valid, so nothing may run on it.
        if failure.is_some() {
            *operation = Operation::Nothing;
        }
        let inputs_here = &mut dependencies.inputs.iter().filter_map(|input| input.ticket_on(self));
        // SAFETY: the action was validated, the entry below keeps its memory alive, and the stream
        // is now behind everything that conflicts with it.
        let ticket = match unsafe { self.stream.enqueue(operation, inputs_here) } {
            Ok(ticket) => ticket,
            Err(Refusal { error, has_written: false })
                if pending.is_none() && failure.is_none() =>
            {
                return Err(error);
            }
            Err(Refusal { error, .. }) => {
                failure = Some(Failure::new(error));
                self.stream.mark()
            }
        };
        let was_pending = pending.is_some();
        let command = pending.unwrap_or_else(|| state.in_flight.new_command(self, ticket));
        if let Some(failure) = failure {
            command.fail(|| failure);
        }
        state.in_flight.push((self, ticket), command.clone(), dependencies, needs.as_ref(), span);
        // Once it can be retired, no job may still hold its buffers.
        drop(needs);
        state.itself.get_or_insert_with(|| self.clone());
        if was_pending {
            command.advance(Phase::Issued(self.clone(), ticket));
        }
        if state.is_abandoned {
            drop(state);
            self.watch(ticket);
        } else if was_pending && ticket.is_multiple_of(RETIRE_INTERVAL as Ticket) {
            // No submission comes to do it while a backlog is issued, and each launch holds pinned memory.
            drop(state);
            self.retire_finished(None);
        }
        Ok(command)
    }

    /// Keeps `job` until `ticket` is retired, unless it has been.
    pub(super) fn block(self: &Arc<Self>, ticket: Ticket, job: Job) -> Option<Job> {
        let unblocked = self.state.lock().in_flight.block(ticket, job);
        if unblocked.is_none() {
            self.watch(ticket);
        }
        unblocked
    }

    /// Retires what the device has finished, without blocking. `awaited` is the command of interest.
    pub(super) fn retire_finished(self: &Arc<Self>, awaited: Option<Ticket>) {
        self.retire_through(self.stream.poll(awaited));
    }

    /// Waits for the commands up to `ticket`, and completes them.
    pub(super) fn retire_through(self: &Arc<Self>, ticket: Ticket) {
        // A command's outcome includes its inputs', so their lanes are retired first.
        let mut unsettled: SmallVec<[Position; 2]> = SmallVec::new();
        loop {
            let (lane, ticket) = unsettled.last().map_or((self, ticket), |(lane, at)| (lane, *at));
            lane.stream.wait(ticket);
            match lane.retire_until_unsettled_input(ticket) {
                Some(input) => unsettled.push(input),
                None if unsettled.pop().is_none() => return,
                None => {}
            }
        }
    }

    fn retire_until_unsettled_input(&self, last: Ticket) -> Option<Position> {
        let mut state = self.state.lock();
        let taken = self.stream.take_successes(last);
        while let Some((ticket, unsettled)) = state.in_flight.oldest().filter(|it| it.0 <= last) {
            if unsettled.is_some() {
                return unsettled;
            }
            worker::retry(state.in_flight.retire(|command, span| {
                let outcome =
                    if ticket > taken { self.stream.take_outcome(ticket) } else { Ok(()) };
                if let Some(times) = self.is_timed.then(|| self.stream.take_times(ticket)).flatten()
                {
                    command.note_times(times, span);
                }
                if let Err(error) = outcome {
                    command.fail(|| Failure::new(error));
                }
                command.failure().inspect(|failure| self.reporter.note(failure));
            }));
        }
        state.let_go_if_unused();
        None
    }

    pub(super) fn has_started(&self, ticket: Ticket) -> bool {
        // The first on its stream may still be waiting for another stream.
        self.stream.poll(Some(ticket - 1)) + 1 >= ticket
            && self.dependencies_of(ticket).iter().all(|dependency| dependency.poll())
    }

    pub(super) fn dependencies_of(&self, ticket: Ticket) -> Vec<Arc<Command>> {
        self.state.lock().in_flight.dependencies_of(ticket)
    }

    /// Commands that are all complete once everything that has been submitted is, but for `covered`
    /// and those that were expected before it. It becomes the latest that is expected.
    pub(super) fn outstanding(&self, covered: &mut Option<Arc<Command>>) -> Vec<Arc<Command>> {
        let state = self.state.lock();
        let before = mem::replace(covered, state.expected.back().cloned());
        let expected = state.expected.iter().rev().take_while(|&it| Some(it) != before.as_ref());
        let commands = expected.chain(state.in_flight.last().map(|(_, last)| last));
        commands.filter(|command| !command.is_complete()).cloned().collect()
    }

    /// Whether every command is known to be complete.
    pub(super) fn is_empty(&self) -> bool {
        let mut state = self.state.lock();
        while state.expected.pop_front_if(|command| command.is_complete()).is_some() {}
        state.expected.is_empty() && state.in_flight.is_empty()
    }

    fn last_ticket(&self) -> Option<Ticket> {
        self.state.lock().in_flight.last().map(|(ticket, _)| ticket)
    }

    fn finish_issued(self: &Arc<Self>) {
        if let Some(ticket) = self.last_ticket() {
            self.retire_through(ticket);
        }
    }

    /// Waits for every command submitted so far.
    pub(super) fn finish(self: &Arc<Self>) -> Result<()> {
        let expected = self.state.lock().expected.clone();
        // The latest first: it usually waits for the rest, and one search for a deadlock covers them.
        expected.iter().rev().try_for_each(Command::wait)?;
        self.finish_issued();
        self.state.lock().expected.retain(|command| !command.is_complete());
        Ok(())
    }

    /// Arranges for the commands to be retired without their queue.
    pub(super) fn abandon(self: &Arc<Self>) {
        let mut state = self.state.lock();
        state.is_abandoned = true;
        state.let_go_if_unused();
        drop(state);
        self.watched.lock().is_abandoned = true;
        match self.last_ticket() {
            Some(ticket) => self.watch(ticket),
            None => {
                self.has_watched.notify_one();
            }
        }
    }

    /// Has `ticket` retired as soon as it finishes. Each lane has its own watcher, so that a slow
    /// device delays no other.
    fn watch(self: &Arc<Self>, ticket: Ticket) {
        let mut watched = self.watched.lock();
        if !watched.has_watcher {
            let lane = self.clone();
            let watcher = thread::Builder::new().name("sycl-watcher".into());
            if watcher.spawn(move || lane.run_watcher()).is_err() {
                drop(watched);
                return self.retire_through(ticket);
            }
            watched.has_watcher = true;
        }
        // The watcher cannot be called back from a later command, which may take far longer.
        if let Some(later) = watched.awaited.take_if(|awaited| ticket < *awaited) {
            let lane = self.clone();
            let second = thread::Builder::new().name("sycl-watcher".into());
            // Without it, the job only starts late.
            let _ = second.spawn(move || lane.retire_one_by_one_before(later));
        }
        watched.tickets.insert(ticket);
        self.has_watched.notify_one();
    }

    fn retire_one_by_one_before(self: &Arc<Self>, end: Ticket) {
        let oldest = || self.state.lock().in_flight.first_ticket();
        while let Some(ticket) = oldest().filter(|&ticket| ticket < end) {
            self.retire_through(ticket);
        }
    }

    fn run_watcher(self: Arc<Self>) {
        loop {
            let mut watched = self.watched.lock();
            // Lingering without a queue would only keep the stream and its memory from others.
            let may_linger =
                |watched: &mut Watched| watched.tickets.is_empty() && !watched.is_abandoned;
            self.has_watched.wait_while_for(&mut watched, may_linger, WATCHER_LINGER);
            let Some(ticket) = watched.tickets.pop_first() else {
                watched.has_watcher = false;
                return;
            };
            watched.awaited = Some(ticket);
            drop(watched);
            self.retire_through(ticket);
        }
    }
}
