//! Finds the specialization constants in the argument block, which the runtime folds into the image.

use std::collections::BTreeSet;
use std::ops::Range;

use super::argument_block;
use crate::llvm::{Machine, Module, Opcode, Value};

/// It is given each byte of each constant.
pub(crate) const MARKER: &str = "sycl.constant";

/// Keeps the marker from getting in the optimiser's way.
pub(crate) fn prepare(module: &Module, machine: &Machine) {
    if let Some(marker) = module.function(MARKER) {
        marker.set_name("");
        module.link(machine.parse(&format!(
            "declare void @{MARKER}(i8) nounwind willreturn memory(inaccessiblemem: readwrite)
             @{MARKER}.declared = constant ptr @{MARKER}"
        )));
        marker.replace_with(module.function(MARKER).expect("it was just linked"));
    }
}

/// Removes the markers, and gives the bytes of the block that they were given.
pub(crate) fn take(module: &Module, machine: &Machine, entry: Value) -> Vec<Range<usize>> {
    let mut bytes = BTreeSet::new();
    for marker in module.calls_to(MARKER) {
        let (mut source, mut shift) = (marker.arguments()[0], 0);
        while matches!(source.opcode(), Opcode::Truncate | Opcode::ShiftRight) {
            shift += source.operands().get(1).and_then(|by| by.as_integer()).unwrap_or(0);
            source = source.operands()[0];
        }
        if marker.function() == entry {
            bytes.extend(argument_block::offset_read_by(source, entry).map(|at| at + shift / 8));
        }
        marker.delete();
    }
    let mut ranges: Vec<Range<usize>> = Vec::new();
    for byte in bytes.into_iter().map(|byte| byte as usize) {
        match ranges.last_mut().filter(|last| last.end == byte) {
            Some(last) => last.end += 1,
            None => ranges.push(byte..byte + 1),
        }
    }
    if !ranges.is_empty() {
        machine.run_on_function(entry, "instcombine");
    }
    ranges
}
