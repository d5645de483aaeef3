//! Finds the loops in which a group's chunks should take turns.
//!
//! In a grid-stride loop, neighbouring chunks read neighbouring memory in the same round. If each ran the
//! whole loop alone, every page would have left the TLB before the next chunk came for its share.

use super::flow::Node;
use super::hazards::may_wait;
use super::prefetch::MAY_STRIDE;
use super::shapes::Shapes;
use super::treatment::Treatment;
use crate::llvm::{Opcode, Value};
use crate::passes::BARRIER;

/// Ends a turn. It splits a step as a barrier does, but the other chunks need not come to it.
pub(super) const PAUSE: &str = "sycl.barrier.pause";
/// The rounds in a turn: enough to hide the switch, and few enough for the caches.
pub(super) const ROUNDS: u64 = 64;

/// Whether the loop of a grouped kernel that starts and ends at these nodes is one.
pub(super) fn are_taken_in(shapes: &Shapes<'_>, [start, end]: [usize; 2]) -> bool {
    let nodes = &shapes.flow.nodes;
    let inside = || nodes[start..end].iter().flat_map(Node::instructions);
    let strides = |it: Value| {
        it.has_metadata(MAY_STRIDE) && matches!(shapes.treatment(it), Treatment::Rows { step: 1.. })
    };
    // Each chunk that waits would need a copy of them.
    let has_arrays =
        nodes.iter().flat_map(Node::instructions).any(|it| it.opcode() == Opcode::Alloca);
    // It could be waiting for a chunk that has paused.
    let waits = |[start, end]: [usize; 2]| may_wait(&shapes.flow, &nodes[start..end]);
    // Going on in an inner loop would give the outer one a second entry.
    nodes[start].depth == 1
        && inside().any(strides)
        && !inside().any(|it| it.is_call_to(BARRIER))
        && !has_arrays
        && !shapes.flow.loops().any(waits)
}
