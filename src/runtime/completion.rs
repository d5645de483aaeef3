//! A command's completion as a future, for any executor.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use super::command::Command;
use super::dependencies::Found;
use super::job::{Job, Work};
use super::sync::Mutex;
use super::worker;
use crate::value::error::Result;

/// Whom to wake. It is empty once the future is gone.
pub(super) type Alarm = Arc<Mutex<Option<Waker>>>;

/// It fails only if it cannot wait. The command's own result is left to the caller.
pub(crate) struct Completion {
    pub(crate) command: Arc<Command>,
    alarm: Option<Alarm>,
}

impl Completion {
    pub(crate) fn of(command: Arc<Command>) -> Self {
        Self { command, alarm: None }
    }
}

impl Future for Completion {
    type Output = Result<()>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<()>> {
        // The waker is in place before the check, so a completion in between still finds it.
        if let Some(alarm) = &self.alarm {
            let waker = context.waker().clone();
            let _old = alarm.lock().replace(waker);
        }
        if self.command.poll() {
            return Poll::Ready(Ok(()));
        }
        if self.alarm.is_none() {
            worker::start()?;
            let alarm =
                self.alarm.insert(Arc::new(Mutex::new(Some(context.waker().clone())))).clone();
            let mut dependencies = Found::default();
            dependencies.add_earlier(&self.command);
            Job::new(dependencies.pending_command(None), Work::Wake(alarm), dependencies.owned())
                .try_start();
        }
        Poll::Pending
    }
}

impl Drop for Completion {
    fn drop(&mut self) {
        let _waker = self.alarm.as_ref().map(|alarm| alarm.lock().take());
    }
}
