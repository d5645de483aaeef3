//! Fences (4.15.1).

use super::atomic_ref::draw_turn;
use crate::support::*;

/// The two sides of a hand-over.
const PAIRS: [[MemoryOrder; 2]; 3] = [[Release, Acquire], [AcqRel, AcqRel], [SeqCst, SeqCst]];

/// The scopes that the device lists for fences, from `least` up.
fn scopes_from(queue: &Queue, least: MemoryScope) -> sycl::Result<Vec<MemoryScope>> {
    let mut scopes = queue.device().get_info::<info::device::AtomicFenceScopeCapabilities>()?;
    scopes.retain(|&scope| scope >= least);
    assert!(scopes.contains(&least));
    Ok(scopes)
}

/// 4.15.1 (AT5): every order and scope is allowed, `WorkItem` and `Relaxed` too, and a fence waits for
/// nobody: only some work-items reach this one.
#[apply(case)]
fn a_fence_is_not_a_barrier(queue: &Queue) -> Outcome {
    let orders = queue.device().get_info::<info::device::AtomicFenceOrderCapabilities>()?;
    assert_eq!(orders, [Relaxed, Acquire, Release, AcqRel, SeqCst]);
    for scope in scopes_from(queue, MemoryScope::WorkItem)? {
        for &order in &orders {
            let data = numbered([40]);
            let kernel = kernel!([order, scope, x = data.read_write()] |it: NdItem| {
                for _ in 0..it.local_id()[0] % 3 {
                    x.set(it, x.get(it) + 100);
                    atomic_fence(order, scope);
                }
            });
            queue.parallel_for(NdRange::new(40, 40), kernel)?;
            expect(&data, (0..40).map(|me| me + me % 3 * 100))?;
        }
    }
    Ok(())
}

/// 3.8.3.1, 4.15.1 (AT5): fences around a relaxed flag publish plain writes, in local and global
/// memory, to a sub-group or a group.
#[apply(case)]
fn fences_publish_within_a_group(queue: &Queue) -> Outcome {
    for scope in scopes_from(queue, MemoryScope::SubGroup)? {
        let size = if scope == MemoryScope::SubGroup { 4 } else { 70 };
        for [release, acquire] in PAIRS {
            let (ready, sums) = (filled([size], 0u32), filled([size], 0usize));
            let chain = kernel!([
                release, acquire, scope, ready = ready.read_write(), global = sums.read_write(),
                local = Local::<usize>::new(size),
            ] |it: NdItem| {
                let (me, mut sum) = (it.local_id()[0], 1);
                if me + 1 < ready.len() {
                    while ready.atomic(me + 1).load(Relaxed) == 0 {
                        it.spin_wait();
                    }
                    atomic_fence(acquire, scope);
                    sum = local.get(me + 1) + global.get(me + 1);
                }
                local.set(me, me);
                global.set(me, sum);
                atomic_fence(release, scope);
                ready.atomic(me).store(1, Relaxed);
            });
            queue.parallel_for(NdRange::new(size, size), chain)?;
            expect(&sums, (0..size).map(|me| 1 + (me + 1..size).sum::<usize>()))?;
        }
    }
    Ok(())
}

/// 3.8.3.1, 4.15.1: with the device's scope or a wider one, they publish to other groups.
#[apply(case)]
fn fences_publish_between_groups(queue: &Queue) -> Outcome {
    #[sycl::kernel]
    fn relay(
        it: NdItem,
        ([release, acquire], scope): ([MemoryOrder; 2], MemoryScope),
        reads_early: bool,
        [next, done, row]: [Shared<usize>; 3],
        #[local] turn: Tile<usize, 1>,
    ) {
        let (me, turn) = (it.local_id()[0], draw_turn(it, next, turn));
        // A cache that kept this would give it again below. It is a race, which the checking device reports.
        let stale = if reads_early { row.get(me) } else { 0 };
        while done.atomic(0).load(Relaxed) < 8 * turn {
            it.spin_wait();
        }
        atomic_fence(acquire, scope);
        row.set(me, row.get(me).max(stale) + me + 1);
        atomic_fence(release, scope);
        done.atomic(0).fetch_add(1, Relaxed);
    }
    for scope in scopes_from(queue, MemoryScope::Device)? {
        for orders in PAIRS {
            let buffers = [1, 1, 8].map(|len| filled([len], 0usize));
            let kernel = relay(
                (orders, scope),
                !is_checking(queue),
                buffers.each_ref().map(|it| it.read_write()),
            );
            queue.parallel_for(NdRange::new(150 * 8, 8), kernel)?;
            expect(&buffers[2], (1..=8).map(|step| 150 * step))?;
        }
    }
    Ok(())
}
