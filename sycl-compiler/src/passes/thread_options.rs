//! Sends each way out of an iterator's `next` straight to the code that matches on its `Option`.
//!
//! O3 threads no jumps for a GPU, and without that cannot count the rounds of some nested loops.

use super::meetings;
use crate::llvm::{Machine, Module, Opcode, Value};

pub(super) fn run(module: &Module, machine: &Machine, function: Value) {
    let is_exchange =
        |it: Value| matches!(it.opcode(), Opcode::AtomicUpdate | Opcode::CompareExchange);
    // Work-items that may wait for each other must keep to the paths that were written.
    if meetings(module).is_empty() && !module.instructions().into_iter().any(is_exchange) {
        // No jump is threaded into a loop's header, so an inner loop needs an exit of its own.
        machine.run_as_if_uniform(function, "loop-simplify,jump-threading");
    }
}
