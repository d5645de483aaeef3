//! Finds calls that may be copies of one call in the source.
//!
//! Before LLVM sees it, rustc may copy a call into both arms of an earlier `if`. Work-items that took
//! different arms would then wait at different barriers. The copies share a callee and a source
//! location; so do a macro's calls, but only copies are *rivals*: no path leads from one to another
//! without going round a loop.

use std::collections::HashMap;

use crate::cfg::Cfg;
use crate::llvm::{Kind, Value};

/// Groups `calls`, which are in one function, into sets of two or more that rivalry connects.
pub(super) fn find(cfg: &Cfg, calls: &[Value]) -> Vec<Vec<Value>> {
    let mut positions = HashMap::new();
    let mut lookalikes: Vec<Vec<(Value, usize)>> = Vec::new();
    for &call in calls {
        let Some(block) = cfg.number_of(call) else { continue };
        let direct_callee = call.callee().filter(|callee| callee.kind() == Kind::Function);
        let at = *positions
            .entry((direct_callee, call.called_signature(), call.frames()))
            .or_insert(lookalikes.len());
        lookalikes.resize(lookalikes.len().max(at + 1), Vec::new());
        lookalikes[at].push((call, block));
    }

    let mut sets = Vec::new();
    for mut left in lookalikes.into_iter().filter(|calls| calls.len() > 1) {
        let onward: HashMap<_, _> = left
            .iter()
            .map(|&(_, block)| (block, cfg.reach([block], |from, to| to > from)))
            .collect();
        while let Some(first) = left.pop() {
            let (mut set, mut at) = (vec![first], 0);
            while let Some(&(_, block)) = set.get(at) {
                set.extend(
                    left.extract_if(.., |(_, other)| {
                        !onward[&block][*other] && !onward[other][block]
                    }),
                );
                at += 1;
            }
            if set.len() > 1 {
                sets.push(set.into_iter().map(|(call, _)| call).collect());
            }
        }
    }
    sets
}
