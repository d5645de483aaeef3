//! Votes and ballots.

use super::{Among, BOTH, check_teams, scramble};
use crate::support::*;

/// Nobody, everybody, a few, all but a few, and about half.
const PATTERNS: [fn(usize) -> bool; 5] =
    [|_| false, |_| true, |at| at % 167 == 32, |at| at % 169 != 30, |at| scramble(at) & 1 == 0];

/// 4.17.3.1 (G1): one work-item decides a vote, and the lanes that a sub-group lacks have no say.
#[apply(case)]
fn any_all_and_none(queue: &Queue) -> Outcome {
    fn vote(group: impl AnyGroup, holds: bool) -> [bool; 3] {
        [any_of_group(group, holds), all_of_group(group, holds), none_of_group(group, holds)]
    }
    let expected = |votes: &[bool]| {
        let (some, not_all) = (votes.contains(&true), votes.contains(&false));
        vec![[some, !not_all, !some]; votes.len()]
    };
    for among in BOTH {
        let kernel = |x: &Buffer<bool>, out: &Buffer<Option<[bool; 3]>>| {
            kernel!([among, x = x.read(), out = out.each_mut()] |it: NdItem<2>| {
                let holds = x[it.global_linear_id()];
                *out = Some(match among {
                    Among::Group => vote(it.group(), holds),
                    Among::SubGroup => vote(it.sub_group(), holds),
                });
            })
        };
        for pattern in PATTERNS {
            check_teams(queue, among, pattern, kernel, expected)?;
        }
    }
    Ok(())
}

/// 4.17.3 (IX6): a ballot has a bit for each lane that exists, the first lane's being the lowest.
#[apply(case)]
fn ballots(queue: &Queue) -> Outcome {
    let kernel = |x: &Buffer<bool>, out: &Buffer<Option<u64>>| {
        kernel!([x = x.read(), out = out.each_mut()] |it: NdItem<3>| {
            *out = Some(group_ballot(it.sub_group(), x[it.global_linear_id()]));
        })
    };
    let expected = |votes: &[bool]| {
        vec![(0..votes.len()).filter(|&at| votes[at]).map(|at| 1u64 << at).sum(); votes.len()]
    };
    for pattern in PATTERNS {
        check_teams(queue, Among::SubGroup, pattern, kernel, expected)?;
    }
    Ok(())
}
