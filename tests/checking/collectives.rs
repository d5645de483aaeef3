//! Barriers and collectives that part of a group skips, or calls otherwise.

use crate::harness::*;

#[test]
fn returning_before_a_barrier() {
    planted(&["returned without reaching it"], |queue, is_mended| {
        let kernel = kernel!([is_mended] |it: NdItem| {
            if it.global_id()[0] >= 100 && !is_mended { return }
            it.barrier(); // here
        });
        queue.parallel_for(two_groups(), kernel)
    });
}

#[test]
fn a_collective_in_half_of_a_sub_group() {
    planted(&["of the same sub-group"], |queue, is_mended| {
        let kernel = kernel!([is_mended] |it: NdItem| {
            if it.local_id()[0] < if is_mended { 32 } else { 48 } {
                reduce_over_group(it.sub_group(), 1, Plus); // here
            }
            it.barrier(); // here
        });
        queue.parallel_for(two_groups(), kernel)
    });
}

#[test]
fn a_broadcast_from_two_sources() {
    planted(
        &["different arguments from a group", "passes 0 as `source`", "passes 1"],
        |queue, is_mended| {
            let kernel = kernel!([is_mended] |it: NdItem| {
                let source = if is_mended { it.group_id()[0] } else { it.local_id()[0] / 32 };
                group_broadcast(it.group(), 1, source); // here
            });
            queue.parallel_for(two_groups(), kernel)
        },
    );
}

#[test]
fn a_shift_by_each_lanes_own_distance() {
    planted(&["different arguments from a sub-group", "`delta`"], |queue, is_mended| {
        let kernel = kernel!([is_mended] |it: NdItem| {
            let delta = it.local_id()[0] / if is_mended { 32 } else { 16 };
            shift_group_left(it.sub_group(), 1, delta); // here
        });
        queue.parallel_for(two_groups(), kernel)
    });
}

#[test]
fn a_scan_from_different_starts() {
    planted(&["`init`"], |queue, is_mended| {
        let kernel = kernel!([is_mended] |it: NdItem| {
            let init = if is_mended { it.group_id()[0] } else { it.global_id()[0] } as f64;
            exclusive_scan_over_group_with_init(it.group(), 1.0, init, Plus); // here
        });
        queue.parallel_for(two_groups(), kernel)
    });
}

#[test]
fn a_joint_reduction_of_each_work_items_own_range() {
    planted(&["passes `from`"], |queue, is_mended| {
        let data = zeros(200);
        let kernel = kernel!([is_mended, data = data.read()] |it: NdItem| {
            let start = if is_mended { it.group_id()[0] } else { it.global_id()[0] };
            joint_reduce(it.group(), &[1, 2, start as u32 / 128][..], Plus);
            joint_reduce(it.group(), &data[start..][..50], Plus); // here
        });
        queue.parallel_for(two_groups(), kernel)
    });
}

#[test]
fn a_copy_that_only_the_leader_makes() {
    planted(&["skipped by part of a group"], |queue, is_mended| {
        let from = zeros(64);
        let kernel = kernel!([is_mended, from = from.read(), tile = Local::<u32>::new(64)] |it: NdItem| {
            if is_mended || it.group().leader() {
                _ = it.group().async_work_group_copy(tile, from); // here
            }
            it.barrier();
        });
        queue.parallel_for(two_groups(), kernel)
    });
}
