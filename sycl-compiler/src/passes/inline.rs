//! Inlines all that it can afford to, without changing the shape of any loop.

use std::collections::HashSet;

use super::MEETINGS;
use crate::call_graph::{self, CallGraph};
use crate::llvm::{Machine, Module, Value};

/// How many layers of trait objects and function pointers are looked through.
const ROUNDS: usize = 6;

/// How many instructions the copies may add to a kernel. Their number can grow exponentially with the
/// depth of its calls.
const BUDGET: f64 = 60_000.0;
/// A kernel that wants this many will be full of calls whatever is done, so it gets few. A vendor's
/// compiler takes a time that grows with the square of a function's size.
const HOPELESS: f64 = 20.0 * BUDGET;
const BUDGET_IF_HOPELESS: f64 = 4_000.0;
/// A call is no smaller than a function below this size, once both are optimised.
const SMALLEST_SHARED: f64 = 200.0;
const SMALLEST_FORMATTING: f64 = 30.0;

/// The attribute of the functions that come compiled with the toolchain. The large ones, such as those
/// that print floats, were not meant to be inlined.
pub(crate) const PRECOMPILED: &str = "sycl-precompiled";

pub(crate) fn run(module: &Module, machine: &Machine) {
    let inline = || {
        keep_out_of_line(module);
        machine.run(module, "always-inline,globaldce,function(sroa)");
    };
    inline();
    for _ in 0..ROUNDS {
        let indirect =
            || module.instructions().into_iter().filter(|i| i.is_indirect_call()).count();
        let before = indirect();
        if before > 0 {
            // Inlining has made more pointers constant, and so more calls direct.
            machine.run(module, "function(early-cse<memssa>,instsimplify)");
        }
        let is_inlinable = |f: &Value| f.has_attribute("alwaysinline") && !f.calls().is_empty();
        if !module.definitions().iter().any(is_inlinable) {
            break;
        }
        inline();
    }
}

/// Formatting code calls itself from so many places that its copies would take minutes to compile.
fn is_better_called(function: Value, size: f64) -> bool {
    let is_precompiled = function.has_string_attribute(PRECOMPILED);
    let is_formatting = || function.path().contains("core::fmt");
    is_precompiled && size >= SMALLEST_SHARED
        || size >= SMALLEST_FORMATTING
            && (is_precompiled || function.is_address_taken())
            && is_formatting()
}

/// Leaves to LLVM's judgement one function of each cycle, and those whose copies cost the most.
fn keep_out_of_line(module: &Module) {
    let graph = CallGraph::of(module);
    let count = graph.functions.len();
    let own: Vec<_> = graph.functions.iter().map(|f| f.instructions().len() as f64).collect();
    // A barrier is checked where its whole path can be seen. One behind `dyn` shows only in a later round.
    let synchronising: HashSet<_> =
        MEETINGS.iter().flat_map(|name| call_graph::reaching(module, name)).collect();
    for (function, &size) in graph.functions.iter().zip(&own) {
        if synchronising.contains(function) && !function.calls().is_empty() {
            function.remove_attribute("noinline");
            function.add_attribute("alwaysinline");
        } else if is_better_called(*function, size) {
            function.remove_attribute("alwaysinline");
            function.add_attribute("noinline");
        }
    }
    let mut is_inlined: Vec<_> =
        graph.functions.iter().map(|function| function.has_attribute("alwaysinline")).collect();
    for (caller, callees) in graph.callees.iter().enumerate() {
        callees.iter().filter(|&&callee| callee <= caller).for_each(|&at| is_inlined[at] = false);
    }

    let mut budget = BUDGET;
    loop {
        let inlined_in = |caller: usize| graph.callees[caller].iter().filter(|&&f| is_inlined[f]);
        let (mut copies, mut whole) = (vec![0f64; count], own.clone());
        for caller in 0..count {
            copies[caller] = copies[caller].max(1.0);
            inlined_in(caller).for_each(|&callee| copies[callee] += copies[caller]);
        }
        for caller in (0..count).rev() {
            inlined_in(caller).for_each(|&callee| whole[caller] += whole[callee]);
        }
        let added: f64 = (0..count).map(|at| (copies[at] - 1.0) * own[at]).sum();
        if added > HOPELESS {
            budget = BUDGET_IF_HOPELESS;
        }
        let saving = |at: &usize| (copies[*at] - 1.0) * whole[*at];
        let costliest = (0..count)
            .filter(|&at| copies[at] > 1.0 && whole[at] >= SMALLEST_SHARED)
            .filter(|&at| !synchronising.contains(&graph.functions[at]))
            .max_by(|a, b| saving(a).total_cmp(&saving(b)));
        match costliest {
            Some(at) if added > budget => is_inlined[at] = false,
            _ => break,
        }
    }
    for (function, _) in graph.functions.iter().zip(is_inlined).filter(|(_, inlined)| !inlined) {
        function.remove_attribute("alwaysinline");
    }
}
