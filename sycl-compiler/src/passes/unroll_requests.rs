//! Unrolls the loops that ask for it whole, however long, so that the arrays they index can stay in
//! registers.

use crate::cfg::Cfg;
use crate::llvm::{Machine, Module};

/// Asks for the innermost loop around it.
const MARKER: &str = "sycl.unroll";

/// Turns each marker into a hint, for the optimiser to act on.
pub(crate) fn run(module: &Module, machine: &Machine) {
    while let Some(first) = module.calls_to(MARKER).first() {
        let function = first.function();
        // It leaves each loop one latch.
        machine.run_on_function(function, "loop-simplify");
        let cfg = Cfg::of(function);
        for marker in module.calls_to(MARKER).into_iter().filter(|it| it.function() == function) {
            let block = cfg.number_of(marker);
            let innermost = (cfg.loops.iter())
                .filter(|around| block.is_some_and(|block| around.body[block]))
                .min_by_key(|around| around.body.iter().filter(|&&is_inside| is_inside).count());
            for &latch in innermost.iter().flat_map(|around| &around.latches) {
                cfg.blocks[latch].terminator().set_loop_hint("llvm.loop.unroll.full", 1);
            }
            marker.delete();
        }
    }
}
