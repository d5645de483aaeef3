//! Finds the barriers that a group's living work-items provably reach together. A target may have a
//! cheaper instruction for those.

use super::BARRIER;
use crate::cfg::Cfg;
use crate::influence;
use crate::llvm::{Module, Value};

/// `local_id_prefix` starts the names of the intrinsics that read a work-item's position in its group.
pub(crate) fn run(module: &Module, kernel: Value, local_id_prefix: &str) {
    let Some(barrier) = module.function(BARRIER) else { return };
    let cfg = Cfg::of(kernel);
    let varying = influence::spread(&cfg, |instruction| {
        influence::reads_written_memory(instruction)
            || instruction.callee().is_some_and(|callee| callee.name().starts_with(local_id_prefix))
    });
    let uniform = module.declare("sycl.uniform_barrier", barrier.signature());
    for call in module.calls_to(BARRIER) {
        if !varying.contains(&call)
            && cfg.number_of(call).is_some_and(|block| cfg.can_return[block])
        {
            call.set_callee(uniform);
        }
    }
}
