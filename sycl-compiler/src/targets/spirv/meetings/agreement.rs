//! Proves that all of a group's sub-groups come to each of their meetings together, so that the group's
//! barrier can stand for theirs.

use super::SUB_GROUP_MEETINGS;
use crate::cfg::Cfg;
use crate::influence;
use crate::llvm::{Module, Value};
use crate::passes::BARRIER;
use crate::targets::spirv::FACTS;

pub(super) fn sub_groups_meet_together(module: &Module, entry: Value) -> bool {
    let meetings = Vec::from_iter(SUB_GROUP_MEETINGS.iter().flat_map(|name| module.calls_to(name)));
    if meetings.is_empty() {
        return true;
    }
    let cfg = Cfg::of(entry);
    let mut has_barrier = vec![false; cfg.blocks.len()];
    for block in module.calls_to(BARRIER).into_iter().filter_map(|call| cfg.number_of(call)) {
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
    meetings.into_iter().all(|meeting| cfg.number_of(meeting).is_none_or(is_together))
}
