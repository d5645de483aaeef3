//! Gives calls blocks of their own, so that a pass can rewire control around them.

use crate::llvm::{Builder, Machine, Value};

/// Afterwards `function` has no phis, and every value that crosses a block is in a new alloca. Each
/// call's block holds only loads of its operands, the call, a store of its result and a branch.
pub(crate) fn calls(machine: &Machine, function: Value, calls: &[Value]) {
    machine.run_on_function(function, "reg2mem");
    for &call in calls {
        split_before(call);
        split_before(call.next().expect("a call does not end a block"));
    }
    machine.run_on_function(function, "reg2mem");
}

/// The function has no phis.
pub(super) fn split_before(instruction: Value) {
    let (head, tail) = (instruction.block(), instruction.function().add_block());
    let builder = Builder::at_end(tail);
    head.instructions()
        .into_iter()
        .skip_while(|&earlier| earlier != instruction)
        .for_each(|moved| builder.take(moved));
    Builder::at_end(head).branch(tail);
}
