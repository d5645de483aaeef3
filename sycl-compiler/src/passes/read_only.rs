//! Marks the loads through a `read()` accessor as invariant. They can then use a GPU's read-only
//! cache, and be scheduled past stores.

use crate::llvm::{Module, Opcode, Value};

/// Returns its argument, and promises that the launch writes nothing that is derived from it.
const MARKER: &str = "sycl.read_only";

/// Lets the marker pass through the optimiser without hindering it.
pub(crate) fn prepare(module: &Module) {
    module.function(MARKER).into_iter().for_each(make_pure);
}

/// Promises that a declared function only computes.
pub(crate) fn make_pure(function: Value) {
    function.remove_attribute("convergent");
    // With no value, `memory` says that it touches none.
    ["memory", "willreturn", "speculatable"]
        .into_iter()
        .for_each(|name| function.add_attribute(name));
}

/// Runs after the optimiser, which lays bare where each pointer comes from.
pub(crate) fn run(module: &Module) {
    let markers = module.calls_to(MARKER);
    for load in module
        .instructions()
        .into_iter()
        .filter(|load| load.opcode() == Opcode::Load && !load.is_atomic())
    {
        if load.operands()[0].origins().iter().all(|origin| markers.contains(origin)) {
            load.set_flag_metadata("invariant.load");
        }
    }
    for marker in markers {
        marker.replace_with(marker.arguments()[0]);
        marker.delete();
    }
}
