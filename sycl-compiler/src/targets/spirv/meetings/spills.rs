//! Keeps in memory what outlasts a round, in a kernel with many stops.
//!
//! Each such value would otherwise get a phi with an entry for every stop, and drivers take minutes over those.

use std::collections::HashSet;

use crate::cfg::Cfg;
use crate::liveness::Liveness;
use crate::llvm::Value;

/// A reduction has fewer.
pub(super) const MANY_STOPS: usize = 32;

/// The `stops` are isolated, and `variables` are only ever loaded and stored whole.
pub(super) fn run(entry: Value, variables: Vec<Value>, stops: &[Value]) {
    let cfg = Cfg::of(entry);
    let liveness = Liveness::of(&cfg);
    let stops = HashSet::from_iter(stops.iter().filter_map(|&stop| cfg.number_of(stop)));
    let mut slots: Vec<(Value, HashSet<usize>)> = Vec::new();
    let mut sharers = Vec::new();
    for variable in variables {
        let (of, mut blocks) = (variable.allocated_type(), liveness.of_variable(variable));
        // In memory, a pointer would lose its known space.
        if blocks.is_disjoint(&stops) || of.integer_bits().is_none() && !of.is_float() {
            continue;
        }
        for access in variable.users() {
            access.make_volatile();
            blocks.extend(cfg.number_of(access));
        }
        let is_free = |(slot, used): &&mut (Value, HashSet<usize>)| {
            slot.allocated_type() == of && used.is_disjoint(&blocks)
        };
        match slots.iter_mut().find(is_free) {
            Some((slot, used)) => {
                used.extend(blocks);
                sharers.push((variable, *slot));
            }
            None => slots.push((variable, blocks)),
        }
    }
    for (variable, slot) in sharers {
        variable.replace_with(slot);
        variable.delete();
    }
}
