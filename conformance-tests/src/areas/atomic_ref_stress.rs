//! Atomics under contention, at every scope (3.8.3, 4.15.3).

use super::atomic_ref::{ORDERS, draw_turn, scopes};
use crate::support::*;

/// How many groups, of what size, may share an element at `scope`.
fn crowd(scope: MemoryScope) -> [usize; 2] {
    match scope {
        MemoryScope::WorkItem => [1, 1],
        MemoryScope::SubGroup => [1, 4],
        MemoryScope::WorkGroup => [1, 100],
        _ => [12, 40],
    }
}

/// 4.15.3 (AT3, AT4, AT5): no update of any kind is lost, under any order and scope, in global memory
/// or in local memory, where a wider scope than the group's is allowed.
#[apply(case)]
fn no_update_is_lost(queue: &Queue) -> Outcome {
    #[sycl::kernel]
    fn hammer(
        it: NdItem,
        (order, scope): (MemoryOrder, MemoryScope),
        cells: Shared<u64>,
        sum: Shared<f32>,
        count: Option<&mut u32>,
        #[local] local: Tile<u32, 1>,
    ) {
        let (id, cell) = (it.global_id()[0] as u64 + 1, |at: usize| cells.atomic(at).scope(scope));
        if it.group().leader() {
            local.set(0, 0);
        }
        it.barrier();
        cell(0).fetch_add(id << 28, order);
        cell(1).fetch_max(id, order);
        cell(2).fetch_xor(id * id, order);
        // Each value is swapped out once, or is the last.
        cell(3).fetch_add(cell(4).exchange(id, order), order);
        let mut old = 0;
        while let Err(now) = cell(5).compare_exchange(old, old + id, order, order) {
            old = now;
        }
        sum.atomic(0).scope(scope).fetch_sub(0.5, order);
        local.atomic(0).scope(scope).fetch_add(3, order);
        it.barrier();
        if let Some(count) = count {
            *count = local.get(0);
        }
    }
    for scope in scopes(queue)? {
        let [groups, size] = crowd(scope);
        let n = (groups * size) as u64;
        let (total, squares) = (n * (n + 1) / 2, (1..=n).fold(0, |bits, id| bits ^ (id * id)));
        for order in ORDERS {
            let (cells, sum, counts) = (filled([6], 0), filled([1], 0.0), filled([groups], 0));
            let kernel = hammer(
                (order, scope),
                cells.read_write(),
                sum.read_write(),
                counts.per_group_mut(),
            );
            queue.parallel_for(NdRange::new(groups * size, size), kernel)?;
            let last = cells.to_vec()?[4];
            expect(&cells, [total << 28, n, squares, total - last, last, total])?;
            expect(&sum, [n as f32 * -0.5])?;
            expect(&counts, vec![3 * size as u32; groups])?;
        }
    }
    Ok(())
}

/// 3.8.3.1, 3.8.3.4 (AT2, IX7): a lock protects plain accesses, even if its holder lets others run.
#[apply(case)]
fn a_lock_excludes(queue: &Queue) -> Outcome {
    for scope in scopes(queue)? {
        let [groups, size] = crowd(scope);
        for [acquire, release] in [[Acquire, Release], [AcqRel; 2], [SeqCst; 2]] {
            let (lock, log) = (filled([1], 0u32), filled([groups * size + 1], 0usize));
            let append = kernel!([
                acquire, release, scope, lock = lock.read_write(), log = log.read_write(),
            ] |it: NdItem| {
                let lock = lock.atomic(0).scope(scope);
                while lock.compare_exchange(0, 1, acquire, Relaxed).is_err() {
                    it.spin_wait();
                }
                let len = log.get(0) + 1;
                it.spin_wait();
                log.set(len, it.global_id()[0]);
                log.set(0, len);
                lock.store(0, release);
            });
            queue.parallel_for(NdRange::new(groups * size, size), append)?;
            let mut log = log.to_vec()?;
            log.sort_unstable();
            assert_same(&log, &Vec::from_iter(0..=groups * size), &format!("{scope:?}: "));
        }
    }
    Ok(())
}

/// 3.8.3.1, 3.8.3.4 (AT2, IX7): a token goes backwards through each group and on to the next that
/// started, and carries a plain value. `AcqRel` makes a load acquire and a store release.
#[apply(case)]
fn a_token_carries_a_message(queue: &Queue) -> Outcome {
    #[sycl::kernel]
    fn pass(
        it: NdItem,
        ([acquire, release], scope): ([MemoryOrder; 2], MemoryScope),
        [next, token, message]: [Shared<usize>; 3],
        #[local] turn: Tile<usize, 1>,
    ) {
        let place = (draw_turn(it, next, turn) + 1) * it.local_range()[0] - 1 - it.local_id()[0];
        let token = token.atomic(0).scope(scope);
        while token.load(acquire) != place {
            it.spin_wait();
        }
        message.set(0, (message.get(0) * 31 + place + 1) % 1_000_003);
        token.store(place + 1, release);
    }
    for scope in scopes(queue)? {
        let [groups, size] = crowd(scope);
        for orders in [[Acquire, Release], [AcqRel; 2], [SeqCst; 2]] {
            let buffers = [(); 3].map(|()| filled([1], 0usize));
            let kernel = pass((orders, scope), buffers.each_ref().map(|it| it.read_write()));
            queue.parallel_for(NdRange::new(groups * size, size), kernel)?;
            expect(
                &buffers[2],
                [(1..=groups * size).fold(0, |sum, n| (sum * 31 + n) % 1_000_003)],
            )?;
        }
    }
    Ok(())
}

/// 3.8.3.1 (AT2): an update that acquires hides what its work-item read before. Each group reads the
/// message early, so that a GPU's cache holds a stale copy of it.
#[apply(case)]
fn an_acquiring_update_sees_past_the_cache(queue: &Queue) -> Outcome {
    #[sycl::kernel]
    fn pass_on(
        it: NdItem,
        reads_early: bool,
        [next, serving, message]: [Shared<usize>; 3],
        early: &mut usize,
        #[local] turn: Tile<usize, 1>,
    ) {
        // It is a race, which the checking device reports.
        *early = if reads_early { message.get(0) } else { 0 };
        let turn = draw_turn(it, next, turn);
        // Adding nothing could be turned into a load.
        while serving.atomic(0).fetch_or(1, Acquire) >> 1 != turn {
            it.spin_wait();
        }
        message.set(0, message.get(0) + 1);
        serving.atomic(0).fetch_add(2, Release);
    }
    let (words, early) = ([(); 3].map(|()| filled([1], 0)), filled([500], 0));
    let shared = words.each_ref().map(|word| word.read_write());
    queue.parallel_for(
        NdRange::new(500, 1),
        pass_on(!is_checking(queue), shared, early.each_mut()),
    )?;
    assert!(early.to_vec()?.iter().all(|&count| count < 500));
    expect(&words[2], [500])
}
