//! Inlines everything, without changing the shape of any loop.

use crate::llvm::{Kind, Machine, Module};

/// How many layers of trait objects and function pointers are looked through.
const ROUNDS: usize = 6;

pub(crate) fn run(module: &Module, machine: &Machine) {
    machine.run(module, "always-inline,globaldce,function(sroa)");
    for _ in 0..ROUNDS {
        let has_body = |callee: crate::llvm::Value| match callee.kind() {
            Kind::Function => !callee.is_declaration(),
            kind => kind == Kind::Instruction,
        };
        if !module.instructions().iter().any(|call| call.callee().is_some_and(has_body)) {
            break;
        }
        // Inlining has made more pointers constant, and so more calls direct.
        machine.run(
            module,
            "function(early-cse<memssa>,instsimplify),always-inline,globaldce,function(sroa)",
        );
    }
}
