//! `sycl_khr_group_interface`: the leaner groups and their members.

use std::array;

use sycl::khr;

use super::sub_group::usual_width;
use crate::support::*;

/// (X6, IX1): a work-group describes itself, and its member the caller's place in it.
#[apply(case)]
fn work_groups_and_their_members(queue: &Queue) -> Outcome {
    let (groups, local, global) = ([2, 3, 4], [5, 1, 7], [10, 3, 28]);
    let seen = filled(global, None);
    let record = kernel!([seen = seen.each_mut()] |it: NdItem<3>| {
        let group = khr::WorkGroup::from(it.group());
        let member = group.member_item();
        *seen = Some((
            [group.id(), member.id(), sycl::Group::from(group).local_id()],
            [group.range(), group.extents(), member.range()],
            [group.linear_id(), member.linear_id(), group.size()],
            (group.leader(), exclusive_scan_over_group(group, 2usize, Plus)),
        ));
    });
    queue.parallel_for(NdRange::new(global, local), record)?;
    let expected = ids(global).map(|id| {
        let group = array::from_fn(|d| id[d] / local[d]);
        let member = array::from_fn(|d| id[d] % local[d]);
        Some((
            [group, member, member].map(Id::new),
            [groups, local, local].map(Range::new),
            [rank(group, groups), rank(member, local), 35],
            (member == [0; 3], 2 * rank(member, local)),
        ))
    });
    expect(&seen, expected)
}

/// (X6, IX6): so does a sub-group, the last being smaller than `max_size`.
#[apply(case)]
fn sub_groups_and_their_members(queue: &Queue) -> Outcome {
    let (width, seen) = (usual_width(queue)?, filled([2 * 99], None));
    let record = kernel!([seen = seen.each_mut()] |it: NdItem| {
        let lanes = khr::SubGroup::from(it.sub_group());
        let member = lanes.member_item();
        *seen = Some((
            [lanes.id()[0], lanes.linear_id(), lanes.range()[0], lanes.max_size()],
            [lanes.size(), lanes.extents()[0], member.range()[0], reduce_over_group(lanes, 1, Plus)],
            [member.id()[0], member.linear_id(), sycl::SubGroup::from(lanes).local_linear_id()],
            lanes.leader(),
        ));
    });
    queue.parallel_for(NdRange::new(2 * 99, 99), record)?;
    let expected = ids([2, 99]).map(|[_, me]| {
        let (number, lane, count) = (me / width, me % width, 99usize.div_ceil(width));
        let size = width.min(99 - number * width);
        Some(([number, number, count, width], [size; 4], [lane; 3], lane == 0))
    });
    expect(&seen, expected)
}
