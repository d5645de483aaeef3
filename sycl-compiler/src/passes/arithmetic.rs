//! Applies the `fma` and `fast_math` options.

use super::describe::Arithmetic;
use crate::llvm::Module;

const REASSOCIATE: u32 = 1 << 0;
const NO_SIGNED_ZEROS: u32 = 1 << 3;
const RECIPROCAL: u32 = 1 << 4;
pub(crate) const CONTRACT: u32 = 1 << 5;
const APPROXIMATE: u32 = 1 << 6;

/// Runs before the builtins are linked, which must stay exact.
pub(crate) fn run(module: &Module, arithmetic: Arithmetic) {
    let flags = match arithmetic {
        Arithmetic::Strict => return,
        Arithmetic::Fma => CONTRACT,
        // Not the flags that rule out NaN and infinity: they make those values undefined behaviour.
        Arithmetic::Fast => REASSOCIATE | NO_SIGNED_ZEROS | RECIPROCAL | CONTRACT | APPROXIMATE,
    };
    module
        .instructions()
        .into_iter()
        .for_each(|instruction| instruction.add_fast_math_flags(flags));
}
