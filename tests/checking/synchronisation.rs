//! Atomics and fences order accesses only if both sides do their part, at a scope that holds both.

use sycl::MemoryScope::{Device, WorkGroup};

use crate::harness::*;

/// Each group leaves a part, and the last to finish reads them all.
fn last_group_sums(
    queue: &Queue,
    order: MemoryOrder,
    scope: MemoryScope,
    waits: bool,
) -> sycl::Result<Event> {
    let (parts, arrivals) = (zeros(300), zeros(1));
    let kernel = kernel!([order, scope, waits, parts = parts.read_write(), arrivals = arrivals.read_write()] |it: NdItem| {
        if it.local_id()[0] == 5 {
            parts.set(it.group_id()[0], 1);
        }
        if waits { it.barrier() }
        let is_last = it.group().leader() && arrivals.atomic(0).scope(scope).fetch_add(1, order) == 299;
        if any_of_group(it.group(), is_last) {
            assert_eq!(joint_reduce(it.group(), parts, Plus), 300);
        }
    });
    queue.parallel_for(NdRange::new(300 * 8, 8), kernel)
}

#[test]
fn the_last_group_needs_a_barrier_a_release_an_acquire_and_the_devices_scope() {
    innocent(|queue| {
        last_group_sums(queue, AcqRel, Device, true)?.wait()?;
        last_group_sums(queue, SeqCst, MemoryScope::System, true)?.wait()?;
        let flawed = [
            (Relaxed, Device, true),
            (Release, Device, true),
            (Acquire, Device, true),
            (AcqRel, WorkGroup, true),
            (AcqRel, Device, false),
        ];
        for (order, scope, waits) in flawed {
            let report =
                last_group_sums(queue, order, scope, waits)?.wait().unwrap_err().to_string();
            assert!(report.contains("data race") && report.contains("`Device` scope"), "{report}");
        }
        Ok(())
    });
}

#[test]
fn a_relaxed_flag() {
    planted(&["data race on element 1 of a local array of 2"], |queue, is_mended| {
        let kernel = kernel!([is_mended, slots = Local::<u32>::new(2)] |it: NdItem| {
            let (me, flag) = (it.local_id()[0], slots.atomic(0).scope(WorkGroup));
            if me == 0 { slots.set(0, 0) }
            it.barrier();
            if me == 40 {
                slots.set(1, 7); // here
                flag.store(1, if is_mended { Release } else { Relaxed });
            }
            while flag.load(Acquire) == 0 { it.spin_wait() }
            slots.get(1); // here
        });
        queue.parallel_for(two_groups(), kernel)
    });
}

#[test]
fn a_write_after_the_release() {
    planted(&["data race on element [1]"], |queue, is_mended| {
        let slots = zeros(2);
        let kernel = kernel!([is_mended, slots = slots.read_write()] |it: NdItem| {
            if it.local_id()[0] == 40 {
                if !is_mended { slots.atomic(0).store(1, Release) }
                slots.set(1, 7); // here
                if is_mended { slots.atomic(0).store(1, Release) }
            }
            while slots.atomic(0).load(Acquire) == 0 { it.spin_wait() }
            slots.get(1); // here
        });
        queue.parallel_for(NdRange::new(64, 64), kernel)
    });
}

#[test]
fn a_fence_on_only_one_side() {
    planted(&["data race"], |queue, is_mended| {
        let (parts, arrivals) = (zeros(500), zeros(1));
        let kernel = kernel!([is_mended, parts = parts.read_write(), arrivals = arrivals.read_write()] |i: Item| {
            parts.set(i.id(), 1); // here
            atomic_fence(Release, Device);
            if arrivals.atomic(0).fetch_add(1, Relaxed) == 499 {
                if is_mended { atomic_fence(Acquire, Device) }
                for at in 0..500 {
                    parts.get(at); // here
                }
            }
        });
        queue.parallel_for(500, kernel)
    });
}

/// The work-items before the last all know of each other, so this also needs their clocks to share memory.
#[test]
fn a_lock_that_one_work_item_takes_without_acquiring() {
    planted(&["data race", "work-item [12345]"], |queue, is_mended| {
        let slots = zeros(2);
        let kernel = kernel!([is_mended, slots = slots.read_write()] |i: Item| {
            let order = if is_mended || i.id()[0] != 12_345 { Acquire } else { Relaxed };
            while slots.atomic(0).compare_exchange(0, 1, order, Relaxed).is_err() {}
            slots.set(1, slots.get(1) + 1); // here
            slots.atomic(0).store(0, Release);
        });
        queue.parallel_for(20_000, kernel)
    });
}

#[test]
fn a_store_that_ends_a_release_sequence() {
    planted(&["data race"], |queue, is_mended| {
        let slots = zeros(2);
        let kernel = kernel!([is_mended, slots = slots.read_write()] |it: NdItem| {
            let (me, baton) = (it.local_id()[0] as u32, slots.atomic(0));
            while baton.load(Relaxed) != me { it.spin_wait() }
            if me == 0 {
                slots.set(1, 7); // here
                baton.store(1, Release);
            } else if me == 1 {
                if is_mended { _ = baton.fetch_add(1, Relaxed) } else { baton.store(2, Relaxed) }
            } else if baton.load(Acquire) == 2 {
                slots.get(1); // here
            }
        });
        queue.parallel_for(NdRange::new(3, 3), kernel)
    });
}

#[test]
fn a_writer_that_hears_from_all_readers_but_one() {
    planted(&["data race", "work-item [17] "], |queue, is_mended| {
        let slots = zeros(2);
        let kernel = kernel!([is_mended, slots = slots.read_write()] |it: NdItem| {
            let me = it.local_id()[0];
            slots.get(1); // here
            slots.atomic(0).fetch_add(1, if is_mended || me != 17 { Release } else { Relaxed });
            if me == 0 {
                while slots.atomic(0).load(Acquire) < 64 { it.spin_wait() }
                slots.set(1, 7); // here
            }
        });
        queue.parallel_for(NdRange::new(64, 64), kernel)
    });
}

#[test]
fn groups_that_take_tickets_may_wait_for_each_other() {
    innocent(|queue| {
        let (state, sums) = (zeros(2), zeros(101));
        let kernel = kernel!([state = state.read_write(), sums = sums.read_write()] |it: NdItem| {
            let ticket = if it.group().leader() { state.atomic(0).fetch_add(1, Relaxed) } else { 0 };
            let ticket = group_broadcast(it.group(), ticket, 0);
            while it.local_id()[0] == 1 && state.atomic(1).load(Acquire) != ticket { it.spin_wait() }
            it.barrier();
            if it.local_id()[0] == 2 {
                sums.set(ticket as usize + 1, (0..=ticket as usize).map(|at| sums.get(at)).max().unwrap() + 1);
            }
            group_barrier(it.sub_group());
            if it.local_id()[0] == 3 { state.atomic(1).store(ticket + 1, Release) }
        });
        queue.parallel_for(NdRange::new(100 * 40, 40), kernel)?;
        assert_eq!(sums.to_vec()?, Vec::from_iter(0..101));
        Ok(())
    });
}
