//! What a random program's threads did and saw, and the rules that this must keep.

use std::collections::BTreeMap;

use super::history::{Call, Cause, History};
use super::machine;
use super::program::Program;

/// It is never locked during a step.
#[derive(Debug, Default)]
pub(super) struct Log {
    /// Each command, access and wait has a value of its own.
    pub(super) last_value: u32,
    pub(super) calls: BTreeMap<u32, Call>,
    /// What host tasks read.
    pub(super) seen: BTreeMap<u32, Vec<u32>>,
    /// The commands of each queue, and those among them that a barrier follows.
    pub(super) submitted: [Vec<u32>; 3],
    pub(super) before_barrier: [Vec<u32>; 3],
    /// The first of each pair must end before the second starts.
    pub(super) orders: Vec<(u32, u32)>,
    /// What waits for a command returned.
    pub(super) waits: Vec<(u32, Result<(), Cause>)>,
    /// Failures that a queue delivered, and those that anything else returned.
    pub(super) delivered: Vec<Cause>,
    pub(super) returned: Vec<Cause>,
}

impl Log {
    /// `initial` is what the buffers started with.
    pub(super) fn check(&self, program: &Program, initial: &[u32]) {
        self.check_orders(program);
        self.check_failures(program);
        self.check_data(program, initial);
    }

    fn check_orders(&self, program: &Program) {
        let runs = machine::with(|machine| machine.runs.clone());
        for (first, second) in &self.orders {
            let is_early =
                runs.get(first).zip(runs.get(second)).is_some_and(|(a, b)| b.start < a.end);
            assert!(!is_early, "{second} came before the end of {first} in {program:?}\n{self:?}");
        }
    }

    /// Every wait for a command gives the same, and a queue delivers an unseen failure once.
    fn check_failures(&self, program: &Program) {
        for (value, outcome) in &self.waits {
            let is_same = self.calls[value].outcome.is_none_or(|last| last == *outcome);
            assert!(is_same, "the outcome of {value} changed in {program:?}\n{self:?}");
        }
        for fault in self.calls.values().filter_map(|call| call.fault) {
            let deliveries = self.delivered.iter().filter(|&&cause| cause == fault).count();
            let has_happened = self.calls.values().any(|call| call.outcome == Some(Err(fault)));
            let is_due = has_happened && program.keeps_queues && !self.returned.contains(&fault);
            let is_right = deliveries == 1 || deliveries == 0 && !is_due;
            assert!(
                is_right,
                "{fault:?} was delivered {deliveries} times in {program:?}\n{self:?}"
            );
        }
    }

    fn check_data(&self, program: &Program, initial: &[u32]) {
        let has_outage = machine::with(|machine| machine.has_had_outage);
        let with_seen = |(value, call): (&u32, &Call)| Call {
            seen: self.seen.get(value).cloned(),
            ..call.clone()
        };
        let history =
            History { calls: &Vec::from_iter(self.calls.iter().map(with_seen)), has_outage };
        let initial = Vec::from_iter(initial.iter().copied().map(Ok));
        assert!(
            history.is_sequential(&initial),
            "no order of calls explains {program:?}\n{self:?}"
        );
    }
}
