//! The ids of a work-item in a group (4.9.1.5).

use std::array;

use crate::support::*;

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
struct Seen<const D: usize> {
    /// Global, local and group.
    ids: [Id<D>; 3],
    linear_ids: [usize; 3],
    ranges: [Range<D>; 3],
    nd_range: NdRange<D>,
}

#[sycl::kernel]
fn record<const D: usize>(it: NdItem<D>, seen: &mut Option<Seen<D>>) {
    *seen = Some(Seen {
        ids: [it.global_id(), it.local_id(), it.group_id()],
        linear_ids: [it.global_linear_id(), it.local_linear_id(), it.group_linear_id()],
        ranges: [it.global_range(), it.local_range(), it.group_range()],
        nd_range: it.nd_range(),
    });
}

fn check<const D: usize>(queue: &Queue, groups: [usize; D], local: [usize; D]) -> Outcome {
    let global = array::from_fn(|d| groups[d] * local[d]);
    let (seen, nd_range) = (filled(global, None), NdRange::new(global, local));
    queue.parallel_for(nd_range, record::<D>(seen.each_mut()))?;
    let expected = ids(global).map(|id| {
        let in_group = array::from_fn(|d| id[d] % local[d]);
        let group = array::from_fn(|d| id[d] / local[d]);
        Some(Seen {
            ids: [id, in_group, group].map(Id::new),
            linear_ids: [rank(id, global), rank(in_group, local), rank(group, groups)],
            ranges: [global, local, groups].map(Range::new),
            nd_range,
        })
    });
    expect(&seen, expected)
}

/// 3.11.1 (IX1): global, local and group ids, in groups that are no multiple of a warp.
#[apply(case)]
fn one_dimension(queue: &Queue) -> Outcome {
    check(queue, [1], [1])?;
    check(queue, [7], [37])?;
    check(queue, [3], [256])
}

/// 3.11.1, C.7.7 (IX1, K7): the last dimension varies fastest in all three kinds of id.
#[apply(case)]
fn two_dimensions(queue: &Queue) -> Outcome {
    check(queue, [2, 3], [5, 7])?;
    check(queue, [3, 2], [128, 1])
}

/// 3.11.1, C.7.7 (IX1, K7): every extent differs, so that no two dimensions can be swapped unnoticed.
#[apply(case)]
fn three_dimensions(queue: &Queue) -> Outcome {
    check(queue, [2, 3, 4], [5, 6, 7])?;
    check(queue, [3, 1, 2], [1, 1, 128])
}
