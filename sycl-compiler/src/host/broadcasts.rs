//! Lets a load that may race go straight into all lanes of a register.
//!
//! Such a load is frozen, and the back end then takes it through a scalar register. But once the optimiser
//! is done it gives one definite value anyway, if no store in its block can be forwarded to it.

use super::treatment::is_lanewise_call;
use crate::llvm::{Opcode, Value};

/// No optimiser may follow.
pub(super) fn run(function: Value) {
    for block in function.blocks() {
        let may_write = |it: &Value| {
            it.opcode() != Opcode::Load && it.accessed().is_some()
                || it.callee().is_some() && !is_lanewise_call(*it)
        };
        let early: Vec<_> =
            block.instructions().into_iter().take_while(|it| !may_write(it)).collect();
        let is_needless = |freeze: &Value| {
            let (value, lanes) = (freeze.operands()[0], freeze.type_of().lanes());
            lanes.is_some_and(|lanes| (0..lanes).all(|lane| is_broadcast(value, lane, &early)))
        };
        let freezes = early.iter().copied().filter(|it| it.opcode() == Opcode::Freeze);
        for freeze in Vec::from_iter(freezes.filter(is_needless)) {
            freeze.replace_with(freeze.operands()[0]);
            freeze.delete();
        }
    }
}

/// Whether that lane of `vector` is a copy of a scalar load among `early`.
fn is_broadcast(vector: Value, lane: u32, early: &[Value]) -> bool {
    match vector.opcode() {
        Opcode::Pick => vector.picked(lane).is_some_and(|(from, at)| is_broadcast(from, at, early)),
        Opcode::WithLane => matches!(vector.operands()[..], [_, scalar, at]
            if at.as_integer() == Some(lane.into()) && scalar.opcode() == Opcode::Load && early.contains(&scalar)),
        _ => false,
    }
}
