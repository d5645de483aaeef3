//! Waits that can never end. Each takes the checker's whole patience, so each has one seed.

use crate::harness::*;

#[test]
fn waiting_for_a_work_item_that_is_at_a_barrier() {
    planted_with_seeds(1, &["can never end", "is not at a barrier"], |queue, is_mended| {
        let flag = zeros(1);
        let kernel = kernel!([is_mended, flag = flag.read_write()] |it: NdItem| {
            let me = it.local_id()[0];
            if me == 1 && is_mended { flag.atomic(0).store(1, Relaxed) }
            while me == 0 && flag.atomic(0).load(Relaxed) == 0 { // here
                it.spin_wait(); // here
            }
            it.barrier();
            if me == 1 { flag.atomic(0).store(1, Relaxed) }
        });
        queue.parallel_for(NdRange::new(64, 64), kernel)
    });
}

#[test]
fn a_barrier_across_all_groups() {
    planted_with_seeds(1, &["can never end", "one that has started"], |queue, is_mended| {
        let arrivals = zeros(1);
        let kernel = kernel!([arrivals = arrivals.read_write()] |it: NdItem| {
            if it.group().leader() {
                arrivals.atomic(0).fetch_add(1, AcqRel);
                while arrivals.atomic(0).load(Acquire) < it.group_range()[0] as u32 { // here
                    it.spin_wait(); // here
                }
            }
            it.barrier();
        });
        queue.parallel_for(NdRange::new(if is_mended { 64 } else { 128 }, 64), kernel)
    });
}

#[test]
fn a_lock_that_is_never_released() {
    planted_with_seeds(1, &["can never end", "call `spin_wait`"], |queue, is_mended| {
        let lock = zeros(1);
        let kernel = kernel!([is_mended, lock = lock.read_write()] |_: NdItem| {
            while lock.atomic(0).fetch_or(1, Relaxed) == 1 {} // here
            if is_mended { lock.atomic(0).store(0, Relaxed) }
        });
        queue.parallel_for(two_groups(), kernel)
    });
}

#[test]
fn a_wait_may_give_up() {
    innocent(|queue| {
        let flag = zeros(1);
        let kernel = kernel!([flag = flag.read_write()] |it: NdItem| {
            (0..1000).take_while(|_| flag.atomic(0).load(Relaxed) == 0).for_each(|_| it.spin_wait());
        });
        queue.parallel_for(NdRange::new(8, 4), kernel).map(drop)
    });
}

#[test]
fn a_whole_group_that_polls_between_two_barriers() {
    planted_with_seeds(1, &["can never end"], |queue, is_mended| {
        let flag = Buffer::from([u32::from(is_mended)]);
        let kernel = kernel!([flag = flag.read_write()] |it: NdItem| {
            while flag.atomic(0).load(Relaxed) == 0 { // here
                it.barrier();
                (0..50).take_while(|_| it.group().leader()).for_each(|_| it.spin_wait()); // here
                it.barrier();
            }
        });
        queue.parallel_for(NdRange::new(256, 256), kernel)
    });
}

/// It would have used up the checker's patience twice.
#[test]
fn a_wait_may_last_as_long_as_another_sub_group_works() {
    with_seeds(1, |queue| {
        let flag = zeros(1);
        let kernel = kernel!([flag = flag.read_write()] |it: NdItem| {
            let me = it.local_id()[0];
            if me < 32 {
                (0..16_384).for_each(|_| _ = group_ballot(it.sub_group(), true));
                flag.atomic(0).store(1, Relaxed);
            }
            while me == 32 && flag.atomic(0).load(Relaxed) == 0 { it.spin_wait() }
        });
        queue.parallel_for(NdRange::new(1024, 1024), kernel).unwrap().wait().unwrap();
    });
}
