//! What a command waits for.

use std::borrow::Borrow;
use std::sync::Arc;

use smallvec::{Array, SmallVec};

use super::command::{Command, Holder, Phase};
use super::lane::Lane;

/// The dependencies of a command that has to wait.
pub(super) type Dependencies = Lists<[Arc<Command>; 4]>;

/// Dependencies that are borrowed from where they were found, which spares a launch their counts.
pub(super) type Found<'a> = Lists<[&'a Arc<Command>; 16]>;

pub(super) struct Lists<A: Array> {
    /// They made the data that it reads, so it fails if they do.
    pub(super) inputs: SmallVec<A>,
    /// They need only come first.
    pub(super) earlier: SmallVec<A>,
}

impl<A: Array> Default for Lists<A> {
    #[inline]
    fn default() -> Self {
        Self { inputs: SmallVec::new(), earlier: SmallVec::new() }
    }
}

impl<A: Array<Item: Borrow<Arc<Command>>>> Lists<A> {
    pub(super) fn iter(&self) -> impl Iterator<Item = &Arc<Command>> + Clone {
        self.inputs.iter().chain(&self.earlier).map(Borrow::borrow)
    }

    /// Makes the command of a job that cannot start yet.
    pub(super) fn pending_command(&self, holder: Option<Holder>) -> Arc<Command> {
        Command::new(Phase::Pending { after: self.iter().cloned().collect(), holder })
    }
}

impl<'a> Found<'a> {
    #[inline]
    pub(super) fn add_input(&mut self, command: &'a Arc<Command>) {
        if !command.has_succeeded() && self.inputs.last() != Some(&command) {
            self.inputs.push(command);
        }
    }

    #[inline]
    pub(super) fn add_earlier(&mut self, command: &'a Arc<Command>) {
        if !command.is_complete()
            && self.inputs.last() != Some(&command)
            && self.earlier.last() != Some(&command)
        {
            self.earlier.push(command);
        }
    }

    /// Whether all are complete or in flight on `lane`. That is usual, and leaves nothing to arrange.
    #[inline]
    pub(super) fn are_all_on(&self, lane: &Lane) -> bool {
        let is_there =
            |command: &&Arc<Command>| command.is_complete() || command.ticket_on(lane).is_some();
        self.inputs.iter().all(is_there) && self.earlier.iter().all(is_there)
    }

    pub(super) fn owned(&self) -> Dependencies {
        let own = |list: &[&Arc<Command>]| list.iter().copied().cloned().collect();
        Lists { inputs: own(&self.inputs), earlier: own(&self.earlier) }
    }
}

impl Dependencies {
    pub(super) fn borrowed(&self) -> Found<'_> {
        Lists { inputs: self.inputs.iter().collect(), earlier: self.earlier.iter().collect() }
    }
}
