//! Finds the loads of global memory whose later addresses can be guessed.
//!
//! A processor's own prefetcher stops at the end of a page. A GPU's grid-stride loop may leave it in every
//! round.

use super::flow::Node;
use super::shapes::{Shapes, small_constant};
use crate::llvm::{Opcode, Value};

/// Marks a load in such a loop.
pub(super) const MAY_STRIDE: &str = "sycl.may_stride";

/// Marks a load that each work-item does once. Later chunks most likely read on from there.
pub(super) const READS_ON: &str = "sycl.reads_on";

/// How far an address is taken apart.
const DEPTH: u32 = 7;

/// `outer` loops surround the whole kernel.
pub(super) fn mark(shapes: &Shapes<'_>, outer: u32) {
    let once_each = shapes.flow.nodes.iter().filter(|node| node.depth == outer);
    global_loads(once_each).for_each(|load| load.set_flag_metadata(READS_ON));
    for [start, end] in shapes.flow.loops() {
        let nodes = &shapes.flow.nodes[start..end];
        let own = nodes.iter().filter(|node| node.depth == nodes[0].depth && node.depth > outer);
        let counters = nodes[0].blocks[0].phis();
        let strides = |load: &Value| motion(load.operands()[0], &counters, DEPTH) == Motion::Far;
        global_loads(own).filter(strides).for_each(|load| load.set_flag_metadata(MAY_STRIDE));
    }
}

fn global_loads<'a>(nodes: impl Iterator<Item = &'a Node>) -> impl Iterator<Item = Value> {
    let loads = nodes.flat_map(Node::instructions).filter(|it| it.opcode() == Opcode::Load);
    loads.filter(|load| load.operands()[0].origins().iter().all(|it| it.opcode() == Opcode::Load))
}

/// How a value changes from one round to the next.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
enum Motion {
    Still,
    /// By a constant.
    Near,
    /// By the same amount each time, which only a launch knows.
    Far,
}

fn motion(value: Value, counters: &[Value], depth: u32) -> Motion {
    let has_constant =
        |value: Value| value.operands().iter().any(|&it| small_constant(it).is_some());
    let of_operands = || {
        let each = value.operands().into_iter().map(|it| motion(it, counters, depth - 1));
        each.max().unwrap_or(Motion::Still)
    };
    match value.opcode() {
        _ if depth == 0 => Motion::Still,
        Opcode::Phi if counters.contains(&value) => {
            let is_step = |next: &Value| {
                matches!(next.opcode(), Opcode::Add | Opcode::ElementPointer)
                    && next.operands().contains(&value)
            };
            let step = value.operands().into_iter().find(is_step);
            step.map_or(
                Motion::Still,
                |it| if has_constant(it) { Motion::Near } else { Motion::Far },
            )
        }
        Opcode::Multiply if !has_constant(value) && of_operands() > Motion::Still => Motion::Far,
        Opcode::Add
        | Opcode::Subtract
        | Opcode::Multiply
        | Opcode::ShiftLeft
        | Opcode::ElementPointer
        | Opcode::ZeroExtend
        | Opcode::SignExtend => of_operands(),
        _ => Motion::Still,
    }
}
