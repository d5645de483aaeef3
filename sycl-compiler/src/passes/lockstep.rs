//! Panics on hardware whose work-items run in lockstep, and cannot end one at a time.

use super::hidden_parameters;
use super::leave_host::OUT_OF_LINE_PREFIX;
use crate::call_graph;
use crate::cfg::Cfg;
use crate::llvm::{Builder, Machine, Module, Opcode, Type, Value};

pub(crate) const EXIT: &str = "sycl.exit";
const EXIT_FLAG: &str = "sycl.exit_flag";

const EXIT_IF: &str = "
    declare void @sycl.exit() noreturn
    define linkonce_odr void @sycl.exit_if(i1 %has_exited) alwaysinline {
      br i1 %has_exited, label %exit, label %carry_on
    exit:
      call void @sycl.exit()
      unreachable
    carry_on:
      ret void
    }";

/// Tells the launch that a work-item is about to panic, at the branch where that is decided.
///
/// A work-item that leaves a loop is held until its neighbours have left too. If they are waiting for
/// it, it would never get to its report.
pub(crate) fn announce_panics(module: &Module, machine: &Machine) {
    if ["sycl.leave_if_failed", "sycl.spin_wait"]
        .iter()
        .all(|name| module.calls_to(name).is_empty())
    {
        return;
    }
    machine.run(module, "function(lower-switch)");
    for function in module.definitions() {
        let cfg = Cfg::of(function);
        let is_doomed = doomed_blocks(&cfg);
        for (block, successors) in cfg.successors.iter().enumerate() {
            let &[then, otherwise] = &successors[..] else { continue };
            if !is_doomed[block] && is_doomed[then] != is_doomed[otherwise] {
                let branch = cfg.blocks[block].terminator();
                let arguments = [branch.operands()[0], Value::integer(1, is_doomed[then].into())];
                Builder::before(branch).call_by_name(
                    module,
                    "sycl.announce_if_equal",
                    Type::void(),
                    &arguments,
                );
            }
        }
    }
}

/// Those from which nothing can keep a work-item from reporting a panic. An announcement without a
/// report would end the others in silence.
fn doomed_blocks(cfg: &Cfg) -> Vec<bool> {
    let mut is_doomed = vec![false; cfg.blocks.len()];
    for block in (0..cfg.blocks.len()).rev() {
        let is_opaque = |call: &Value| call.callee().is_some() && !call.is_call_to("llvm.");
        let successors = &cfg.successors[block];
        is_doomed[block] = match cfg.blocks[block].instructions().into_iter().find(is_opaque) {
            Some(call) => call.is_call_to(OUT_OF_LINE_PREFIX),
            None => !successors.is_empty() && successors.iter().all(|&next| is_doomed[next]),
        };
    }
    is_doomed
}

/// Has each function that exits raise a flag first, at which its caller exits too.
pub(crate) fn pass_exits_up(module: &Module, machine: &Machine, entry: Value) {
    let bit = Type::integer(1);
    let flag = |builder: &Builder| builder.call_by_name(module, EXIT_FLAG, Type::pointer(), &[]);
    for function in call_graph::reaching(module, EXIT) {
        for call in function.calls() {
            let builder = Builder::before(call.next().expect("a call does not end a block"));
            let has_exited = builder.load(bit, flag(&builder));
            builder.call_by_name(module, "sycl.exit_if", Type::void(), &[has_exited]);
        }
    }
    for exit in module.calls_to(EXIT).into_iter().filter(|exit| exit.function() != entry) {
        let builder = Builder::before(exit);
        builder.store(Value::integer(1, 1), flag(&builder));
    }
    hidden_parameters::pass_down(module, entry, EXIT_FLAG, |builder| {
        let flag = builder.alloca(bit);
        builder.store(bit.zero(), flag);
        flag
    });
    module.link(machine.parse(EXIT_IF));
    machine.run(module, "always-inline");
}

/// Makes a work-item end by returning from every function that it is in.
pub(crate) fn exit_by_returning(module: &Module, machine: &Machine, entry: Value) {
    pass_exits_up(module, machine, entry);
    entry.remove_attribute("noreturn");
    for exit in module.calls_to(EXIT) {
        let end = exit.block().terminator();
        assert_eq!(end.opcode(), Opcode::Unreachable, "nothing follows an exit");
        let (builder, result) = (Builder::before(end), exit.function().signature().result());
        if result == Type::void() {
            builder.leave_with_nothing()
        } else {
            builder.leave(result.zero())
        }
        [end, exit].into_iter().for_each(Value::delete);
    }
    machine.run(module, "function(simplifycfg),globaldce");
}
