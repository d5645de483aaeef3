//! Gives every variable a place in one array of private memory. No function is recursive by now.

use std::collections::HashMap;

use crate::call_graph::CallGraph;
use crate::llvm::{Machine, Opcode, Value};
use crate::passes::leave_host::OUT_OF_LINE_PREFIX;
use crate::targets::spirv::format::BuiltIn;

pub(super) const REGISTERS: [BuiltIn; 3] =
    [BuiltIn::WorkgroupSize, BuiltIn::WorkgroupId, BuiltIn::LocalInvocationId];

pub(super) struct Frames {
    pub(super) offsets: HashMap<Value, u64>,
    pub(super) bytes: u64,
    /// The first of the words in which the entry point leaves its [`REGISTERS`], if it has real callees.
    /// PoCL would inline every function that leads to a register.
    pub(super) registers: Option<u64>,
}

impl Frames {
    /// The array starts with room for any function's result.
    pub(super) fn of(graph: &CallGraph, machine: &Machine) -> Self {
        let results =
            graph.functions.iter().map(|it| super::part_types(machine, it.signature().result()));
        let longest = results.map(|parts| parts.len()).filter(|&parts| parts > 1).max();
        let is_callee =
            |it: &Value| !it.calls().is_empty() && !it.name().starts_with(OUT_OF_LINE_PREFIX);
        let registers =
            graph.functions.iter().any(is_callee).then_some(longest.unwrap_or(0) as u64);
        let words = longest.unwrap_or(0) + registers.map_or(0, |_| 3 * REGISTERS.len());
        let mut frames = Self { offsets: HashMap::new(), bytes: 8 * words as u64, registers };
        let mut starts = vec![frames.bytes; graph.functions.len()];
        for (at, function) in graph.functions.iter().enumerate() {
            let mut end = starts[at];
            for variable in
                function.instructions().into_iter().filter(|it| it.opcode() == Opcode::Alloca)
            {
                let offset = end.next_multiple_of(variable.alignment());
                let count =
                    variable.operands()[0].as_integer().expect("Rust's variables have a size");
                frames.offsets.insert(variable, offset);
                end = offset + count * machine.size_of(variable.allocated_type());
            }
            graph.callees[at].iter().for_each(|&callee| starts[callee] = starts[callee].max(end));
            frames.bytes = frames.bytes.max(end);
        }
        frames
    }
}
