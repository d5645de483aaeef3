//! Runs each host task on a thread of its own, so that one that blocks holds up only its dependents.

use std::collections::VecDeque;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::time::Duration;

use super::action::Action;
use super::command::{Command, Failure, Holder, Phase};
use super::lane::Lane;
use super::sync::{Condvar, Mutex, process_wide, thread};
use crate::value::clock;
use crate::value::error::{Result, error};
use crate::value::unwinding::{panic_text, without_unwinding};

/// How long an idle thread stays, in case it is needed again.
const LINGER: Duration = Duration::from_secs(1);

pub(crate) type Body = Box<dyn FnOnce() -> Result<()> + Send>;

/// A task whose dependencies are complete.
pub(super) struct HostTask {
    pub(super) lane: Arc<Lane>,
    pub(super) action: Action,
    pub(super) command: Arc<Command>,
}

struct Threads {
    /// No more than there are idle threads.
    ready: VecDeque<HostTask>,
    idle: usize,
}

process_wide! {
    static THREADS: Mutex<Threads> = Mutex::new(Threads { ready: VecDeque::new(), idle: 0 });
    static HAS_READY: Condvar = Condvar::new();
}

impl HostTask {
    pub(super) fn start(self) {
        let mut threads = THREADS.lock();
        if threads.idle == threads.ready.len() {
            if let Err(cause) = thread::Builder::new().name("sycl-host-task".into()).spawn(serve) {
                drop(threads);
                let error = error!(
                    Runtime,
                    "cannot start a thread for a host task: {cause}; raise the thread limit"
                );
                self.command.fail(|| Failure::new(error));
                return self.finish();
            }
            threads.idle += 1;
        }
        threads.ready.push_back(self);
        HAS_READY.notify_one();
    }

    fn run(mut self) {
        let (command, body) = (&self.command, self.action.duty.task.take());
        let holder = Some(Holder::Task(Some(thread::current().id())));
        command.advance(Phase::Pending { after: Arc::new([]), holder });
        let started = clock::now();
        // What a failed task was writing is marked as failed, so nobody sees it half done. One whose
        // input has failed is only dropped.
        let run = || body.filter(|_| command.failure().is_none()).map_or(Ok(()), |body| body());
        let outcome = self.action.duty.span.in_scope(|| panic::catch_unwind(AssertUnwindSafe(run)));
        let outcome = outcome.unwrap_or_else(|payload| {
            let error = error!(Runtime, "a host task panicked: {}", panic_text(&*payload));
            // Its destructor may panic too, and the command must still complete.
            without_unwinding(|| drop(payload));
            Err(error)
        });
        if let Err(error) = outcome {
            command.fail(|| Failure::new(error));
        }
        command.note_times([started, clock::now()], Some(&self.action.duty.span));
        self.finish();
    }

    fn finish(self) {
        let Self { lane, action, command } = self;
        command.failure().inspect(|failure| lane.reporter.note(failure));
        // Whoever sees it complete may count on the memory of a buffer that only it held.
        drop(action);
        command.advance(Phase::Complete);
    }
}

/// It counts as idle when it starts.
fn serve() {
    let mut threads = THREADS.lock();
    loop {
        HAS_READY.wait_while_for(&mut threads, |threads| threads.ready.is_empty(), LINGER);
        threads.idle -= 1;
        let Some(task) = threads.ready.pop_front() else { return };
        drop(threads);
        task.run();
        threads = THREADS.lock();
        threads.idle += 1;
    }
}
