//! Gives a loop over `a..=b` a plain counter, without which LLVM cannot count or unroll it.
//!
//! The iterator does not step past `b`, which could overflow: it stays there and sets a flag. So a second
//! counter is added that always steps, and that stands for the first wherever the flag is known to be clear.

use std::collections::HashMap;

use super::thread_options;
use crate::cfg::Cfg;
use crate::llvm::{Builder, Machine, Module, Opcode, Value};

/// The trait in `core` that steps an inclusive range.
const ITERATOR: &str = "RangeInclusiveIteratorImpl";

/// An integer, and whether it is other than zero.
type Known = (Value, bool);

pub(crate) fn run(module: &Module, machine: &Machine) {
    for function in module.definitions().into_iter().filter(|&it| has_inclusive_range(it)) {
        machine.run_on_function(function, "lower-expect,sroa,early-cse");
        // An adapter such as `zip` has an `Option` of its own around the range's.
        for _ in 0..2 {
            thread_options::run(module, machine, function);
            machine.run_on_function(function, "instcombine,simplifycfg,instcombine,simplifycfg");
        }
        let (cfg, mut plain) = (Cfg::of(function), PlainCounters::default());
        let headers = Vec::from_iter(cfg.loops.iter().map(|it| cfg.blocks[it.header].phis()));
        let mut replacements = Vec::new();
        for phis in &headers {
            for (&counter, &flag) in phis.iter().flat_map(|it| phis.iter().map(move |to| (it, to)))
            {
                if stops(flag, counter) {
                    replacements.push((counter, plain.of(counter, flag), flag));
                }
            }
        }
        for (counter, plain, flag) in replacements {
            let users = counter.users().into_iter().filter(|&user| is_clear_at(&cfg, flag, user));
            users.for_each(|user| user.replace_operand(counter, plain));
        }
    }
}

fn has_inclusive_range(function: Value) -> bool {
    let comparisons = function.instructions().into_iter().filter(|i| i.opcode() == Opcode::Compare);
    comparisons.flat_map(Value::frame_functions).any(|name| name.contains(ITERATOR))
}

/// What follows from `value` being zero or not, as `is_set` says.
fn consequences(value: Value, is_set: bool) -> Vec<Known> {
    const MOST: usize = 16;
    let (mut known, mut at) = (vec![(value, is_set)], 0);
    while let Some(&(value, is_set)) = known.get(at).filter(|_| at < MOST) {
        known.extend(
            about_operands(value, is_set)
                .into_iter()
                .map(|(at, is_set)| (value.operands()[at], is_set)),
        );
        at += 1;
    }
    known
}

fn about_operands(value: Value, is_set: bool) -> Vec<(usize, bool)> {
    let is_bit = value.type_of().integer_bits() == Some(1);
    let is_narrow = value.type_of().integer_bits() <= Some(64);
    let number = |at: usize| value.operands()[at].as_integer().filter(|_| is_narrow);
    let is_ruled_out = |at: usize| number(at).is_some_and(|number| (number != 0) != is_set);
    match value.opcode() {
        Opcode::Select if is_ruled_out(1) => vec![(0, false), (2, is_set)],
        Opcode::Select if is_ruled_out(2) => vec![(0, true), (1, is_set)],
        Opcode::Or if !is_set => vec![(0, false), (1, false)],
        Opcode::And if is_set => vec![(0, true), (1, true)],
        Opcode::Xor if is_bit && number(1) == Some(1) => vec![(0, !is_set)],
        Opcode::ZeroExtend | Opcode::SignExtend => vec![(0, is_set)],
        Opcode::Truncate if value.never_wraps() => vec![(0, is_set)],
        _ => Vec::new(),
    }
}

/// The value of the bit `condition` whenever `flag` is zero.
fn if_clear(condition: Value, flag: Value) -> Option<bool> {
    let known = consequences(flag, false);
    // It has the one value if the other would contradict that.
    [false, true].into_iter().find(|&truth| {
        consequences(condition, !truth)
            .into_iter()
            .any(|(it, is_set)| known.contains(&(it, !is_set)))
    })
}

/// What a counter's next value comes to.
enum Step {
    To(Value),
    /// This is added to its first operand.
    By(i64),
}

fn step_if_clear(next: Value, flag: Value) -> Option<Step> {
    match next.opcode() {
        Opcode::Select => {
            let truth = if_clear(next.operands()[0], flag)?;
            Some(Step::To(next.operands()[if truth { 1 } else { 2 }]))
        }
        Opcode::Add => {
            let added = next.operands()[1];
            let step = match added.opcode() {
                Opcode::ZeroExtend => 1,
                Opcode::SignExtend => -1,
                _ => return None,
            };
            let bit =
                Some(added.operands()[0]).filter(|it| it.type_of().integer_bits() == Some(1))?;
            if_clear(bit, flag)?.then_some(Step::By(step))
        }
        _ => None,
    }
}

/// The values of two phis of one block, edge by edge.
fn on_each_edge(counter: Value, flag: Value) -> impl Iterator<Item = (Value, Value)> {
    let flags = flag.incoming();
    counter.incoming().into_iter().map(move |(next, from)| {
        (next, flags.iter().find(|it| it.1 == from).expect("they have the same edges").0)
    })
}

fn stops(flag: Value, counter: Value) -> bool {
    flag != counter
        && matches!(flag.type_of().integer_bits(), Some(1 | 8))
        && counter.type_of().integer_bits() > Some(1)
        && on_each_edge(counter, flag).any(|(next, flag)| step_if_clear(next, flag).is_some())
}

/// For a counter and a flag, a value that equals the counter whenever the flag is zero.
#[derive(Default)]
struct PlainCounters(HashMap<(Value, Value), Value>);

impl PlainCounters {
    fn of(&mut self, counter: Value, flag: Value) -> Value {
        if let Some(&plain) = self.0.get(&(counter, flag)) {
            return plain;
        }
        let of = counter.type_of();
        let are_phis = [counter, flag].iter().all(|it| it.opcode() == Opcode::Phi);
        if are_phis && counter.block() == flag.block() {
            let plain = Builder::before(counter).phi(of);
            self.0.insert((counter, flag), plain);
            for ((next, flag), (_, from)) in on_each_edge(counter, flag).zip(counter.incoming()) {
                plain.add_incoming(self.of(next, flag), from);
            }
            return plain;
        }
        let plain = match step_if_clear(counter, flag) {
            Some(Step::To(value)) => value,
            Some(Step::By(step)) => {
                Builder::before(counter).copy(counter, &[counter.operands()[0], of.number(step)])
            }
            None => counter,
        };
        self.0.insert((counter, flag), plain);
        plain
    }
}

/// Whether `flag` is zero whenever the result of `instruction` matters.
fn is_clear_at(cfg: &Cfg, flag: Value, instruction: Value) -> bool {
    let clears = |condition, truth| consequences(condition, truth).contains(&(flag, false));
    if let [user] = instruction.users()[..]
        && instruction.opcode() == Opcode::Compare
        && user.opcode() == Opcode::Select
        && let [condition, then, _] = user.operands()[..]
        && condition != instruction
        && clears(condition, then == instruction)
    {
        return true;
    }
    let Some(block) = cfg.number_of(instruction) else { return false };
    let above =
        std::iter::successors(Some(block), |&it| (it > 0).then(|| cfg.immediate_dominator(it)));
    above.into_iter().any(|block| {
        let [before] = cfg.predecessors[block][..] else { return false };
        let branch = cfg.blocks[before].terminator();
        let [then, _] = cfg.successors[before][..] else { return false };
        branch.opcode() == Opcode::Branch && clears(branch.operands()[0], then == block)
    })
}
