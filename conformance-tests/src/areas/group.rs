//! A work-group, as its work-items see it (4.9.1.7).

use std::array;

use crate::support::*;

fn check<const D: usize>(queue: &Queue, groups: [usize; D], local: [usize; D]) -> Outcome {
    let global = array::from_fn(|d| groups[d] * local[d]);
    let seen = filled(global, None);
    let record = kernel!([seen = seen.each_mut()] |it: NdItem<D>| {
        let group = it.group();
        *seen = Some((
            ([group.group_id(), group.local_id()], [group.group_range(), group.local_range()]),
            [group.group_linear_id(), group.local_linear_id()],
            [group.group_linear_range(), group.local_linear_range()],
            group.leader(),
        ));
    });
    queue.parallel_for(NdRange::new(global, local), record)?;
    let expected = ids(global).map(|id| {
        let group = array::from_fn(|d| id[d] / local[d]);
        let member = array::from_fn(|d| id[d] % local[d]);
        Some((
            ([group, member].map(Id::new), [groups, local].map(Range::new)),
            [rank(group, groups), rank(member, local)],
            [groups, local].map(|range| range.iter().product::<usize>()),
            member == [0; D],
        ))
    });
    expect(&seen, expected)
}

/// 4.9.1.7 (IX6): ids and ranges, and the leader is the work-item whose local id is zero.
#[apply(case)]
fn one_dimension(queue: &Queue) -> Outcome {
    [1, 31, 32, 33, 256].into_iter().try_for_each(|size| check(queue, [3], [size]))
}

/// 3.11.1, 4.9.1.7 (IX1, IX6): the last dimension varies fastest, and a group has one leader.
#[apply(case)]
fn two_dimensions(queue: &Queue) -> Outcome {
    check(queue, [2, 3], [5, 7])?;
    check(queue, [3, 1], [33, 1])
}

/// 3.11.1, C.7.7 (IX1, IX6, K7): every extent differs, so that no two can be swapped unnoticed.
#[apply(case)]
fn three_dimensions(queue: &Queue) -> Outcome {
    check(queue, [2, 3, 4], [5, 6, 7])
}
