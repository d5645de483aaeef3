//! Finds the stores that may go past the caches, in a launch whose output would not fit them anyway.
//!
//! An ordinary store first reads its cache line from memory, only to overwrite it.

use std::collections::HashSet;

use super::flow::Node;
use super::shapes::Shapes;
use crate::llvm::{Opcode, Value};

/// Marks such a store.
pub(super) const MAY_STREAM: &str = "sycl.may_stream";

/// For a kernel over a plain range.
pub(super) fn mark(shapes: &Shapes<'_>) {
    let nodes = &shapes.flow.nodes;
    let all = || nodes.iter().flat_map(Node::instructions);
    // Neither a release nor anything in a call would order such stores.
    if all().any(|it| it.is_atomic() || it.callee().is_some() && it.intrinsic().is_none()) {
        return;
    }
    let origins = |access: Value| access.accessed().map(Value::origins).unwrap_or_default();
    let read: HashSet<_> =
        all().filter(|it| it.opcode() == Opcode::Load).flat_map(origins).collect();
    // The loop over chunks is the only one around these.
    let once_each = nodes.iter().filter(|node| node.depth == 1).flat_map(Node::instructions);
    for store in once_each.filter(|it| it.opcode() == Opcode::Store) {
        if origins(store)
            .iter()
            .all(|origin| origin.opcode() == Opcode::Load && !read.contains(origin))
        {
            store.set_flag_metadata(MAY_STREAM);
        }
    }
}
