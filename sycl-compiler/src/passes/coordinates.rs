//! The markers that keep a work-item's position, and its group's, recognisable through the optimiser.

use crate::llvm::{Module, Value};
use crate::tuning::term::Term;

/// Each takes an axis and a number, and returns the number.
const POSITION: &str = "sycl.position";
const GROUP_POSITION: &str = "sycl.group_position";

/// Lets the markers pass through the optimiser without hindering it.
pub(crate) fn prepare(module: &Module) {
    let markers = [POSITION, GROUP_POSITION].into_iter().filter_map(|name| module.function(name));
    for marker in markers {
        marker.remove_attribute("convergent");
        // Not `speculatable`: a marker's range holds only where it is.
        ["memory", "willreturn"].into_iter().for_each(|name| marker.add_attribute(name));
    }
}

pub(crate) fn markers(module: &Module) -> Vec<Value> {
    [module.calls_to(POSITION), module.calls_to(GROUP_POSITION)].concat()
}

pub(crate) fn marked_by(call: Value) -> Option<Term> {
    let coordinate = match call.callee()?.name().as_str() {
        POSITION => Term::Position,
        GROUP_POSITION => Term::GroupId,
        _ => return None,
    };
    Some(coordinate(call.arguments()[0].as_integer()? as u8))
}

pub(crate) fn remove_markers(module: &Module) {
    for marker in markers(module) {
        marker.replace_with(marker.arguments()[1]);
        marker.delete();
    }
}
