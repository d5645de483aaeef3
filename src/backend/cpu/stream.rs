//! Feeds one queue's operations to the pool, each when the one before has finished.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use smallvec::SmallVec;

use super::pool::{self, Pool};
use super::spin;
use super::spoiled::Spoiled;
use super::task::Task;
use crate::backend::{Operation, Refusal, Sequence, Stream, Ticket};
use crate::value::clock::{self, Times};
use crate::value::error::{Error, Result};

/// How long a thread that waits stays awake. A tiny launch ends sooner than it could be woken.
const PATIENCE: Duration = Duration::from_micros(20);

pub(super) struct CpuStream(Arc<Line>);

/// The part of a stream that its running task reports to.
pub(super) struct Line {
    pub(super) pool: &'static Pool,
    pub(super) is_timed: bool,
    state: Mutex<State>,
    finished: AtomicU64,
    progressed: Condvar,
}

#[derive(Default)]
struct State {
    issued: Ticket,
    replay: Option<Replay>,
    /// The operations behind the one that is running.
    waiting: VecDeque<(Operation, Inputs)>,
    spoiled: Spoiled,
    /// Those of the finished operations, until they retire.
    times: VecDeque<Times>,
}

/// The running operation, if it is a replay.
struct Replay {
    sequence: Arc<Sequence>,
    next_step: usize,
    started: Option<u64>,
}

impl Replay {
    fn take_step(&mut self) -> Option<Operation> {
        self.next_step += 1;
        self.sequence.steps.get(self.next_step - 1).cloned()
    }
}

impl State {
    /// What to run first of `operation`, whose turn it is.
    fn begin(&mut self, ticket: Ticket, (operation, inputs): (Operation, Inputs)) -> Operation {
        // On half-written data, a loop might never end.
        if self.spoiled.skips(ticket, &inputs) {
            return Operation::Nothing;
        }
        let Operation::Replay(sequence) = operation else { return operation };
        let replay = self.replay.insert(Replay { sequence, next_step: 0, started: None });
        replay.take_step().unwrap_or(Operation::Nothing)
    }
}

type Inputs = SmallVec<[Ticket; 2]>;

impl Line {
    /// Ends the running operation or step, and gives the next, for the caller to start.
    pub(super) fn finish(
        self: &Arc<Self>,
        failure: Option<Error>,
        mut started: Option<u64>,
    ) -> Option<Arc<Task>> {
        let mut state = self.state.lock();
        if let Some(mut replay) = state.replay.take() {
            replay.started = replay.started.or(started);
            // After a failure its data is half written, and a loop on that might never end.
            if let Some(step) = replay.take_step().filter(|_| failure.is_none()) {
                state.replay = Some(replay);
                drop(state);
                return Some(Task::new(step, self.clone()));
            }
            started = replay.started;
        }
        state.times.extend(started.map(|started| [started, clock::now()]));
        let ticket = self.finished.fetch_add(1, Ordering::Release) + 1;
        if let Some(error) = failure {
            state.spoiled.fail(ticket, error);
        }
        let next = state.waiting.pop_front().map(|entry| state.begin(ticket + 1, entry));
        drop(state);
        self.progressed.notify_all();
        next.map(|operation| Task::new(operation, self.clone()))
    }
}

impl Stream for CpuStream {
    unsafe fn enqueue(
        &self,
        operation: &mut Operation,
        inputs: &mut dyn Iterator<Item = Ticket>,
    ) -> Result<Ticket, Refusal> {
        Ok(self.push((std::mem::replace(operation, Operation::Nothing), inputs.collect())))
    }

    fn mark(&self) -> Ticket {
        self.push((Operation::Nothing, Inputs::new()))
    }

    fn poll(&self, _: Option<Ticket>) -> Ticket {
        self.0.finished.load(Ordering::Acquire)
    }

    fn wait(&self, ticket: Ticket) {
        let is_done = || self.poll(None) >= ticket;
        if !(is_done() || pool::all_cores() > 1 && spin::until(PATIENCE, is_done)) {
            self.0.progressed.wait_while(&mut self.0.state.lock(), |_| !is_done());
        }
    }

    fn take_outcome(&self, ticket: Ticket) -> Result<()> {
        let State { spoiled, issued, .. } = &mut *self.0.state.lock();
        spoiled.retire(ticket, *issued)
    }

    fn take_times(&self, _: Ticket) -> Option<Times> {
        self.0.state.lock().times.pop_front()
    }
}

impl CpuStream {
    pub(super) fn new(pool: &'static Pool, is_timed: bool) -> Self {
        let (state, finished, progressed) = Default::default();
        Self(Arc::new(Line { pool, is_timed, state, finished, progressed }))
    }

    fn push(&self, entry: (Operation, Inputs)) -> Ticket {
        let mut state = self.0.state.lock();
        let ticket = state.issued + 1;
        if state.issued == self.poll(None) {
            self.0.pool.run(Task::new(state.begin(ticket, entry), self.0.clone()));
        } else {
            state.waiting.push_back(entry);
        }
        state.issued = ticket;
        ticket
    }
}
