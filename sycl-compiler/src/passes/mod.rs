//! The transformations and checks, one a file. The pipeline gives their order.

pub(crate) mod argument_block;
pub(crate) mod arithmetic;
pub(crate) mod atomics;
pub(crate) mod checking;
pub(crate) mod constants;
pub(crate) mod coordinates;
pub(crate) mod describe;
pub(crate) mod fault_checks;
pub(crate) mod formatters;
pub(crate) mod free_arrays;
pub(crate) mod hidden_parameters;
pub(crate) mod host_processor;
pub(crate) mod inclusive_ranges;
pub(crate) mod indirect_calls;
pub(crate) mod inline;
pub(crate) mod isolate;
pub(crate) mod leave_host;
pub(crate) mod legality;
pub(crate) mod library_calls;
pub(crate) mod local_limits;
pub(crate) mod lockstep;
pub(crate) mod math_calls;
pub(crate) mod merge_barriers;
pub(crate) mod narrow_comparisons;
pub(crate) mod panics;
pub(crate) mod pin_barriers;
pub(crate) mod printed_floats;
pub(crate) mod private_atomics;
pub(crate) mod read_only;
pub(crate) mod recursion;
pub(crate) mod reserved_memory;
mod rivals;
pub(crate) mod single_entries;
mod thread_options;
pub(crate) mod uniform_barriers;
pub(crate) mod unroll;
pub(crate) mod unroll_requests;

use crate::llvm::{Module, Value};

/// The name under which `sycl`'s barrier stays opaque until the optimiser is done.
pub(crate) const BARRIER: &str = "sycl.barrier";
pub(crate) const SUB_GROUP_BARRIER: &str = "sycl.sub_group_barrier";
pub(crate) const SHUFFLE: &str = "sycl.shuffle";
pub(crate) const BALLOT: &str = "sycl.ballot";
pub(crate) const SAME_BYTE: &str = "sycl.same_byte";

/// The calls at which work-items wait for each other. All that guards a barrier guards each of them.
const MEETINGS: [&str; 5] = [BARRIER, SUB_GROUP_BARRIER, SHUFFLE, BALLOT, SAME_BYTE];

pub(crate) fn is_meeting(instruction: Value) -> bool {
    instruction.callee().is_some_and(|callee| MEETINGS.contains(&callee.name().as_str()))
}

pub(crate) fn meetings(module: &Module) -> Vec<Value> {
    MEETINGS.iter().flat_map(|name| module.calls_to(name)).collect()
}

/// Why a kernel cannot be compiled.
pub(crate) struct Refusal {
    /// It follows the kernel's name, as in "allocates memory".
    pub(crate) problem: String,
    /// From the kernel inwards, one line a call.
    pub(crate) calls: Vec<String>,
    pub(crate) help: &'static str,
}

impl Refusal {
    fn at(instruction: Value, problem: impl Into<String>, help: &'static str) -> Self {
        let chain = calls_leading_to(instruction);
        let frames =
            chain.iter().flat_map(|call| call.frames().into_iter().zip(call.frame_functions()));
        let is_ours = |function: &str| function.trim_start_matches('<').starts_with("sycl::");
        let mut frames: Vec<_> = frames.rev().filter(|(_, function)| !is_ours(function)).collect();
        // A named kernel is a closure that calls a function of its own name, within that name.
        if let [(_, closure), (_, function), ..] = &mut frames[..]
            && let Some((outer, name)) =
                function.split('<').next().and_then(|f| f.rsplit_once("::"))
            && outer.rsplit("::").next() == Some(name)
            && closure.starts_with(outer)
        {
            *function = outer.to_owned();
            frames.remove(0);
        }
        let mut calls: Vec<String> = Vec::new();
        let mut was_in_library = true;
        for (frame, function) in frames {
            // Of the standard library, only what the user's own code calls is of interest.
            match (frame.is_in_standard_library(), was_in_library) {
                (false, _) => calls.push(format!(
                    "in `{function}` at {}:{}:{}",
                    frame.file, frame.line, frame.column
                )),
                (true, false) => calls.push(format!("in `{function}`")),
                (true, true) => {}
            }
            was_in_library = frame.is_in_standard_library();
        }
        Self { problem: problem.into(), calls, help }
    }
}

/// `instruction`, a call to its function, a call to that one's, and so on out to the kernel.
fn calls_leading_to(instruction: Value) -> Vec<Value> {
    let mut chain = vec![instruction];
    while let Some(call) = (chain[chain.len() - 1].function().calls().into_iter())
        .find(|call| chain.iter().all(|inner| inner.function() != call.function()))
    {
        chain.push(call);
    }
    chain
}
