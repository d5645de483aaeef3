//! Inlines all that it can afford to, without changing the shape of any loop.

use std::collections::HashSet;

use super::BARRIER;
use super::indirect_calls::CHOOSER;
use crate::call_graph::{self, CallGraph};
use crate::llvm::{Machine, Module, Value};

/// How many layers of trait objects and function pointers are looked through.
const ROUNDS: usize = 6;

/// How many instructions the copies may add to a kernel. Their number can grow exponentially with the
/// depth of its calls.
const BUDGET: f64 = 60_000.0;
/// A call is no smaller than a function below this size, once both are optimised.
const SMALLEST_SHARED: f64 = 200.0;
/// From this size, what a recursion or an indirect call leads to stays a call. Those gather many
/// functions into one, and AMD's back end takes a time that grows with the square of its size.
const SMALLEST_APART: f64 = 1_000.0;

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

/// Leaves to LLVM's judgement one function of each cycle, and those whose copies cost the most.
/// Keeps large functions apart from a hub.
fn keep_out_of_line(module: &Module) {
    let graph = CallGraph::of(module);
    let count = graph.functions.len();
    let mut is_inlined: Vec<_> =
        graph.functions.iter().map(|function| function.has_attribute("alwaysinline")).collect();
    for (caller, callees) in graph.callees.iter().enumerate() {
        callees.iter().filter(|&&callee| callee <= caller).for_each(|&at| is_inlined[at] = false);
    }
    let own: Vec<_> = graph.functions.iter().map(|f| f.instructions().len() as f64).collect();
    // A barrier is checked where its whole path can be seen.
    let synchronising: HashSet<_> = call_graph::reaching(module, BARRIER).into_iter().collect();
    let recursive: HashSet<_> = graph.cycles().into_iter().flatten().collect();
    let is_hub =
        |function: Value| recursive.contains(&function) || function.name().starts_with(CHOOSER);

    let mut whole = own.clone();
    for (at, &function) in graph.functions.iter().enumerate().rev() {
        graph.callees[at].iter().filter(|&&f| is_inlined[f]).for_each(|&f| whole[at] += whole[f]);
        if whole[at] >= SMALLEST_APART
            && !is_hub(function)
            && !synchronising.contains(&function)
            && function.calls().into_iter().any(|call| is_hub(call.function()))
        {
            is_inlined[at] = false;
            function.remove_attribute("alwaysinline");
            function.add_attribute("noinline");
        }
    }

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
        let saving = |at: &usize| (copies[*at] - 1.0) * whole[*at];
        let costliest = (0..count)
            .filter(|&at| copies[at] > 1.0 && whole[at] >= SMALLEST_SHARED)
            .filter(|&at| !synchronising.contains(&graph.functions[at]))
            .max_by(|a, b| saving(a).total_cmp(&saving(b)));
        match costliest {
            Some(at) if added > BUDGET => is_inlined[at] = false,
            _ => break,
        }
    }
    for (function, _) in graph.functions.iter().zip(is_inlined).filter(|(_, inlined)| !inlined) {
        function.remove_attribute("alwaysinline");
    }
}
