//! Keeps a launch from hanging after a work-item has panicked.
//!
//! A loop with a barrier may be waiting for something that the dead work-item would have written. Each
//! iteration of such a loop therefore checks whether the launch has failed, unless its exits depend
//! only on ids and arguments. A loop without an exit gets the check too, as the side effect that keeps
//! a vendor's compiler from deleting it.

use std::collections::HashSet;

use super::BARRIER;
use crate::cfg::{Cfg, Loop};
use crate::llvm::{Builder, Kind, Module, Opcode, Type, Value};

pub(crate) fn run(module: &Module, kernel: Value) {
    let cfg = Cfg::of(kernel);
    let barriers: Vec<_> =
        module.calls_to(BARRIER).into_iter().filter_map(|barrier| cfg.number_of(barrier)).collect();
    for around in &cfg.loops {
        let has_barrier = barriers.iter().any(|&block| around.body[block]);
        let leaves = |&block: &usize| {
            around.body[block]
                && cfg.successors[block]
                    .iter()
                    .any(|&next| !around.body[next] && cfg.can_return[next])
        };
        let exits: Vec<_> = (0..cfg.blocks.len()).filter(leaves).collect();
        if exits.is_empty() || has_barrier && !is_counted(&cfg, around, &exits) {
            let start = cfg.blocks[around.header]
                .instructions()
                .into_iter()
                .find(|first| first.opcode() != Opcode::Phi);
            Builder::before(start.expect("a block has a terminator")).call_by_name(
                module,
                "sycl.leave_if_failed",
                Type::void(),
                &[],
            );
        }
    }
}

/// Whether the loop runs as often as it would have, whatever is in memory.
fn is_counted(cfg: &Cfg, around: &Loop, exits: &[usize]) -> bool {
    let is_always_tested =
        |&exit: &usize| around.latches.iter().all(|&latch| cfg.dominates(exit, latch));
    let mut unvisited: Vec<_> = exits.iter().map(|&exit| cfg.blocks[exit].terminator()).collect();
    let mut visited = HashSet::new();
    while let Some(value) = unvisited.pop() {
        let Some(block) = (value.kind() == Kind::Instruction && visited.insert(value))
            .then(|| cfg.number_of(value))
            .flatten()
        else {
            continue;
        };
        if reads_shared_memory(value) {
            return false;
        }
        unvisited.extend(value.operands());
        if value.opcode() == Opcode::Phi {
            unvisited.extend(deciding_branches(cfg, block));
        }
    }
    exits.iter().all(is_always_tested)
}

fn reads_shared_memory(instruction: Value) -> bool {
    match instruction.opcode() {
        Opcode::Load => {
            instruction.operands()[0].origins().iter().any(|origin| origin.kind() != Kind::Argument)
        }
        Opcode::AtomicUpdate | Opcode::CompareExchange => true,
        Opcode::Call => {
            instruction.callee().is_some_and(|callee| !callee.name().starts_with("llvm."))
        }
        _ => false,
    }
}

/// The branches that may decide by which edge control reaches `block`, bounds checks aside.
fn deciding_branches(cfg: &Cfg, block: usize) -> impl Iterator<Item = Value> {
    let closed = cfg.loops.iter().find(|around| around.header == block && around.latches.len() > 1);
    let earlier = cfg.immediate_dominators[block]..block;
    let candidates = (0..cfg.blocks.len())
        .filter(move |at| earlier.contains(at) || closed.is_some_and(|around| around.body[*at]));
    let has_a_choice =
        |&at: &usize| cfg.successors[at].iter().filter(|&&next| cfg.can_return[next]).count() > 1;
    candidates.filter(has_a_choice).map(|at| cfg.blocks[at].terminator())
}
