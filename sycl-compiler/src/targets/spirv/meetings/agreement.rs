//! Proves that a whole group comes to each barrier together, even by the branches on the way.

use crate::cfg::Cfg;
use crate::influence;
use crate::llvm::{Module, Value};
use crate::passes::BARRIER;
use crate::targets::spirv::FACTS;

/// Whether the group takes together every branch that decides on a barrier.
pub(super) fn is_reached_together(module: &Module, entry: Value) -> bool {
    let calls = module.calls_to(BARRIER);
    if calls.is_empty() {
        return true;
    }
    let cfg = Cfg::of(entry);
    let mut has_barrier = vec![false; cfg.blocks.len()];
    for block in calls.iter().filter_map(|&call| cfg.number_of(call)) {
        has_barrier[block] = true;
    }
    // The blocks at which a work-item that enters `start` may next wait for its group, or return.
    let next_stops = |start: usize| {
        let reached = cfg.reach([start], |from, to| !has_barrier[from] && cfg.can_return[to]);
        let stops = |&block: &usize| {
            reached[block] && (has_barrier[block] || cfg.successors[block].is_empty())
        };
        Vec::from_iter((0..cfg.blocks.len()).filter(stops))
    };
    // A group that split at such a branch would not reach one barrier, which the kernel promises.
    let is_agreed = |block: usize| match cfg.successors[block][..] {
        [one, other] => {
            let (first, second) = (next_stops(one), next_stops(other));
            first.iter().all(|stop| !second.contains(stop))
        }
        _ => false,
    };
    let is_source =
        |it: Value| influence::reads_written_memory(it) || it.is_call_to(FACTS.local_id_prefix);
    let (_, is_divided) = influence::spread_unless(&cfg, is_source, is_agreed);
    // Where no work-item returns from, branches are not followed.
    let is_together = |block: usize| !is_divided[block] && cfg.can_return[block];
    calls.iter().all(|&call| cfg.number_of(call).is_none_or(is_together))
}
