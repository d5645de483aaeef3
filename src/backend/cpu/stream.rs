//! Feeds one queue's operations to the pool, each when the one before has finished.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::{Condvar, Mutex};

use super::pool;
use super::task::Task;
use crate::backend::{Operation, Refusal, Stream, Ticket};
use crate::value::error::{Error, Result};

#[derive(Default)]
pub(super) struct CpuStream(Arc<Line>);

/// The part of a stream that its running task reports to.
#[derive(Default)]
pub(super) struct Line {
    state: Mutex<State>,
    finished: AtomicU64,
    progressed: Condvar,
}

#[derive(Default)]
struct State {
    issued: Ticket,
    /// The operations behind the one that is running.
    waiting: VecDeque<Operation>,
    failures: VecDeque<(Ticket, Error)>,
}

impl Line {
    /// Ends the running operation, and starts the next.
    pub(super) fn finish(self: &Arc<Self>, failure: Option<Error>) {
        let mut state = self.state.lock();
        let ticket = self.finished.fetch_add(1, Ordering::Release) + 1;
        state.failures.extend(failure.map(|error| (ticket, error)));
        let next = state.waiting.pop_front();
        drop(state);
        self.progressed.notify_all();
        if let Some(operation) = next {
            pool::run(Task::new(operation, self.clone()));
        }
    }
}

impl Stream for CpuStream {
    unsafe fn enqueue(&self, operation: Operation) -> Result<Ticket, Refusal> {
        Ok(self.push(operation))
    }

    fn mark(&self) -> Ticket {
        self.push(Operation::Nothing)
    }

    fn poll(&self, _: Option<Ticket>) -> Ticket {
        self.0.finished.load(Ordering::Acquire)
    }

    fn wait(&self, ticket: Ticket) {
        if self.poll(None) < ticket {
            self.0.progressed.wait_while(&mut self.0.state.lock(), |_| self.poll(None) < ticket);
        }
    }

    fn take_outcome(&self, ticket: Ticket) -> Result<()> {
        let failure = self.0.state.lock().failures.pop_front_if(|(failed, _)| *failed == ticket);
        failure.map_or(Ok(()), |(_, error)| Err(error))
    }
}

impl CpuStream {
    fn push(&self, operation: Operation) -> Ticket {
        let mut state = self.0.state.lock();
        if state.issued == self.poll(None) {
            pool::run(Task::new(operation, self.0.clone()));
        } else {
            state.waiting.push_back(operation);
        }
        state.issued += 1;
        state.issued
    }
}
