//! A stream's operations that failed, or that are skipped because an input did.

use std::collections::{BTreeMap, VecDeque};

use crate::backend::Ticket;
use crate::value::error::{Error, Result};

#[derive(Default)]
pub(super) struct Spoiled {
    /// Each with its own error, until that is taken.
    operations: BTreeMap<Ticket, Option<Error>>,
    /// Those that have retired, each with the last ticket that may have it as an input.
    retired: VecDeque<(Ticket, Ticket)>,
}

impl Spoiled {
    pub(super) fn fail(&mut self, ticket: Ticket, error: Error) {
        self.operations.insert(ticket, Some(error));
    }

    /// Whether an input of the operation whose turn it is, and so its output, is spoiled.
    pub(super) fn skips(&mut self, ticket: Ticket, inputs: &[Ticket]) -> bool {
        let is_skipped = inputs.iter().any(|input| self.operations.contains_key(input));
        self.operations.extend(is_skipped.then_some((ticket, None)));
        is_skipped
    }

    /// The outcome of `ticket`, which no operation after `issued` has as an input.
    pub(super) fn retire(&mut self, ticket: Ticket, issued: Ticket) -> Result<()> {
        let error = self.operations.get_mut(&ticket).and_then(|error| {
            self.retired.push_back((ticket, issued));
            error.take()
        });
        while let Some((old, _)) = self.retired.pop_front_if(|(_, last)| *last <= ticket) {
            self.operations.remove(&old);
        }
        error.map_or(Ok(()), Err)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::error::error;

    #[test]
    fn a_failure_outlasts_its_retirement_until_all_that_were_queued_have_run() {
        let mut spoiled = Spoiled::default();
        spoiled.fail(1, error!(Kernel, "the cause"));
        assert_eq!(spoiled.retire(1, 4).unwrap_err().to_string(), "the cause");
        for (ticket, inputs, is_skipped) in
            [(2, &[][..], false), (3, &[2, 1], true), (4, &[3], true)]
        {
            assert_eq!(spoiled.skips(ticket, inputs), is_skipped);
            spoiled.retire(ticket, 4).unwrap();
        }
        assert!(spoiled.operations.is_empty() && spoiled.retired.is_empty());
    }
}
