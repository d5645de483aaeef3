//! Optimises one work-item's code, which is the same for every instruction set.

use super::hazards::SPIN_WAIT;
use super::step::{self, WORK_ITEM};
use crate::cfg::Cfg;
use crate::llvm::{Builder, Machine, Module, Type, Value};
use crate::passes::describe::{Kernel, OnCpu};
use crate::passes::{
    Refusal, atomics, constants, fault_checks, hidden_parameters, leave_host, legality,
    library_calls, meetings, pin_barriers, read_only,
};
use crate::pipeline::{self, BODY, link_if_used};
use crate::support::Support;
use crate::targets::{MAX_GROUP_SIZE, racing_accesses};

/// Leaves [`WORK_ITEM`] in `module`, or says why the kernel can have no image.
pub(super) fn prepare(
    module: &Module,
    kernel: &Kernel,
    support: &Support<'_>,
    machine: &Machine,
) -> Result<(), String> {
    if kernel.prints {
        return Err("it prints".into());
    } else if kernel.on_cpu == OnCpu::Never {
        return Err("it is written for GPUs".into());
    }
    let volume = |size: [u64; 3]| size.into_iter().fold(1, u64::saturating_mul);
    if kernel.required_size.is_some_and(|size| volume(size) > MAX_GROUP_SIZE) {
        return Err("its required work-group size is beyond the CPU's limit".into());
    }
    let explain = |refusal: Refusal| format!("it {}", refusal.problem);
    let depths = pipeline::prepare(module, kernel, support).map_err(explain)?;
    let waits = module.calls_to(SPIN_WAIT);
    if !waits.is_empty() && kernel.required_size != Some([1; 3]) {
        return Err("it calls `spin_wait`, and may be waiting for its own group".into());
    }
    for wait in waits {
        Builder::before(wait).call_by_name(module, "sycl.leave_if_failed", Type::void(), &[]);
    }
    module.calls_to(constants::MARKER).into_iter().for_each(Value::delete);

    machine.adopt(module);
    module.link(machine.parse(&step::work_item(kernel, BODY)));
    let work_item = module.function(WORK_ITEM).expect("it was just linked");
    let link = || {
        let builtins = support.builtins().clone();
        machine.adopt(&builtins);
        link_if_used(module, builtins);
        let size = kernel.sub_group_size;
        let size = format!("define i32 @sycl.sub_group_size() {{ ret i32 {size} }}\n");
        link_if_used(
            module,
            machine.parse(&(size + &racing_accesses() + include_str!("intrinsics.ll"))),
        );
        leave_host::keep_only(module, machine, &[work_item]);
        machine.run(module, "always-inline,globaldce");
        // A share starts with the launch's header.
        hidden_parameters::pass_down(module, work_item, hidden_parameters::HEADER, |_| {
            work_item.parameters()[1]
        });
    };
    link();
    if let Some(scratch) = module.function("sycl.scratch") {
        read_only::make_pure(scratch);
    }
    forbid_peeling(module, work_item);
    machine.run(module, "thinlto-pre-link<O2>");

    pin_barriers::unpin(module, work_item, &depths).map_err(explain)?;
    atomics::take_system_scope(module);
    read_only::run(module);
    fault_checks::run(module);
    // The optimiser may have made more of them.
    library_calls::run(module);
    link();
    legality::check(module, "sycl.").map_err(explain)?;
    module.remove_debug_information();
    Ok(())
}

/// Work-items may come to a meeting in different rounds, if LLVM has made one loop of two. They must
/// not find different copies of it.
fn forbid_peeling(module: &Module, function: Value) {
    let cfg = Cfg::of(function);
    let blocks: Vec<_> = meetings(module).into_iter().filter_map(|it| cfg.number_of(it)).collect();
    for around in cfg.loops.iter().filter(|around| blocks.iter().any(|&block| around.body[block])) {
        let ends = around.latches.iter().map(|&latch| cfg.blocks[latch].terminator());
        let unhinted = ends.filter(|end| !end.has_metadata("llvm.loop"));
        unhinted.for_each(|end| end.set_loop_hint("llvm.loop.peeled.count", 1 << 16));
    }
}

/// A group of one work-item can only be waiting for another thread.
pub(super) fn link_spin_wait(module: &Module, machine: &Machine) {
    let yielding = format!(
        "declare i32 @sched_yield() nounwind
         define void @{SPIN_WAIT}() {{
           call i32 @sched_yield()
           ret void
         }}"
    );
    link_if_used(module, machine.parse(&yielding));
}
