//! Whether what a program's threads saw could have come from making their calls one at a time.

use std::ops::Range;

use super::machine::OUTAGE;
use crate::{Errc, Error};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cause {
    /// The fault of the command with this value.
    Fault(u32),
    Outage,
    Deadlock,
}

impl Cause {
    pub(super) fn of(error: &Error) -> Self {
        let message = error.to_string();
        match error.code() {
            Errc::Kernel => Self::Fault(message.split(' ').next().unwrap().parse().unwrap()),
            Errc::Runtime if message.contains(OUTAGE) => Self::Outage,
            Errc::Invalid if message.contains("would never end") => Self::Deadlock,
            _ => panic!("nothing should cause this: {error}"),
        }
    }
}

/// An element's value, or the failure that it carries.
pub(super) type Cell = Result<u32, Cause>;

#[derive(Clone, Copy, Debug, Default)]
pub(super) enum Effect {
    #[default]
    Copy,
    Set(u32),
    /// See [`mix`].
    Mix(u32),
}

/// What a guard or a host task writes, having read `values`.
pub(super) fn mix(salt: u32, values: &[u32]) -> u32 {
    values.iter().fold(salt, |sum, &value| sum.wrapping_mul(1_000_003).wrapping_add(value))
}

/// A submission or a host access. It takes effect at one moment of its `span`.
#[derive(Clone, Debug, Default)]
pub(super) struct Call {
    pub(super) span: Range<u32>,
    pub(super) reads: Vec<usize>,
    pub(super) writes: Vec<usize>,
    pub(super) effect: Effect,
    pub(super) is_access: bool,
    pub(super) is_under_guard: bool,
    /// How it fails if it runs.
    pub(super) fault: Option<Cause>,
    /// What the user's code read, if any ran.
    pub(super) seen: Option<Vec<u32>>,
    /// Unknown if its event was dropped.
    pub(super) outcome: Option<Result<(), Cause>>,
}

pub(super) struct History<'a> {
    pub(super) calls: &'a [Call],
    pub(super) has_outage: bool,
}

impl History<'_> {
    pub(super) fn is_sequential(&self, initial: &[Cell]) -> bool {
        self.can_end(initial, &Vec::from_iter(self.calls))
    }

    fn can_end(&self, cells: &[Cell], left: &[&Call]) -> bool {
        let Some(first_end) = left.iter().map(|call| call.span.end).min() else { return true };
        (0..left.len()).filter(|&at| left[at].span.start < first_end).any(|at| {
            let rest = [&left[..at], &left[at + 1..]].concat();
            self.results(left[at], cells).iter().any(|cells| self.can_end(cells, &rest))
        })
    }

    /// All that `call` can make of `cells`, given what was seen of it.
    fn results(&self, call: &Call, cells: &[Cell]) -> Vec<Vec<Cell>> {
        let read = call.reads.iter().map(|&at| cells[at]);
        let values: Result<Vec<u32>, Cause> = read.clone().collect();
        if call.seen.as_ref().is_some_and(|seen| Ok(seen) != values.as_ref()) {
            return Vec::new();
        }
        let writing = |new: &dyn Fn(usize) -> Cell| {
            let mut cells = cells.to_vec();
            call.writes.iter().enumerate().for_each(|(number, &at)| cells[at] = new(number));
            cells
        };
        let mut results = Vec::new();
        let mut causes = Vec::from_iter(read.filter_map(Result::err));
        causes.extend(self.has_outage.then_some(Cause::Outage));
        causes.extend(call.is_under_guard.then_some(Cause::Deadlock));
        match (values, call.fault) {
            (Ok(_), Some(fault)) => causes.push(fault),
            (Ok(values), None) if call.outcome.is_none_or(|it| it.is_ok()) => {
                results.push(writing(&|number| match call.effect {
                    Effect::Copy => Ok(values[number]),
                    Effect::Set(value) => Ok(value),
                    Effect::Mix(salt) => Ok(mix(salt, &values)),
                }));
            }
            _ => {}
        }
        for &cause in causes.iter().filter(|&&cause| call.outcome.is_none_or(|it| it == Err(cause)))
        {
            if !call.is_access {
                results.push(writing(&|_| Err(cause)));
                continue;
            }
            results.push(cells.to_vec());
            // Once overtaken, an access has a place in line, and fails there as a command would.
            if self.overlaps_another(call) {
                results.extend(causes.iter().map(|&cause| writing(&|_| Err(cause))));
            }
        }
        results
    }

    fn overlaps_another(&self, Call { span, .. }: &Call) -> bool {
        let others = self.calls.iter().map(|other| &other.span).filter(|&other| other != span);
        others.into_iter().any(|other| other.start < span.end && span.start < other.end)
    }
}
