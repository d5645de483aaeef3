//! Raw addresses in kernels, and structures that are linked by them (4.8).

use super::usm::{counting, kinds};
use crate::support::*;

#[derive(Clone, Copy, DeviceCopy, Pod)]
struct Node {
    value: u32,
    next: DevicePtr<Node>,
}

/// 4.8.1: addresses move by whole elements and compare alike on the host and on the device.
#[apply(case)]
fn arithmetic(queue: &Queue) -> Outcome {
    let usm = Usm::<[u16; 3]>::device(9, queue)?;
    let (start, out) = (usm.address(), filled([9], (0, false, false)));
    let inspect = kernel!([p = usm.ptr(), middle = start.offset(4), out = out.each_mut()] |i: Item| {
        let own = middle.offset(i.linear_id().cast_signed() - 4);
        *out = (own.as_ptr().addr(), own == p, own.is_null() || !DevicePtr::<u8>::NULL.is_null());
    });
    queue.parallel_for(9, inspect)?;
    assert_eq!(start.offset(7).offset(-7), start);
    assert_ne!(start.offset(1), start);
    expect(&out, (0..9).map(|at| (start.as_ptr().addr() + 6 * at, at == 0, false)))
}

/// 4.8.2 (USM1): a kernel reads and writes through an address, in order with accessors and guards.
#[apply(case)]
fn reads_and_writes(queue: &Queue) -> Outcome {
    for kind in kinds(queue) {
        let (from, to) = (counting(kind, 1000, queue)?, counting(UsmKind::Device, 1001, queue)?);
        add(queue, &from.slice(0..500)?, 5)?;
        from.slice(500..1000)?.host_write()?.iter_mut().for_each(|x| *x += 5);
        let reverse = kernel!([from = from.ptr(), to = to.ptr()] |i: Item| {
            // SAFETY: both elements exist, and are this work-item's alone.
            unsafe { to.offset(1).write(999 - i.linear_id(), from.read(i.linear_id())) }
        });
        queue.parallel_for(1000, reverse)?;
        expect(&to, [0].into_iter().chain((5..1005).rev()))?;
    }
    Ok(())
}

/// 4.8.2 (USM1): unlike in SYCL, passing an address counts as writing the whole allocation.
#[apply(case)]
fn an_address_counts_as_a_write(queue: &Queue) -> Outcome {
    let (usm, other) = (counting(UsmKind::Device, 8, queue)?, numbered([1]));
    let launch = |window: &Window<usize>| {
        queue.single_task(kernel!([_p = usm.ptr(), _x = window.read()] || ()))
    };
    assert_mentions(&refused(launch(&usm.slice(7..8)?), Errc::Invalid), "overlap");
    let _guard = usm.slice(7..8)?.host_read()?;
    assert_held_up(&launch(&other)?);
    Ok(())
}

/// 4.8.1: a list that the host has linked, to and fro between two allocations, is walked by a kernel.
#[apply(case)]
fn a_list_linked_by_the_host(queue: &Queue) -> Outcome {
    for kind in kinds(queue) {
        let halves = [Usm::<Node>::aligned(kind, 1, 20, queue)?, Usm::device(20, queue)?];
        let address = |at: usize| halves[at % 2].address().offset(at.cast_signed() / 2);
        for at in 0..40 {
            let next = if at < 39 { address(at + 1) } else { DevicePtr::NULL };
            halves[at % 2].host_write()?[at / 2] = Node { value: at as u32, next };
        }
        let (heads, sums) = (Buffer::from_iter((0..40).map(address)), filled([40], 0));
        let nodes = halves.each_ref().map(Usm::ptr);
        let walk = kernel!([_nodes = nodes, heads = heads.read(), sum = sums.each_mut()] |i: Item| {
            let mut at = heads[i];
            while !at.is_null() {
                // SAFETY: each link leads to a node in one of the arguments, and nobody writes them.
                let node = unsafe { at.read(0) };
                (*sum, at) = (*sum + node.value, node.next);
            }
        });
        queue.parallel_for(40, walk)?;
        expect(&sums, (0..40).map(|first| (first..40).sum()))?;
    }
    Ok(())
}

/// 4.8.1: links that a kernel has made mean the same to the host.
#[apply(case)]
fn a_ring_linked_by_a_kernel(queue: &Queue) -> Outcome {
    for kind in kinds(queue) {
        let ring = Usm::<Node>::aligned(kind, 1, 50, queue)?;
        let link = kernel!([ring = ring.ptr()] |i: Item| {
            let at = i.linear_id();
            let node = Node { value: at as u32, next: ring.offset((at.cast_signed() + 7) % 50) };
            // SAFETY: the node exists, and is this work-item's alone.
            unsafe { ring.write(at, node) }
        });
        queue.parallel_for(50, link)?;
        for (at, node) in (0..).zip(ring.to_vec()?) {
            assert_eq!((node.value, node.next), (at as u32, ring.address().offset((at + 7) % 50)));
            assert_eq!(queue.context().pointer_type(node.next), Some(kind));
        }
    }
    Ok(())
}

/// 4.15.3: atomics through an address lose no update, and each sees a value of its own.
#[apply(case)]
fn atomics(queue: &Queue) -> Outcome {
    let has_host_atomics = queue.device().has(Aspect::UsmAtomicHostAllocations);
    for kind in kinds(queue).into_iter().filter(|&it| it != UsmKind::Host || has_host_atomics) {
        let counters = Usm::from_slice(kind, &[9u32, 0, 0, 0, 9], queue)?;
        let tickets = filled([6000], 0);
        let draw = kernel!([counters = counters.ptr(), ticket = tickets.each_mut()] |i: Item| {
            let which = i.linear_id() % 3;
            // SAFETY: the counter exists, and is reached only atomically.
            let counter = unsafe { counters.atomic(1 + which) };
            *ticket = 3 * counter.fetch_add(1, Relaxed) + which as u32;
        });
        queue.parallel_for(6000, draw)?;
        expect(&counters, [9, 2000, 2000, 2000, 9])?;
        tickets.host_write()?.sort_unstable();
        expect(&tickets, 0..6000)?;
    }
    Ok(())
}
