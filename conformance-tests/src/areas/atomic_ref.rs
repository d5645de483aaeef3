//! Atomic operations on global and local memory (4.15.3).

use std::fmt::Debug;
use std::sync::atomic::{AtomicU32, Ordering};

use num_traits::{Num, NumCast};
use sycl::{AtomicElement, AtomicInteger};

use crate::support::*;

pub(super) const ORDERS: [MemoryOrder; 5] = [Relaxed, Acquire, Release, AcqRel, SeqCst];

/// The scopes that the device lists, which reach at least the whole device.
pub(super) fn scopes(queue: &Queue) -> sycl::Result<Vec<MemoryScope>> {
    use MemoryScope::{Device, SubGroup, WorkGroup};
    let scopes = queue.device().get_info::<info::device::AtomicMemoryScopeCapabilities>()?;
    assert!([SubGroup, WorkGroup, Device].iter().all(|scope| scopes.contains(scope)));
    Ok(scopes)
}

trait Number: AtomicElement + Num + NumCast + PartialOrd + Debug {}
impl<T: AtomicElement + Num + NumCast + PartialOrd + Debug> Number for T {}

fn numbers<T: Number>(values: impl IntoIterator<Item = usize>) -> Vec<T> {
    values.into_iter().map(|value| T::from(value).unwrap()).collect()
}

/// Runs each operation in turn on a global element and a local one.
fn check_sequence<T: Number>(queue: &Queue, [low, high]: [T; 2]) -> Outcome {
    let (zero, one) = (T::zero(), T::one());
    assert_eq!(queue.device().get_info::<info::device::AtomicMemoryOrderCapabilities>()?, ORDERS);
    let scopes = scopes(queue)?.into_iter();
    for (order, scope) in scopes.flat_map(|scope| ORDERS.map(|order| (order, scope))) {
        let (cell, seen) = (filled([1], one), filled([1], [([zero; 8], [None; 2]); 2]));
        let run = kernel!([
            order, scope, low, high, global = cell.read_write(), local = Local::<T>::new(1),
            seen = seen.each_mut(),
        ] |_: NdItem| {
            local.set(0, T::one());
            for (memory, seen) in [global, local].into_iter().zip(seen) {
                let atomic = memory.atomic(0).scope(scope);
                let first = atomic.load(order);
                atomic.store(low, order);
                seen.0 = [
                    first,
                    atomic.fetch_add(T::one(), order),
                    atomic.fetch_max(high, order),
                    atomic.fetch_max(low, order),
                    atomic.fetch_sub(T::one(), order),
                    atomic.fetch_min(low, order),
                    atomic.fetch_min(high, order),
                    atomic.exchange(high, order),
                ];
                seen.1 = [
                    atomic.compare_exchange(low, T::one(), order, order).err(),
                    atomic.compare_exchange(high, T::zero(), order, Relaxed).ok(),
                ];
            }
        });
        queue.parallel_for(NdRange::new(1, 1), run)?;
        let olds = [one, low, low + one, high, high, high - one, low, low];
        expect(&seen, [[(olds, [Some(high); 2]); 2]])?;
        expect(&cell, [zero])?;
    }
    Ok(())
}

/// 4.15.3 (AT1-AT5): every operation returns the old value, under every order and scope, and compares
/// with the type's sign.
#[apply(case)]
fn integers_return_the_old_value(queue: &Queue) -> Outcome {
    check_sequence(queue, [-5i32, 9])?;
    check_sequence(queue, [5u32, u32::MAX])?;
    check_sequence(queue, [i64::MIN, 1 << 40])?;
    check_sequence(queue, [(1u64 << 32) - 1, 1 << 63])
}

/// 4.15.3 (AT1, AT4): floats have the same operations, and compare as floats.
#[apply(case)]
fn floats_return_the_old_value(queue: &Queue) -> Outcome {
    check_sequence(queue, [-7.5f32, -2.25])?;
    check_sequence(queue, [-0.1f64, 1e15])
}

/// 4.15.3 (AT4): bitwise operations, and arithmetic that wraps whatever the profile.
#[apply(case)]
fn bits_and_wrapping(queue: &Queue) -> Outcome {
    fn check<T: AtomicInteger + num_traits::PrimInt + Debug>(
        queue: &Queue,
        [a, b, c]: [T; 3],
    ) -> Outcome {
        let cells = Buffer::from([a, a, a, T::max_value(), T::min_value()]);
        let seen = filled([1], [c; 3]);
        queue.single_task(kernel!(
            [b, cells = cells.read_write(), seen = seen.each_mut()] || {
                seen[0] = cells.atomic(0).fetch_and(b, Relaxed);
                seen[1] = cells.atomic(1).fetch_or(b, AcqRel);
                seen[2] = cells.atomic(2).fetch_xor(b, SeqCst);
                cells.atomic(3).fetch_add(T::one(), Relaxed);
                cells.atomic(4).fetch_sub(T::one(), Relaxed);
            }
        ))?;
        expect(&seen, [[a; 3]])?;
        expect(&cells, [a & b, a | b, a ^ b, T::min_value(), T::max_value()])
    }
    check(queue, [0x0ff0_00ffi32, -0x0f0f, 0])?;
    check(queue, [0xff00_0000_0000_0ff0usize, 0x0ff0_0000_0000_00ff, 0])
}

/// An atomic addition is Rust's `+`, which keeps subnormals.
#[apply(case)]
fn float_addition_keeps_subnormals(queue: &Queue) -> Outcome {
    let (sum, tiny) = (filled([1], 0.0), f32::from_bits(1));
    let gather = kernel!([tiny, sum = sum.read_write()] |_: Item| {
        sum.atomic(0).fetch_add(tiny, Relaxed);
    });
    queue.parallel_for(100, gather)?;
    expect(&sum, [f32::from_bits(100)])
}

/// 4.15.3 (AT3): floats are exchanged by their bits, and any order serves for either outcome.
#[apply(case)]
fn compare_exchange_looks_at_bits(queue: &Queue) -> Outcome {
    for orders in ids([5, 5]).map(|pair| pair.map(|at| ORDERS[at])) {
        let (cells, seen) = (Buffer::from([f32::NAN, -0.0]), filled([1], [None; 2]));
        queue.single_task(kernel!(
            [orders, x = cells.read_write(), seen = seen.each_mut()] || {
                let [success, failure] = orders;
                let same = x.atomic(0).compare_exchange(f32::NAN, 1.0, success, failure);
                let other = x.atomic(1).compare_exchange(0.0, 1.0, success, failure);
                *seen = [same.ok().map(f32::to_bits), other.err().map(f32::to_bits)];
            }
        ))?;
        expect(&seen, [[Some(f32::NAN.to_bits()), Some(1 << 31)]])?;
        expect(&cells, [1.0, 0.0])?;
    }
    Ok(())
}

/// 4.8.2, 4.15.3 (AT1): with the system's scope, the host and a kernel update one shared element.
#[apply(case)]
fn the_host_shares_a_counter(queue: &Queue) -> Outcome {
    let has_aspect = queue.device().has(Aspect::UsmAtomicSharedAllocations);
    require(has_aspect, "the device has no atomics in shared allocations")?;
    assert!(scopes(queue)?.contains(&MemoryScope::System));
    let counter = Usm::from_slice(UsmKind::Shared, &[0u32], queue)?;
    let count = kernel!([x = counter.read_write()] |_: Item| {
        x.atomic(0).scope(MemoryScope::System).fetch_add(1, Relaxed);
    });
    // SAFETY: the allocation outlives this, and the aspect lets the host use atomics on it meanwhile.
    let on_host = unsafe { AtomicU32::from_ptr(counter.address().as_ptr()) };
    let (launch, mut added) = (queue.parallel_for(20_000, count)?, 0);
    while added == 0 || (added < 100_000 && !launch.is_complete()) {
        on_host.fetch_add(1, Ordering::Relaxed);
        added += 1;
    }
    launch.wait()?;
    expect(&counter, [20_000 + added])
}

fn check_tickets<T: Number>(queue: &Queue) -> Outcome {
    let (counters, tickets) = (filled([16], T::zero()), filled([16, 200], T::zero()));
    let draw = kernel!([counters = counters.read_write(), x = tickets.each_mut()] |i: Item<2>| {
        *x = counters.atomic(i.id()[0]).fetch_add(T::one(), Relaxed);
    });
    queue.parallel_for(tickets.range(), draw)?;
    for row in tickets.to_vec()?.chunks_mut(200) {
        row.sort_by(|a, b| a.partial_cmp(b).unwrap());
        assert_same(row, &numbers(0..200), "");
    }
    expect(&counters, numbers([200; 16]))
}

/// 4.15.3 (AT4): under contention no update is lost, and no two work-items see the same old value.
#[apply(case)]
fn contended_tickets_are_unique(queue: &Queue) -> Outcome {
    check_tickets::<u32>(queue)?;
    check_tickets::<i64>(queue)?;
    check_tickets::<f32>(queue)?;
    check_tickets::<f64>(queue)
}

/// 4.15.3 (AT1, AT3): groups count in local memory, and merge their counts with compare-and-exchange.
#[apply(case)]
fn histogram_in_local_memory(queue: &Queue) -> Outcome {
    #[sycl::kernel]
    fn histogram(it: NdItem, bins: Shared<u32>, #[local] partial: Tile<u32, 23>) {
        let me = it.local_id()[0];
        if me < 23 {
            partial.set(me, 0);
        }
        it.barrier();
        partial.atomic(it.global_id()[0].pow(2) % 23).fetch_add(1, Relaxed);
        it.barrier();
        if me < 23 {
            let (bin, mut old) = (bins.atomic(me), 0);
            while let Err(now) = bin.compare_exchange(old, old + partial.get(me), Relaxed, Relaxed)
            {
                old = now;
            }
        }
    }
    let (bins, mut expected) = (Buffer::zeroed(23)?, [0; 23]);
    queue.parallel_for(NdRange::new(40 * 96, 96), histogram(bins.read_write()))?;
    (0..40 * 96usize).for_each(|id| expected[id * id % 23] += 1);
    expect(&bins, expected)
}

/// Numbers groups in the order in which they start, so that waiting on a lower one is safe.
pub(super) fn draw_turn(it: NdItem, next: Shared<usize>, turn: Tile<usize, 1>) -> usize {
    if it.local_id()[0] == 0 {
        turn.set(0, next.atomic(0).fetch_add(1, Relaxed));
    }
    it.barrier();
    turn.get(0)
}

/// 3.8.3.1 (AT2): a release publishes a group's plain writes to the group that acquires it.
#[apply(case)]
fn messages_pass_between_groups(queue: &Queue) -> Outcome {
    #[sycl::kernel]
    fn relay(
        it: NdItem,
        by_update: bool,
        [next, ready]: [Shared<usize>; 2],
        rows: Shared<usize, 2>,
        #[local] turn: Tile<usize, 1>,
    ) {
        let (me, turn) = (it.local_id()[0], draw_turn(it, next, turn));
        if me == 0 && turn > 0 {
            let flag = ready.atomic(turn - 1);
            while 0 == if by_update { flag.fetch_max(0, AcqRel) } else { flag.load(Acquire) } {
                it.spin_wait();
            }
        }
        it.barrier();
        rows.set([turn + 1, me], rows.get([turn, (me + 1) % 64]) + 64);
        it.barrier();
        match (me, by_update) {
            (0, true) => _ = ready.atomic(turn).fetch_add(1, SeqCst),
            (0, false) => ready.atomic(turn).store(1, Release),
            _ => {}
        }
    }
    for by_update in [false, true] {
        let (next, ready, rows) = (filled([1], 0), filled([300], 0), filled([301, 64], 0));
        rows.slice([0..1, 0..64])?.copy_from_slice(&Vec::from_iter(0..64))?;
        let kernel = relay(by_update, [next.read_write(), ready.read_write()], rows.read_write());
        queue.parallel_for(NdRange::new(300 * 64, 64), kernel)?;
        expect(&rows, ids([301, 64]).map(|[turn, me]| (me + turn) % 64 + 64 * turn))?;
    }
    Ok(())
}

/// 3.8.3.4 (IX7): `spin_wait` lets a work-item wait for a later one of its own group.
#[apply(case)]
fn messages_pass_within_a_group(queue: &Queue) -> Outcome {
    let (ready, sums) = (filled([70], 0u32), numbered([70]));
    let chain = kernel!([ready = ready.read_write(), sums = sums.read_write()] |it: NdItem| {
        let me = it.local_id()[0];
        if me < 69 {
            while ready.atomic(me + 1).load(Acquire) == 0 {
                it.spin_wait();
            }
            sums.set(me, sums.get(me) + sums.get(me + 1));
        }
        ready.atomic(me).store(1, Release);
    });
    queue.parallel_for(NdRange::new(70, 70), chain)?;
    expect(&sums, (0..70).map(|me| (me..70).sum()))
}
