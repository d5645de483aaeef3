//! Moves the arithmetic at the end of a short loop in front of the loop's tests.
//!
//! A CPU's driver would make it wait for the mask of the lanes that go on, which doubles a turn's time.

use crate::cfg::Cfg;
use crate::llvm::Opcode::*;
use crate::llvm::{Builder, Kind, Module, Value};

/// In the whole loop. The last turn computes those that move in vain.
const MOST_INSTRUCTIONS: usize = 32;

pub(super) fn hoist(module: &Module) {
    for cfg in module.definitions().into_iter().map(Cfg::of) {
        for around in &cfg.loops {
            let inside = (0..cfg.blocks.len()).filter(|&at| around.body[at]);
            let size: usize = inside.map(|at| cfg.blocks[at].instructions().len()).sum();
            let [latch] = around.latches[..] else { continue };
            if latch == around.header || size > MOST_INSTRUCTIONS {
                continue;
            }
            let is_ready = |operand: Value| {
                operand.kind() != Kind::Instruction
                    || cfg
                        .number_of(operand)
                        .is_some_and(|at| at == around.header || !around.body[at])
            };
            let builder = Builder::before(cfg.blocks[around.header].terminator());
            for instruction in cfg.blocks[latch].instructions() {
                if is_float_arithmetic(instruction)
                    && instruction.operands().into_iter().all(is_ready)
                {
                    builder.take(instruction);
                }
            }
        }
    }
}

fn is_float_arithmetic(instruction: Value) -> bool {
    matches!(instruction.opcode(), FloatAdd | FloatSubtract | FloatMultiply | FloatNegate)
        || instruction.intrinsic().is_some_and(|name| name == "fma" || name == "fmuladd")
}
