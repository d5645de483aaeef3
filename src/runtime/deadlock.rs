//! Turns a wait that could end only after the waiter dropped its own host guard, or left its own host task, into an error.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::command::{Command, Holder, Phase};
use super::sync::thread::{self, ThreadId};
use super::sync::{Mutex, process_wide};
use crate::value::error::{Result, error};

process_wide! {
    /// The pending command that each thread is waiting for.
    static WAITING: Mutex<Vec<(ThreadId, Arc<Command>)>> = Mutex::new(Vec::new());
}

pub(super) struct Waiting(ThreadId);

/// Notes that this thread is about to wait for `command`, unless that would never end.
///
/// Guards and running tasks cannot leave their thread, and a command's dependencies never grow, so a cycle can only be
/// closed by a new wait: checking here is enough.
pub(super) fn begin_wait(command: &Arc<Command>) -> Result<Waiting> {
    let me = thread::current().id();
    let mut waiting = WAITING.lock();
    let mut visited = HashSet::new();
    let mut unvisited = vec![command.clone()];
    while let Some(next) = unvisited.pop() {
        let Phase::Pending { after, holder } = next.phase() else { continue };
        if matches!(holder, Some(Holder::Task(Some(thread))) if thread == me) {
            return Err(error!(
                Invalid,
                "this wait would never end: it depends on the host task that is waiting; pass the \
                 task its data as arguments, and wait outside it"
            ));
        }
        let holder = holder.and_then(Holder::thread);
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

/// Those of `commands` that can end without a host guard being dropped or a host task returning.
pub(super) fn not_behind_the_user(mut commands: Vec<Arc<Command>>) -> Vec<Arc<Command>> {
    // Each command is judged once, and is kept so that no other gets its address.
    let mut verdicts = HashMap::<_, (bool, _)>::new();
    let mut unjudged = commands.clone();
    while let Some(next) = unjudged.pop() {
        let verdict = |command: &Arc<Command>| verdicts.get(&Arc::as_ptr(command)).map(|it| it.0);
        let is_free = match next.phase() {
            _ if verdict(&next).is_some() => continue,
            Phase::Pending { holder: Some(_), .. } => false,
            Phase::Pending { after, .. } if after.iter().any(|it| verdict(it).is_none()) => {
                unjudged.push(next);
                unjudged.extend(after.iter().cloned());
                continue;
            }
            Phase::Pending { after, .. } => after.iter().all(|it| verdict(it) == Some(true)),
            _ => true,
        };
        verdicts.insert(Arc::as_ptr(&next), (is_free, next));
    }
    commands.retain(|command| verdicts[&Arc::as_ptr(command)].0);
    commands
}

impl Drop for Waiting {
    fn drop(&mut self) {
        WAITING.lock().retain(|(thread, _)| *thread != self.0);
    }
}
