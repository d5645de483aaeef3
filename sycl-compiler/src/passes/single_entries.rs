//! Gives each loop one entry, as SPIR-V's consumers and AMD's back end need.

use crate::cfg::Cfg;
use crate::llvm::{Machine, Module};

/// Values pass through memory meanwhile. LLVM's `fix-irreducible` gives a phi a stale value if one
/// block branches to two of a loop's entries, and only one of those edges is redirected.
pub(crate) fn run(module: &Module, machine: &Machine) {
    for function in module.definitions() {
        if Cfg::of(function).irreducible.contains(&true) {
            machine.run_on_function(
                function,
                "lower-switch,reg2mem,fix-irreducible,lower-switch,mem2reg",
            );
        }
    }
}
