//! One thread runs a whole group, so an atomic on local or private memory needs no lock.
//!
//! It stays one instruction until the kernel is widened: lanes that name one element must take turns.

use super::step::Step;
use crate::llvm::{Builder, Machine, Module, Opcode};
use crate::passes::private_atomics::wrap;

pub(super) fn mark(step: &Step) {
    for atomic in step.function.instructions().into_iter().filter(|it| it.is_atomic()) {
        let is_own = |origin: &crate::llvm::Value| {
            origin.opcode() == Opcode::Alloca || *origin == step.local_memory
        };
        if atomic.accessed().is_some_and(|pointer| pointer.origins().iter().all(is_own)) {
            atomic.set_scope("singlethread");
        }
    }
}

/// The new functions are left to be inlined.
pub(super) fn make_plain(module: &Module, machine: &Machine, step: &Step) {
    let accesses = step.function.instructions().into_iter().filter(|it| it.accessed().is_some());
    for atomic in accesses.filter(|it| it.is_atomic() && it.has_thread_scope()) {
        let plain = wrap(module, atomic);
        machine.run_on_function(plain, "lower-atomic");
        atomic.replace_with(Builder::before(atomic).call(plain, &atomic.operands()));
        atomic.delete();
    }
}
