//! Brings the end of every work-item that panics up to the entry point. SPIR-V has only returns.

use super::meetings::YIELD;
use crate::call_graph::{self, CallGraph};
use crate::llvm::{Builder, Machine, Module, Opcode, Type, Value};
use crate::passes::leave_host::OUT_OF_LINE_PREFIX;
use crate::passes::lockstep::{self, EXIT};

/// Afterwards, such a work-item exits from `entry`, and no other function has an `unreachable`.
pub(super) fn raise(module: &Module, machine: &Machine, entry: Value) {
    for function in call_graph::reaching(module, YIELD).into_iter().filter(|&it| it != entry) {
        function.remove_attribute("noinline");
        function.add_attribute("alwaysinline");
    }
    machine.run(module, "always-inline,globaldce");
    if module.definitions().iter().all(|it| !it.name().starts_with(OUT_OF_LINE_PREFIX)) {
        never_leave(module);
    }
    machine.run(module, "function(instsimplify,simplifycfg,lower-switch)");

    // A function that only ever exits needs no flag to say so.
    for function in CallGraph::of(module).functions.into_iter().rev() {
        let calls = function.calls();
        let returns = |it: &Value| it.opcode() == Opcode::Return;
        if function != entry
            && !function.instructions().iter().any(returns)
            && calls.iter().all(ends_block)
        {
            make_return(function);
            for call in calls {
                call.remove_attribute("noreturn");
                Builder::before(call.block().terminator()).call_by_name(
                    module,
                    EXIT,
                    Type::void(),
                    &[],
                );
            }
        }
    }
    lockstep::pass_exits_up(module, machine, entry);
    module.definitions().into_iter().filter(|&function| function != entry).for_each(make_return);
}

fn ends_block(call: &Value) -> bool {
    call.next().is_some_and(|end| end.opcode() == Opcode::Unreachable)
}

/// In a kernel that cannot panic, no work-item has cause to leave a loop early.
fn never_leave(module: &Module) {
    for exit in module.calls_to(EXIT) {
        for branch in exit.function().blocks().into_iter().map(|block| block.terminator()) {
            let ways = branch.block().successors();
            if branch.opcode() == Opcode::Branch && ways.len() == 2 && ways.contains(&exit.block())
            {
                branch.set_operand(0, Value::integer(1, (ways[0] != exit.block()).into()));
            }
        }
    }
}

/// Has `function` return where it would exit.
pub(super) fn make_return(function: Value) {
    function.remove_attribute("noreturn");
    let result = function.signature().result();
    for instruction in function.instructions() {
        match instruction.opcode() {
            Opcode::Unreachable if result == Type::void() => {
                Builder::before(instruction).leave_with_nothing()
            }
            Opcode::Unreachable => Builder::before(instruction).leave(result.zero()),
            _ if instruction.callee().is_some_and(|callee| callee.name() == EXIT) => {}
            _ => continue,
        }
        instruction.delete();
    }
}
