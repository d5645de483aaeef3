//! Leaves the formatting of floats to the host, in a kernel whose text goes nowhere but to its output.
//!
//! `sycl` offers a stand-in for each of `core`'s functions, as the operands of a marker call.

use super::formatters;
use crate::llvm::{Module, Value};

const MARKER: &str = "sycl.float_stand_ins";
/// The order of the operands.
const TYPES: [&str; 2] = ["f32", "f64"];
const TRAITS: [&str; 4] = ["Display", "Debug", "LowerExp", "UpperExp"];

/// The writers that only pass text on, unread.
const HARMLESS: [&str; 3] =
    ["sycl::kernel::print::", "core::fmt::builders::PadAdapter", "core::fmt::Formatter"];

/// `module` holds one kernel and all that it reaches.
pub(crate) fn run(module: &Module) {
    let markers = module.calls_to(MARKER);
    let Some(stand_ins) = markers.first().map(|marker| marker.arguments()) else { return };
    markers.into_iter().for_each(Value::delete);

    let is_another_writer = |function: &Value| {
        let path = function.path();
        path.contains("core::fmt::Write")
            && path.contains("write_str")
            && !HARMLESS.iter().any(|writer| path.trim_start_matches('<').starts_with(writer))
    };
    if module.functions().iter().any(is_another_writer) {
        return;
    }
    let formatted = TYPES.into_iter().flat_map(|of| TRAITS.map(|style| (of, style)));
    for (wanted, stand_in) in formatted.zip(stand_ins) {
        let is_wanted = |function: &Value| formatters::parse(&function.path()) == Some(wanted);
        for original in module.functions().into_iter().filter(is_wanted) {
            // A panic tells what a formatter is for by its name.
            let name = original.name();
            original.replace_with(stand_in);
            original.delete();
            stand_in.set_name(&name);
        }
    }
}
