//! Keeps a launch from hanging after a work-item has panicked.
//!
//! A loop with a barrier may be waiting for something that the dead work-item would have written. Each
//! iteration of such a loop therefore checks whether the launch has failed, unless its exits depend on
//! nothing that a work-item can write. A loop without an exit gets the check too, as the side effect
//! that keeps a vendor's compiler from deleting it.

use std::cell::LazyCell;

use super::leave_host::OUT_OF_LINE_PREFIX;
use super::meetings;
use crate::cfg::Cfg;
use crate::influence;
use crate::llvm::{Builder, Module, Type, Value};

pub(crate) fn run(module: &Module) {
    // A work-item that is reporting its panic must finish that.
    let is_reporter = |function: &Value| function.name().starts_with(OUT_OF_LINE_PREFIX);
    for function in module.definitions().into_iter().filter(|function| !is_reporter(function)) {
        check_loops(module, function);
    }
}

fn check_loops(module: &Module, function: Value) {
    let cfg = Cfg::of(function);
    let barriers: Vec<_> =
        meetings(module).into_iter().filter_map(|barrier| cfg.number_of(barrier)).collect();
    let affected = LazyCell::new(|| influence::spread(&cfg, influence::reads_written_memory));
    for around in &cfg.loops {
        let has_barrier = barriers.iter().any(|&block| around.body[block]);
        let leaves = |&block: &usize| {
            around.body[block]
                && cfg.successors[block]
                    .iter()
                    .any(|&next| !around.body[next] && cfg.can_return[next])
        };
        let exits: Vec<_> = (0..cfg.blocks.len())
            .filter(leaves)
            .map(|exit| cfg.blocks[exit].terminator())
            .collect();
        if exits.is_empty() || has_barrier && exits.iter().any(|exit| affected.contains(exit)) {
            Builder::before(cfg.blocks[around.header].first_after_phis()).call_by_name(
                module,
                "sycl.leave_if_failed",
                Type::void(),
                &[],
            );
        }
    }
}
