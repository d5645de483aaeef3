//! Races within a group.

use crate::harness::*;

const BARRIER: [&str; 3] = ["data race", "of a local array of 64", "put a barrier between"];

#[test]
fn reading_a_neighbour_with_no_barrier() {
    planted(&BARRIER, |queue, is_mended| {
        let kernel = kernel!([is_mended, tile = Local::<u32>::new(64)] |it: NdItem| {
            let me = it.local_id()[0];
            tile.set(me, 1); // here
            if is_mended { it.barrier() }
            tile.get(63 - me); // here
        });
        queue.parallel_for(two_groups(), kernel)
    });
}

#[test]
fn refilling_a_tile_that_others_still_read() {
    planted(&BARRIER, |queue, is_mended| {
        #[sycl::kernel]
        fn sweep(it: NdItem, is_mended: bool, #[local] tile: Tile<f32, 8, 8>) {
            let me = it.local_id()[0];
            for turn in 0..2 {
                tile.set([me / 8, me % 8], turn as f32); // here
                it.barrier();
                for k in 0..8 {
                    tile.get([me / 8, k]); // here
                }
                if is_mended {
                    it.barrier();
                }
            }
        }
        queue.parallel_for(two_groups(), sweep(is_mended))
    });
}

#[test]
fn a_tree_sum_that_trusts_its_last_lanes_to_keep_step() {
    planted(&BARRIER, |queue, is_mended| {
        let kernel = kernel!([is_mended, tree = Local::<u32>::new(64)] |it: NdItem| {
            let me = it.local_id()[0];
            tree.set(me, 1);
            it.barrier();
            for apart in [32, 16, 8, 4, 2, 1] {
                if me < apart {
                    let theirs = tree.get(me + apart); // here
                    tree.set(me, tree.get(me) + theirs); // here
                }
                if is_mended { group_barrier(it.sub_group()) }
            }
        });
        queue.parallel_for(two_groups(), kernel)
    });
}

#[test]
fn a_sub_groups_barrier_in_place_of_the_groups() {
    planted(&BARRIER, |queue, is_mended| {
        let kernel = kernel!([is_mended, tile = Local::<u32>::new(64)] |it: NdItem| {
            let me = it.local_id()[0];
            tile.set(me, 1); // here
            if is_mended { it.barrier() } else { group_barrier(it.sub_group()) }
            tile.get(me ^ 32); // here
        });
        queue.parallel_for(two_groups(), kernel)
    });
}

#[test]
fn a_shuffle_in_place_of_a_barrier() {
    planted(&BARRIER, |queue, is_mended| {
        let kernel = kernel!([is_mended, tile = Local::<u32>::new(64)] |it: NdItem| {
            let me = it.local_id()[0];
            tile.set(me, 1); // here
            if is_mended { group_barrier(it.sub_group()) } else { _ = group_ballot(it.sub_group(), true) }
            tile.get(me ^ 1); // here
        });
        queue.parallel_for(two_groups(), kernel)
    });
}

#[test]
fn a_fence_in_place_of_a_barrier() {
    planted(&BARRIER, |queue, is_mended| {
        let kernel = kernel!([is_mended, tile = Local::<u32>::new(64)] |it: NdItem| {
            let me = it.local_id()[0];
            tile.set(me, 1); // here
            if is_mended { it.barrier() } else { atomic_fence(SeqCst, MemoryScope::WorkGroup) }
            tile.get(me ^ 1); // here
        });
        queue.parallel_for(two_groups(), kernel)
    });
}

#[test]
fn every_work_item_writing_one_element() {
    planted(&["element 0 of a local array of 1", "let only one write"], |queue, is_mended| {
        let kernel = kernel!([is_mended, last = Local::<usize>::new(1)] |it: NdItem| {
            if it.group().leader() || !is_mended {
                last.set(0, it.local_id()[0]); // here
            }
        });
        queue.parallel_for(two_groups(), kernel)
    });
}

#[test]
fn counting_before_the_bins_are_cleared() {
    planted(&["data race", "changes it atomically", "make both atomic"], |queue, is_mended| {
        let kernel = kernel!([is_mended, bins = Local::<u32>::new(64)] |it: NdItem| {
            let me = it.local_id()[0];
            bins.set(me, 0); // here
            if is_mended { it.barrier() }
            bins.atomic(me / 2).fetch_add(1, Relaxed); // here
        });
        queue.parallel_for(two_groups(), kernel)
    });
}

#[test]
fn reading_the_bins_while_others_count() {
    planted(&["data race", "changes it atomically"], |queue, is_mended| {
        let kernel = kernel!([is_mended, bins = Local::<u32>::new(64)] |it: NdItem| {
            let me = it.local_id()[0];
            bins.set(me, 0);
            it.barrier();
            bins.atomic(me / 2).fetch_add(1, Relaxed); // here
            if is_mended { it.barrier() }
            bins.get(me); // here
        });
        queue.parallel_for(two_groups(), kernel)
    });
}

#[test]
fn using_a_copy_before_waiting_for_it() {
    planted(&BARRIER, |queue, is_mended| {
        let from = zeros(64);
        let kernel = kernel!([is_mended, from = from.read(), tile = Local::<u32>::new(64)] |it: NdItem| {
            let copy = it.group().async_work_group_copy(tile, from); // here
            if is_mended { copy.wait() }
            tile.get(63 - it.local_id()[0]); // here
        });
        queue.parallel_for(two_groups(), kernel)
    });
}

#[test]
fn a_joint_reduction_of_what_is_being_written() {
    planted(&BARRIER, |queue, is_mended| {
        let kernel = kernel!([is_mended, tile = Local::<u32>::new(64)] |it: NdItem| {
            tile.set(63 - it.local_id()[0], 1); // here
            if is_mended { it.barrier() }
            joint_reduce(it.group(), tile, Plus); // here
        });
        queue.parallel_for(two_groups(), kernel)
    });
}

/// Only the last of many groups has the bug, and only one of the element's many readers comes too late.
#[test]
fn one_straggler_among_many_readers() {
    planted(&BARRIER, |queue, is_mended| {
        let kernel = kernel!([is_mended, tile = Local::<u32>::new(64)] |it: NdItem| {
            let me = it.local_id()[0];
            tile.set(me, 1);
            it.barrier();
            if me < 32 || me == 50 && it.group_id()[0] == 199 && !is_mended {
                tile.get(0); // here
            }
            group_barrier(it.sub_group());
            if me == 0 {
                tile.set(0, 2); // here
            }
        });
        queue.parallel_for(NdRange::new(200 * 64, 64), kernel)
    });
}
