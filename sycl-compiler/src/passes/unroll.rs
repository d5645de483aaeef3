//! Unrolls small loops that load, so that several loads are in flight at once.
//!
//! LLVM does that itself only when it finds the trip count cheap, which it does not for a slice's
//! iterator.

use crate::cfg::Cfg;
use crate::llvm::{Machine, Opcode, Value};

const COUNT: u64 = 4;
const MOST_INSTRUCTIONS: usize = 64;
/// A loop with just one load needs more copies to have as much in flight.
const COUNT_IF_TINY: u64 = 8;
const TINY: usize = 20;

pub(crate) fn run(machine: &Machine, kernel: Value) {
    let cfg = Cfg::of(kernel);
    let single_blocks = cfg.loops.iter().filter(|around| around.latches == [around.header]);
    let mut has_marked = false;
    for block in single_blocks.map(|around| cfg.blocks[around.header]) {
        let body = block.instructions();
        let is_opaque = |instruction: &Value| {
            instruction.is_atomic()
                || instruction.callee().is_some_and(|callee| !callee.name().starts_with("llvm."))
        };
        // A loop that has hints has been unrolled already, or is the remainder of one that has.
        if body.len() <= MOST_INSTRUCTIONS
            && body.iter().any(|instruction| instruction.opcode() == Opcode::Load)
            && !body.iter().any(is_opaque)
            && !block.terminator().has_metadata("llvm.loop")
        {
            let loads = body.iter().filter(|i| i.opcode() == Opcode::Load).count();
            let count = if loads == 1 && body.len() <= TINY { COUNT_IF_TINY } else { COUNT };
            block.terminator().set_loop_hint("llvm.loop.unroll.count", count);
            has_marked = true;
        }
    }
    if has_marked {
        machine.run_on_function(kernel, "loop-unroll<O3>,instcombine");
    }
}
