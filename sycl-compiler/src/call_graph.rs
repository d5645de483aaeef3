//! Which functions call which.

use std::collections::{HashMap, HashSet};

use crate::cfg::reverse_post_order;
use crate::llvm::{Module, Value};

/// A module's definitions, numbered so that only a call that closes a cycle goes to a number that is
/// not higher.
pub(crate) struct CallGraph {
    pub(crate) functions: Vec<Value>,
    /// One entry a call.
    pub(crate) callees: Vec<Vec<usize>>,
}

impl CallGraph {
    pub(crate) fn of(module: &Module) -> Self {
        let definitions = module.definitions();
        let mut calls: HashMap<_, Vec<_>> = HashMap::new();
        for &callee in &definitions {
            for call in callee.calls() {
                calls.entry(Some(call.function())).or_default().push(Some(callee));
            }
        }
        // The search starts at the last of these, so those that nothing calls go there.
        let mut starts = definitions;
        starts.sort_by_cached_key(|function| function.calls().is_empty());
        calls.insert(None, starts.into_iter().map(Some).collect());

        let onward = |caller| calls.get(&caller).cloned().unwrap_or_default();
        let functions: Vec<_> = reverse_post_order(None, onward).into_iter().flatten().collect();
        let numbers: HashMap<_, _> = functions.iter().map(|&f| Some(f)).zip(0..).collect();
        let numbered = |&caller| onward(Some(caller)).iter().map(|f| numbers[f]).collect();
        Self { callees: functions.iter().map(numbered).collect(), functions }
    }

    /// The sets of functions that can all reach each other, and themselves.
    pub(crate) fn cycles(&self) -> Vec<Vec<Value>> {
        let mut taken = HashSet::new();
        let mut cycles = Vec::new();
        // Kosaraju's method: in this order, the callers that are left are those of one component.
        for (number, &first) in self.functions.iter().enumerate() {
            let members = callers_where([first], |caller| !taken.contains(&caller));
            taken.extend(members.iter().copied());
            if members.len() > 1 || members.len() == 1 && self.callees[number].contains(&number) {
                cycles.push(members);
            }
        }
        cycles
    }
}

/// The functions from which a call to the function called `name` can be reached.
pub(crate) fn reaching(module: &Module, name: &str) -> Vec<Value> {
    callers_where(module.calls_to(name).into_iter().map(Value::function), |_| true)
}

/// `starts` and their callers, and theirs, among those that `is_allowed`.
fn callers_where(
    starts: impl IntoIterator<Item = Value>,
    is_allowed: impl Fn(Value) -> bool,
) -> Vec<Value> {
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    let mut unvisited: Vec<_> = starts.into_iter().collect();
    while let Some(function) = unvisited.pop() {
        if is_allowed(function) && seen.insert(function) {
            found.push(function);
            unvisited.extend(function.calls().into_iter().map(Value::function));
        }
    }
    found
}
