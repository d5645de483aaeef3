//! Estimates whether widening pays, and how wide to go.

use std::collections::HashSet;

use super::flow::Node;
use super::instruction_set::InstructionSet;
use super::shapes::{Shape, Shapes};
use super::treatment::{Treatment, is_lanewise_call, is_private, lane_types};
use crate::cfg::Cfg;
use crate::llvm::{Opcode, Value};
use crate::passes::describe::Kernel;
use crate::passes::is_meeting;
use crate::passes::leave_host::RARE_PREFIX;

/// How often a loop is taken to run.
const ROUNDS: f64 = 8.0;
/// What an access costs a lane, in scalar instructions, if its address has nothing to do with the rest.
const GATHER: f64 = 2.5;
/// Moving the operands out of their vectors, the loop, and the instruction itself.
const EACH_LANE: f64 = 4.0;
/// A scalar loop that reads one element of each cache line, where a chunk would read them all.
const WASTED_LINE: f64 = 8.0;
/// The instructions, times the registers that each takes, beyond which compiling takes too long.
const LONGEST: usize = 3000;
/// With fewer instructions and no loop, the processor overlaps one chunk with the next.
const OVERLAPPED: usize = 120;

/// The scalar instructions that take about as long as waking a thread.
const WORTH_A_THREAD: usize = 40_000;

/// `outer` loops surround the whole kernel.
pub(super) fn pays(shapes: &Shapes<'_>, set: &InstructionSet, outer: u32) -> bool {
    // What is done lane by lane gets no cheaper in wider registers, and more of their lanes idle.
    let (flow, lanes) = (&shapes.flow, f64::from(set.lanes.min(8)));
    // The chunk stays in such a loop for as long as its slowest lane.
    let uneven: Vec<_> = flow
        .loops()
        .filter(|&[start, _]| {
            start > 0 && flow.nodes[start].waiting != flow.nodes[start - 1].waiting
        })
        .collect();
    let (mut scalar, mut wide) = (0.0, 0.0);
    for (at, node) in flow.nodes.iter().enumerate() {
        let rounds = ROUNDS.powi(node.depth as i32);
        let is_uneven = uneven.iter().any(|&[start, end]| (start..end).contains(&at));
        for instruction in node.instructions() {
            let (alone, together) = match instruction.opcode() {
                Opcode::Phi | Opcode::Return => (0.0, 0.0),
                Opcode::Branch => (1.0, 2.0 / lanes),
                _ => costs(shapes, instruction, lanes, node.depth > outer),
            };
            scalar += rounds * alone;
            wide += rounds * together * if is_uneven { 2.0 } else { 1.0 };
        }
    }
    wide < scalar
}

/// What one lane pays for it in a scalar loop, and in a chunk.
fn costs(shapes: &Shapes<'_>, instruction: Value, lanes: f64, is_in_loop: bool) -> (f64, f64) {
    let mut types = instruction.operands().into_iter().chain([instruction]).map(Value::type_of);
    let is_huge = types.any(|of| of.integer_bits() > Some(64));
    match shapes.treatment(instruction) {
        Treatment::Private => (0.0, 0.0),
        Treatment::Once | Treatment::Bases | Treatment::LastLane => (1.0, 1.0 / lanes),
        Treatment::Lanewise if is_huge => (2.0, 2.0 * EACH_LANE),
        Treatment::Lanewise => (1.0, f64::from(registers(instruction).max(1)) / lanes),
        Treatment::Rows { step } => {
            let is_wasteful = is_in_loop && step != 0 && !is_private(instruction);
            (if is_wasteful { WASTED_LINE } else { 1.0 }, (1 + 2 * step.abs()) as f64 / lanes)
        }
        Treatment::Scattered { .. } => (1.0, GATHER),
        // In a scalar loop, each of them saves and restores a work-item, or locks the bus.
        Treatment::Meeting | Treatment::Combined => (WASTED_LINE, WASTED_LINE / lanes),
        Treatment::EachLane => (EACH_LANE - 1.0, EACH_LANE),
    }
}

/// How many a varying value takes, for each that an `f32` does.
fn registers(value: Value) -> u32 {
    let fields = lane_types(value.type_of()).unwrap_or_default();
    fields.iter().filter_map(|field| field.scalar_bits()).map(|bits| bits / 32).sum()
}

/// The fewest work-items that take a few microseconds, if `work_item` has no loop that could take longer.
pub(super) fn least_piece(work_item: Value, kernel: &Kernel, is_wide: bool) -> usize {
    let cfg = Cfg::of(work_item);
    let returning = (0..cfg.blocks.len()).filter(|&block| cfg.can_return[block]);
    let all: Vec<_> = returning.flat_map(|block| cfg.blocks[block].instructions()).collect();
    let is_opaque = |&it: &Value| {
        let is_short = ["llvm.assume", RARE_PREFIX].iter().any(|name| it.is_call_to(name));
        it.callee().is_some() && !is_lanewise_call(it) && !is_short
    };
    let has_loop =
        cfg.loops.len() > usize::from(!kernel.is_grouped) || cfg.irreducible.contains(&true);
    if has_loop || all.iter().any(is_opaque) {
        return 1;
    }
    (WORTH_A_THREAD * if is_wide { 8 } else { 1 } / all.len().max(1)).max(1)
}

/// How many registers wide a chunk should be. More of them hide more latency, until they spill.
pub(super) fn breadth(shapes: &Shapes<'_>, set: &InstructionSet, outer: u32) -> u32 {
    let flow = &shapes.flow;
    let is_varying = |value: &Value| shapes.of(*value) == Shape::Varying;
    // In halves: what a loop only reads can be an operand in memory.
    let held = |[start, end]: [usize; 2]| {
        let inside: HashSet<_> =
            flow.nodes[start..end].iter().flat_map(Node::instructions).collect();
        let operands =
            inside.iter().filter(|it| it.opcode() != Opcode::Phi).flat_map(|it| it.operands());
        let read: HashSet<_> = operands.filter(|it| !inside.contains(it)).collect();
        let carried = flow.nodes[start].blocks[0].phis().into_iter().filter(is_varying);
        2 * carried.map(registers).sum::<u32>()
            + read.into_iter().filter(is_varying).map(registers).sum::<u32>()
    };
    let most_held =
        flow.loops().filter(|&[start, _]| flow.nodes[start].depth > outer).map(held).max();
    let all: Vec<_> = flow.nodes.iter().flat_map(Node::instructions).collect();
    let overlaps_by_itself =
        most_held.is_none() && all.len() < OVERLAPPED && !all.iter().any(|&it| is_meeting(it));
    let widest = if overlaps_by_itself { 2 } else { 4 };
    let fits = |&breadth: &u32| {
        breadth <= widest
            && breadth * most_held.unwrap_or(0) <= 2 * set.registers
            && breadth as usize * all.len() <= LONGEST
    };
    [4, 2].into_iter().find(fits).unwrap_or(1)
}
