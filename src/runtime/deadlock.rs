//! Turns a wait that could end only after the waiter dropped its own host guard into an error.

use std::collections::HashSet;
use std::sync::Arc;
use std::thread::{self, ThreadId};

use parking_lot::Mutex;

use super::command::{Command, Phase};
use crate::value::error::{Result, error};

/// The pending command that each thread is waiting for.
static WAITING: Mutex<Vec<(ThreadId, Arc<Command>)>> = Mutex::new(Vec::new());

pub(super) struct Waiting(ThreadId);

/// Notes that this thread is about to wait for `command`, unless that would never end.
///
/// Guards cannot leave their thread, and a command's dependencies never grow, so a cycle can only be
/// closed by a new wait: checking here is enough.
pub(super) fn begin_wait(command: &Arc<Command>) -> Result<Waiting> {
    let me = thread::current().id();
    let mut waiting = WAITING.lock();
    let mut visited = HashSet::new();
    let mut unvisited = vec![command.clone()];
    while let Some(next) = unvisited.pop() {
        let Phase::Pending { after, holder } = next.phase() else { continue };
        if holder == Some(me) {
            return Err(error!(
                Invalid,
                "this wait would never end: it depends on a host guard (from `host_read` or \
                 `host_write`) that this thread still holds; drop the guard first"
            ));
        }
        let holder_awaits = waiting.iter().filter(|(thread, _)| Some(*thread) == holder);
        let blockers = after.iter().chain(holder_awaits.map(|(_, command)| command));
        unvisited.extend(blockers.filter(|blocker| visited.insert(Arc::as_ptr(blocker))).cloned());
    }
    waiting.push((me, command.clone()));
    Ok(Waiting(me))
}

/// Whether `command` cannot start until some thread drops a host guard.
pub(super) fn is_behind_a_guard(command: &Arc<Command>) -> bool {
    let mut visited = HashSet::new();
    let mut unvisited = vec![command.clone()];
    while let Some(next) = unvisited.pop() {
        let Phase::Pending { after, holder } = next.phase() else { continue };
        if holder.is_some() {
            return true;
        }
        unvisited.extend(after.iter().filter(|it| visited.insert(Arc::as_ptr(it))).cloned());
    }
    false
}

impl Drop for Waiting {
    fn drop(&mut self) {
        WAITING.lock().retain(|(thread, _)| *thread != self.0);
    }
}
