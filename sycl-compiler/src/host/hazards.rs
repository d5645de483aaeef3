//! What keeps a kernel from being widened. Each reason follows "because".

use std::collections::HashSet;

use super::flow::{Flow, Node};
use super::shapes::Shapes;
use super::treatment::lane_types;
use crate::cfg::Cfg;
use crate::influence;
use crate::llvm::{Kind, Opcode, Type, Value};
use crate::passes::{BARRIER, SAME_BYTE, is_meeting};

pub(super) const SPIN_WAIT: &str = "sycl.spin_wait";

const WAITS: &str =
    "it has a loop that may wait on an atomic, which another lane would never get to change";

/// Those that show in the control flow alone.
pub(super) fn check_flow(cfg: &Cfg) -> Result<(), &'static str> {
    let meets = |block: usize| cfg.blocks[block].instructions().into_iter().any(is_meeting);
    let mut stuck = (0..cfg.blocks.len()).filter(|&block| !cfg.can_return[block]);
    if !cfg.can_return[0] || stuck.any(meets) {
        Err("it has a path that never returns")
    } else if (0..cfg.blocks.len()).any(|block| cfg.irreducible[block] && cfg.can_return[block]) {
        Err("it has a loop with two entries")
    } else {
        Ok(())
    }
}

pub(super) fn check(shapes: &Shapes<'_>) -> Result<(), &'static str> {
    let flow = &shapes.flow;
    for instruction in flow.nodes.iter().flat_map(Node::instructions) {
        let of = instruction.type_of();
        if of != Type::void() && !shapes.is_uniform(instruction) && lane_types(of).is_none() {
            return Err(
                "it computes with SIMD values, or nested structs, that cannot be taken apart",
            );
        }
        if instruction.is_call_to(SPIN_WAIT) || callee_may_wait(instruction) {
            return Err(WAITS);
        }
        let site = is_meeting(instruction).then(|| instruction.arguments().pop()).flatten();
        if instruction.is_call_to(SAME_BYTE) || site.is_some_and(|site| !shapes.is_uniform(site)) {
            return Err("it has a collective that has no form for vectors");
        }
    }
    for [start, end] in flow.loops() {
        // In the plain form, a collective lets the group's other sub-groups run.
        let nodes = &flow.nodes[start..end];
        let meetings = || nodes.iter().flat_map(Node::instructions).filter(|&it| is_meeting(it));
        let should_yield =
            meetings().next().is_some() && !meetings().any(|it| it.is_call_to(BARRIER));
        if (nodes[0].is_masked() || should_yield) && may_wait(flow, nodes) {
            return Err(WAITS);
        }
        if (start..end).any(|at| may_miss_meeting(shapes, at, [start, end])) {
            return Err("its work-items may reach a barrier in different rounds of a loop");
        }
    }
    Ok(())
}

/// Whether it can see what another work-item does meanwhile.
fn watches_others(instruction: Value) -> bool {
    let is_volatile = || instruction.opcode() == Opcode::Load && instruction.is_volatile();
    (instruction.is_atomic() || is_volatile()) && !instruction.users().is_empty()
}

/// Whether it is a call that may end only when another lane has gone on. Lanes call one at a time.
fn callee_may_wait(call: Value) -> bool {
    let defined = |call: Value| {
        call.callee().filter(|callee| callee.kind() == Kind::Function && !callee.is_declaration())
    };
    let (mut unvisited, mut seen) = (Vec::from_iter(defined(call)), HashSet::new());
    while let Some(function) = unvisited.pop() {
        let cfg = Cfg::of(function);
        let returning = (0..cfg.blocks.len()).filter(|&block| cfg.can_return[block]);
        for instruction in returning.flat_map(|block| cfg.blocks[block].instructions()) {
            if watches_others(instruction) || instruction.is_call_to(SPIN_WAIT) {
                return true;
            }
            unvisited.extend(defined(instruction).filter(|&callee| seen.insert(callee)));
        }
    }
    false
}

/// Whether what other work-items do can decide when a loop ends.
pub(super) fn may_wait(flow: &Flow, nodes: &[Node]) -> bool {
    let all = || nodes.iter().flat_map(Node::instructions);
    let mut watchers: HashSet<_> = all().filter(|&it| watches_others(it)).collect();
    while !watchers.is_empty() {
        let affected = influence::spread(&flow.cfg, |it| watchers.contains(&it));
        if nodes.iter().filter_map(Node::condition).any(|it| affected.contains(&it)) {
            return true;
        }
        // What is seen may be written, and read back.
        let writers = all().filter(|it| it.opcode() != Opcode::Load && affected.contains(it));
        let written: HashSet<_> = writers.flat_map(reached_memory).collect();
        let known = watchers.len();
        watchers.extend(all().filter(|&it| reached_memory(it).any(|at| written.contains(&at))));
        if watchers.len() == known {
            break;
        }
    }
    false
}

/// Where the pointers of an access or a call come from.
fn reached_memory(instruction: Value) -> impl Iterator<Item = Value> {
    let pointers = match instruction.opcode() {
        Opcode::Call => instruction.arguments(),
        _ => Vec::from_iter(instruction.accessed()),
    };
    pointers.into_iter().filter(|it| it.type_of() == Type::pointer()).flat_map(Value::origins)
}

/// Whether the lanes that part at node `from` could come to one meeting in different rounds of the loop.
fn may_miss_meeting(shapes: &Shapes<'_>, from: usize, [start, end]: [usize; 2]) -> bool {
    let nodes = &shapes.flow.nodes;
    if nodes[from].condition().is_none_or(|condition| shapes.is_uniform(condition)) {
        return false;
    }
    // The meetings that come first on some path, and whether the loop's end does too.
    let first_meetings = |mut unvisited: Vec<usize>| {
        let (mut seen, mut found) = (HashSet::new(), HashSet::new());
        while let Some(at) = unvisited.pop() {
            if at > end || !seen.insert(at) {
                continue;
            }
            if at == end || nodes[at].instructions().any(is_meeting) {
                found.insert(at);
            } else {
                unvisited
                    .extend(nodes[at].ways.iter().map(|way| way.node).chain(nodes[at].repeats));
            }
        }
        (found.remove(&end), found)
    };
    let (goes_round, in_this_round) =
        first_meetings(nodes[from].ways.iter().map(|way| way.node).collect());
    goes_round && !in_this_round.is_disjoint(&first_meetings(vec![start]).1)
}
