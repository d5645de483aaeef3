//! The commands in flight on one lane, in order.
//!
//! Every launch passes through here, so once it is warm it allocates nothing: lists are shared
//! between entries, and commands are used again.

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;

use tracing::Span;

use super::area::Need;
use super::command::{Command, Failure, Phase};
use super::dependencies::Found;
use super::job::Job;
use super::lane::Lane;
use super::storage::Storage;
use crate::backend::Ticket;

/// More commands than a driver lets be in flight.
const MOST_SPARE: usize = 4096;
/// How many spare commands a launch looks at before it makes a new one.
const SPARE_TRIES: usize = 4;

/// Where a command is in flight.
pub(super) type Position = (Arc<Lane>, Ticket);

#[derive(Default)]
pub(super) struct Ledger {
    entries: VecDeque<Entry>,
    /// Each entry's dependencies in turn, its inputs first.
    links: VecDeque<Link>,
    /// Each entry's buffers in turn, which it keeps alive.
    buffers: VecDeque<Arc<Storage>>,
    /// The failures of retired commands, each with the last ticket that may have a link to it.
    failures: VecDeque<(Ticket, Arc<Failure>, Ticket)>,
    /// Retired commands, the oldest first. An event or a buffer's history may still hold one.
    spare: VecDeque<Arc<Command>>,
}

struct Entry {
    ticket: Ticket,
    command: Arc<Command>,
    inputs: usize,
    links: usize,
    buffers: usize,
    extras: Option<Box<Extras>>,
}

/// What most entries lack.
struct Extras {
    span: Span,
    /// Jobs to try again once the command is complete.
    blocked: Vec<Job>,
}

enum Link {
    /// It was in flight on this lane.
    Here(Ticket),
    Elsewhere(Arc<Command>),
}

impl Ledger {
    pub(super) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub(super) fn first_ticket(&self) -> Option<Ticket> {
        self.entries.front().map(|entry| entry.ticket)
    }

    pub(super) fn last(&self) -> Option<(Ticket, &Arc<Command>)> {
        self.entries.back().map(|entry| (entry.ticket, &entry.command))
    }

    /// A command that is in flight on `lane`, whose ledger this is.
    #[inline]
    pub(super) fn new_command(&mut self, lane: &Arc<Lane>, ticket: Ticket) -> Arc<Command> {
        for _ in 0..SPARE_TRIES {
            match self.spare.pop_front() {
                Some(held) if Arc::strong_count(&held) > 1 => self.spare.push_back(held),
                Some(spare) if spare.reissue(ticket) => return spare,
                _ => {}
            }
        }
        Command::new(Phase::Issued(lane.clone(), ticket))
    }

    #[inline]
    pub(super) fn push(
        &mut self,
        (lane, ticket): (&Lane, Ticket),
        command: Arc<Command>,
        dependencies: &Found<'_>,
        needs: &[Need],
        span: &mut Span,
    ) {
        let links_before = self.links.len();
        let link = |command: &Arc<Command>| match command.ticket_on(lane) {
            Some(ticket) => Link::Here(ticket),
            None => Link::Elsewhere(command.clone()),
        };
        for list in [&dependencies.inputs, &dependencies.earlier] {
            list.iter().for_each(|dependency| self.links.push_back(link(dependency)));
        }
        self.keep_alive(needs);
        self.entries.push_back(Entry {
            ticket,
            command,
            inputs: dependencies.inputs.len(),
            links: self.links.len() - links_before,
            buffers: needs.len(),
            extras: (!span.is_disabled()).then(|| Extras::new(mem::replace(span, Span::none()))),
        });
    }

    /// Adds the buffers of the next entry. It takes them over from the last if they are the same, as
    /// they are in a loop, since it retires later.
    #[inline]
    fn keep_alive(&mut self, needs: &[Need]) {
        let kept = |(need, back): (&Need, usize)| {
            Arc::ptr_eq(&need.area.storage, &self.buffers[self.buffers.len() - back])
        };
        match self.entries.back_mut() {
            Some(last) if last.buffers == needs.len() && needs.iter().rev().zip(1..).all(kept) => {
                last.buffers = 0;
            }
            _ => self.buffers.extend(needs.iter().map(|need| need.area.storage.clone())),
        }
    }

    /// The oldest command's ticket, and an input of it that is still in flight on another lane.
    #[inline]
    pub(super) fn oldest(&self) -> Option<(Ticket, Option<Position>)> {
        let oldest = self.entries.front()?;
        let unsettled = (0..oldest.inputs).find_map(|at| match &self.links[at] {
            Link::Elsewhere(input) => match input.phase() {
                Phase::Issued(lane, ticket) => Some((lane, ticket)),
                _ => None,
            },
            Link::Here(_) => None,
        });
        Some((oldest.ticket, unsettled))
    }

    /// Completes the oldest command, which has finished and whose inputs are complete. `settle` gives
    /// it its own outcome, after any failure of theirs. It returns the jobs that waited for it.
    #[inline]
    pub(super) fn retire(&mut self, settle: impl FnOnce(&Command, Option<&Span>)) -> Vec<Job> {
        let Some(entry) = self.entries.pop_front() else { return Vec::new() };
        let Entry { ticket, command, inputs, links, buffers, extras } = entry;
        for at in 0..links {
            let link = self.links.pop_front().filter(|_| at < inputs);
            if let Some(failure) = link.as_ref().and_then(|input| self.failure_of(input)) {
                command.fail(|| failure.clone());
            }
        }
        settle(&command, extras.as_ref().map(|extras| &extras.span));
        if let Some((failure, (last, _))) = command.failure().zip(self.last()) {
            self.failures.push_back((ticket, failure.clone(), last));
        }
        while self.failures.pop_front_if(|(.., last)| *last <= ticket).is_some() {}
        // Whoever sees it complete may count on the memory of the buffers that only it held.
        (0..buffers).for_each(|_| drop(self.buffers.pop_front()));
        let blocked = extras.map_or_else(Vec::new, |extras| extras.blocked);
        command.retire();
        if command.failure().is_none() && self.spare.len() < MOST_SPARE {
            self.spare.push_back(command);
        }
        blocked
    }

    #[inline]
    fn failure_of<'a>(&'a self, input: &'a Link) -> Option<&'a Arc<Failure>> {
        match input {
            Link::Here(_) if self.failures.is_empty() => None,
            Link::Here(ticket) => {
                let at = self.failures.binary_search_by_key(ticket, |(failed, ..)| *failed).ok()?;
                Some(&self.failures[at].1)
            }
            Link::Elsewhere(command) => command.failure(),
        }
    }

    fn position_of(&self, ticket: Ticket) -> Option<usize> {
        self.entries.binary_search_by_key(&ticket, |entry| entry.ticket).ok()
    }

    /// Keeps `job` until `ticket` is retired, unless it has been.
    pub(super) fn block(&mut self, ticket: Ticket, job: Job) -> Option<Job> {
        let Some(at) = self.position_of(ticket) else { return Some(job) };
        self.entries[at].extras.get_or_insert_with(|| Extras::new(Span::none())).blocked.push(job);
        None
    }

    /// What `ticket` directly waits for, less whatever has retired here.
    pub(super) fn dependencies_of(&self, ticket: Ticket) -> Vec<Arc<Command>> {
        let Some(at) = self.position_of(ticket) else { return Vec::new() };
        let first: usize = self.entries.range(..at).map(|entry| entry.links).sum();
        let commands =
            self.links.range(first..first + self.entries[at].links).filter_map(|link| match link {
                Link::Here(ticket) => Some(&self.entries[self.position_of(*ticket)?].command),
                Link::Elsewhere(command) => Some(command),
            });
        commands.cloned().collect()
    }
}

impl Extras {
    fn new(span: Span) -> Box<Self> {
        Box::new(Self { span, blocked: Vec::new() })
    }
}
