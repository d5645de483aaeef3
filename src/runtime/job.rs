//! A command's work, and the rule for when it may start.

use std::sync::Arc;
use std::{mem, panic};

use super::action::{Action, Duty};
use super::area::Need;
use super::command::{Command, Failure, Holder, Phase};
use super::completion::Alarm;
use super::dependencies::{Dependencies, Found};
use super::host_task::HostTask;
use super::lane::Lane;
use super::transfer::Transfer;
use super::worker;
use crate::value::error::Result;

#[allow(clippy::large_enum_variant, reason = "a job is boxed as a whole")]
pub(super) enum Work {
    /// It can be issued behind unfinished commands on the same device.
    Device(Arc<Lane>, Action),
    /// It is done by whichever thread finds its dependencies complete.
    Transfer(Transfer),
    /// It gets a thread of its own. The lane only hears of its failure.
    Task(Arc<Lane>, Action),
    /// Tells a future that it can go on.
    Wake(Alarm),
    /// The end of a host guard.
    Nothing,
}

/// Whether work can start behind a dependency: on `lane`, or without one on the host.
fn can_follow(lane: Option<&Lane>, dependency: &Phase) -> bool {
    match dependency {
        Phase::Complete => true,
        Phase::Issued(other, _) => lane.is_some_and(|lane| lane.can_follow(other)),
        Phase::Pending { .. } => false,
    }
}

fn is_blocked_by(lane: Option<&Lane>, dependency: &Command) -> bool {
    lane.and_then(|lane| dependency.ticket_on(lane)).is_none()
        && !can_follow(lane, &dependency.phase())
        && !dependency.poll()
}

/// Issues a command now if it can be, and otherwise leaves it to the worker. Its `duty` is
/// large, so it is moved only if it has to wait.
///
/// After an error nothing has been written, and there is no command.
#[inline]
pub(super) fn submit_action(
    lane: &Arc<Lane>,
    duty: &mut Duty,
    needs: &[Need],
    dependencies: &Found<'_>,
) -> Result<Arc<Command>> {
    if duty.task.is_some() || !dependencies.are_all_on(lane) {
        if duty.task.is_some() || dependencies.iter().any(|it| is_blocked_by(Some(lane), it)) {
            return postpone(lane, duty, needs, dependencies.owned());
        }
        lane.follow(dependencies);
    }
    lane.issue(None, duty, needs, dependencies)
}

fn postpone(
    lane: &Arc<Lane>,
    duty: &mut Duty,
    needs: &[Need],
    dependencies: Dependencies,
) -> Result<Arc<Command>> {
    let (work, holder): (fn(_, _) -> _, _) = match duty.task {
        Some(_) => (Work::Task, Some(Holder::Task(None))),
        None => (Work::Device, None),
    };
    worker::start()?;
    let command = dependencies.pending_command(holder);
    lane.expect(command.clone());
    let action = Action { duty: mem::replace(duty, Duty::nothing()), needs: needs.into() };
    Job::new(command.clone(), work(lane.clone(), action), dependencies).try_start();
    Ok(command)
}

/// Who does a transfer that can start at once.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mover {
    /// So it has finished when the call returns.
    Caller,
    Worker,
}

/// As [`submit_action`], for a transfer.
pub(super) fn submit_transfer(
    transfer: Transfer,
    dependencies: Dependencies,
    mover: Mover,
) -> Result<Arc<Command>> {
    let work = Work::Transfer(transfer);
    if mover == Mover::Worker
        || dependencies.iter().any(|dependency| is_blocked_by(None, dependency))
    {
        worker::start()?;
        let command = dependencies.pending_command(None);
        let job = Job::new(command.clone(), work, dependencies);
        if mover == Mover::Worker {
            worker::retry(vec![job])
        } else {
            job.try_start()
        }
        return Ok(command);
    }
    let command = Command::completed();
    work.run_on_host(&command, &dependencies).map(|()| command)
}

impl Work {
    fn lane(&self) -> Option<&Lane> {
        match self {
            Self::Device(lane, _) => Some(lane),
            _ => None,
        }
    }

    fn run_on_host(&self, command: &Command, dependencies: &Dependencies) -> Result<()> {
        command.inherit_failure(&dependencies.inputs);
        match self {
            // SAFETY: its dependencies are complete, and whatever conflicts with it waits for it.
            Self::Transfer(transfer) if command.failure().is_none() => unsafe { transfer.run() },
            Self::Wake(alarm) => {
                let waker = alarm.lock().take();
                // An executor's panic must not end the thread that every waiting command relies on.
                let _ = panic::catch_unwind(|| waker.into_iter().for_each(|waker| waker.wake()))
                    .map_err(mem::forget);
                Ok(())
            }
            _ => Ok(()),
        }
    }
}

/// Work that had to wait, with its pending command.
pub(super) struct Job(Box<Waiting>);

struct Waiting {
    command: Arc<Command>,
    work: Work,
    dependencies: Dependencies,
    /// How many dependencies are known not to block it.
    cleared: usize,
}

impl Job {
    pub(super) fn new(command: Arc<Command>, work: Work, dependencies: Dependencies) -> Self {
        Self(Box::new(Waiting { command, work, dependencies, cleared: 0 }))
    }

    pub(super) fn can_follow(&self, dependency: &Phase) -> bool {
        can_follow(self.0.work.lane(), dependency)
    }

    /// Starts the work, or leaves the job with the first dependency that blocks it.
    pub(super) fn try_start(mut self) {
        while let Some(dependency) = self.next_dependency() {
            if is_blocked_by(self.0.work.lane(), &dependency) {
                let Some(unblocked) = dependency.block(self) else { return };
                self = unblocked;
            }
            self.0.cleared += 1;
        }
        let Waiting { command, work, dependencies, .. } = *self.0;
        if let Work::Device(lane, Action { mut duty, needs }) = work {
            let dependencies = dependencies.borrowed();
            lane.follow(&dependencies);
            // With a command to carry it, a failure is not returned.
            let _ = lane.issue(Some(command), &mut duty, needs, &dependencies);
            return;
        }
        if let Work::Task(lane, action) = work {
            command.inherit_failure(&dependencies.inputs);
            return HostTask { lane, action, command }.start();
        }
        if let Err(error) = work.run_on_host(&command, &dependencies) {
            command.fail(|| Failure::new(error));
        }
        // Whoever sees it complete may count on the memory of a buffer that only it held.
        drop(work);
        command.advance(Phase::Complete);
    }

    fn next_dependency(&self) -> Option<Arc<Command>> {
        let Waiting { dependencies: Dependencies { inputs, earlier }, cleared, .. } = &*self.0;
        inputs.get(*cleared).or_else(|| earlier.get(cleared - inputs.len())).cloned()
    }
}
