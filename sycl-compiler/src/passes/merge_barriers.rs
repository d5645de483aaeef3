//! Makes the copies of a call that reaches a barrier one call again. It runs before inlining, while
//! each copy is still a single instruction.
//!
//! Each copy jumps to a common block, which makes the call and then switches back to where it came
//! from. What cannot be merged is left for `pin_barriers` to refuse.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::isolate::{self, split_before};
use super::{MEETINGS, rivals};
use crate::cfg::Cfg;
use crate::llvm::{Builder, Machine, Module, Type, Value};

pub(crate) fn run(module: &Module, machine: &Machine) {
    let synchronising = Synchronising::find(module);
    for function in module
        .definitions()
        .into_iter()
        .filter(|function| synchronising.functions.contains(function))
    {
        let calls: Vec<_> = function
            .instructions()
            .into_iter()
            .filter(|&call| synchronising.includes(call))
            .collect();
        if calls.len() < 2 || rivals::find(&Cfg::of(function), &calls).is_empty() {
            continue;
        }
        isolate::calls(machine, function, &calls);
        let cfg = Cfg::of(function);
        let sets = rivals::find(&cfg, &calls).into_iter().flat_map(|set| by_rank(&cfg, &set));
        sets.filter(|set| can_join(&cfg, set)).collect::<Vec<_>>().iter().for_each(|set| join(set));
        machine.run_on_function(function, "sroa");
    }
}

/// The functions that may reach a barrier.
struct Synchronising {
    functions: HashSet<Value>,
    /// Whether one of them has its address taken, so that any call through a pointer may.
    includes_pointers: bool,
}

impl Synchronising {
    fn find(module: &Module) -> Self {
        let mut found = Self { functions: HashSet::new(), includes_pointers: false };
        let mut unvisited: Vec<_> =
            MEETINGS.iter().filter_map(|name| module.function(name)).collect();
        while let Some(function) = unvisited.pop() {
            if !found.functions.insert(function) {
                continue;
            }
            for user in function.users() {
                if user.callee() == Some(function) {
                    unvisited.push(user.function());
                } else if !found.includes_pointers && !is_description(user) {
                    found.includes_pointers = true;
                    let indirect =
                        module.instructions().into_iter().filter(|call| call.is_indirect_call());
                    unvisited.extend(indirect.map(Value::function));
                }
            }
        }
        found
    }

    fn includes(&self, call: Value) -> bool {
        call.callee().is_some_and(|callee| self.functions.contains(&callee))
            || self.includes_pointers && call.is_indirect_call()
    }
}

/// Every kernel's entry has its address taken there, but is not called through it.
fn is_description(user: Value) -> bool {
    user.callee().is_some_and(|callee| callee.name() == super::describe::MARKER)
}

/// Splits rivals into the first on every path, the second on every path, and so on. If some call's
/// rank depends on the path, nothing says which calls are copies, and there are no sets.
fn by_rank(cfg: &Cfg, rivals: &[Value]) -> Vec<Vec<Value>> {
    let mut passed = vec![BTreeSet::new(); cfg.blocks.len()];
    passed[0].insert(0);
    let mut ranks: BTreeMap<usize, Vec<Value>> = BTreeMap::new();
    for block in 0..cfg.blocks.len() {
        let mut counts = passed[block].clone();
        if let Some(&call) = rivals.iter().find(|&&call| cfg.number_of(call) == Some(block)) {
            let (Some(rank), true) = (counts.pop_first(), counts.is_empty()) else {
                return Vec::new();
            };
            ranks.entry(rank).or_default().push(call);
            counts.insert(rank + 1);
        }
        for &next in cfg.successors[block].iter().filter(|&&next| next > block) {
            passed[next].extend(&counts);
        }
    }
    ranks.into_values().filter(|set| set.len() > 1).collect()
}

/// Joining pulls a copy that is outside a loop into it. That is right if it was peeled off the loop's
/// last iteration, so that every iteration makes the call, or if it only leads to a panic.
fn can_join(cfg: &Cfg, set: &[Value]) -> bool {
    let blocks: Vec<_> = set.iter().filter_map(|&call| cfg.number_of(call)).collect();
    let nests: Vec<_> = blocks.iter().map(|&block| cfg.loops_around(block)).collect();
    let deepest = nests.iter().max_by_key(|nest| nest.len()).expect("a set has calls");
    nests.iter().all(|nest| deepest.starts_with(nest))
        && deepest.iter().map(|&at| &cfg.loops[at]).all(|around| {
            let avoids_calls = |from, to| around.body[to] && !blocks.contains(&from);
            let reached = cfg.reach([around.header], avoids_calls);
            let may_be_skipped =
                around.latches.iter().any(|latch| reached[*latch] && !blocks.contains(latch));
            !may_be_skipped
                || blocks.iter().all(|&block| around.body[block] || !cfg.can_return[block])
        })
}

/// The calls are isolated.
fn join(set: &[Value]) {
    let sources: Vec<_> = set.iter().map(|call| call.block()).collect();
    let continuations: Vec<_> = (set.iter().filter_map(|call| call.next()))
        .map(|after| {
            split_before(after);
            after.block()
        })
        .collect();

    let common = set[0].function().add_block();
    let builder = Builder::at_end(common);
    let positions: Vec<_> =
        (0..set.len() as u64).map(|position| Value::integer(32, position)).collect();
    let selector = builder.choose(&positions, &sources);
    let operands: Vec<_> = set.iter().map(|call| call.operands()).collect();
    let choose = |at: usize| {
        builder.choose(&operands.iter().map(|operands| operands[at]).collect::<Vec<_>>(), &sources)
    };
    let mut arguments: Vec<_> = (0..operands[0].len()).map(choose).collect();
    let callee = arguments.pop().expect("a call's last operand is its callee");
    let joined = builder.call_like(set[0], callee, &arguments);
    builder.switch(selector, &continuations);

    for (&call, &source) in set.iter().zip(&sources) {
        if call.type_of() != Type::void() {
            call.replace_with(joined);
        }
        call.delete();
        source.terminator().delete();
        Builder::at_end(source).branch(common);
    }
}
