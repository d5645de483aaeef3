//! Unified shared memory: allocations and the queries about them (4.8).

mod commands;

use crate::support::*;

const KINDS: [(UsmKind, Aspect); 3] = [
    (UsmKind::Device, Aspect::UsmDeviceAllocations),
    (UsmKind::Host, Aspect::UsmHostAllocations),
    (UsmKind::Shared, Aspect::UsmSharedAllocations),
];

/// The kinds that the queue's device has.
pub(super) fn kinds(queue: &Queue) -> Vec<UsmKind> {
    let kinds = KINDS.into_iter().filter(|&(_, aspect)| queue.device().has(aspect));
    let kinds = Vec::from_iter(kinds.map(|(kind, _)| kind));
    assert!(kinds.contains(&UsmKind::Device), "every device has memory of its own");
    kinds
}

/// An allocation in which each element is its own position.
pub(super) fn counting(kind: UsmKind, len: usize, queue: &Queue) -> sycl::Result<Usm<usize>> {
    Usm::from_slice(kind, &Vec::from_iter(0..len), queue)
}

/// A queue on the same device, in a context that no other test allocates in.
fn in_new_context(queue: &Queue) -> sycl::Result<Queue> {
    let context = Context::new(std::slice::from_ref(queue.device()))?;
    Queue::builder().device(queue.device()).context(&context).build()
}

/// The address at which a kernel finds `usm`.
fn address_in_a_kernel(queue: &Queue, usm: &Usm<usize>) -> sycl::Result<DevicePtr<usize>> {
    let out = Buffer::from([DevicePtr::NULL]);
    queue.single_task(kernel!([p = usm.ptr(), out = out.each_mut()] || *out = p))?;
    Ok(out.to_vec()?[0])
}

/// 4.8.3 (USM2): each constructor gives its kind if the device has the aspect, and an error if not.
#[apply(case)]
fn each_kind_needs_its_aspect(queue: &Queue) -> Outcome {
    let made = [Usm::<usize>::device(5, queue), Usm::host(5, queue), Usm::shared(5, queue)];
    for (usm, (kind, aspect)) in made.into_iter().zip(KINDS) {
        if queue.device().has(aspect) {
            let usm = usm?;
            assert_eq!((usm.kind(), usm.len()), (kind, 5));
            assert_eq!(queue.context().pointer_type(usm.address()), Some(kind));
        } else {
            assert_mentions(&refused(usm, Errc::FeatureNotSupported), &aspect.to_string());
        }
    }
    Ok(())
}

/// 4.8.3: an allocation starts as zeros on both sides, even in memory that another has just left.
#[apply(case)]
fn allocations_start_as_zeros(queue: &Queue) -> Outcome {
    for kind in kinds(queue).repeat(3) {
        let usm = Usm::<usize>::aligned(kind, 1, 1001, queue)?;
        expect(&usm.slice(0..10)?, [0; 10])?;
        add(queue, &usm, 7)?;
        expect(&usm, [7; 1001])?;
    }
    Ok(())
}

/// 4.8.2 (USM1): unlike SYCL's, every kind has guards, and its commands are ordered without events.
#[apply(case)]
fn host_and_device_take_turns(queue: &Queue) -> Outcome {
    for kind in kinds(queue) {
        let usm = counting(kind, 150, queue)?;
        for _ in 0..4 {
            add(queue, &usm, 1)?;
            usm.host_write()?.iter_mut().for_each(|x| *x *= 2);
        }
        let guard = usm.slice(149..150)?.host_read()?;
        add(queue, &usm.slice(0..149)?, 1)?.wait()?;
        assert_held_up(&add(queue, &usm.slice(149..150)?, 1)?);
        drop(guard);
        expect(&usm, (0..150).map(|x| 16 * x + 31))?;
    }
    Ok(())
}

/// 4.8.3 (USM3): the alignment is the greater of the one asked for and the element's.
#[apply(case)]
fn alignment(queue: &Queue) -> Outcome {
    #[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
    #[repr(align(8192))]
    struct Page(u32);

    for kind in kinds(queue) {
        // They are all kept, so that no address comes twice.
        let mut kept = Vec::new();
        for alignment in [1, 2, 64, 256, 512, 4096, 1 << 16, 1 << 22] {
            let usm = Usm::<usize>::aligned(kind, alignment, 33, queue)?;
            assert_eq!(usm.address().as_ptr().addr() % alignment.max(8), 0, "{kind}");
            assert_eq!(address_in_a_kernel(queue, &usm)?, usm.address());
            add(queue, &usm, alignment)?;
            kept.push((usm, alignment));
        }
        kept.iter().try_for_each(|(usm, alignment)| expect(usm, [*alignment; 33]))?;
        let pages = [1, 2, 3].map(|n| Usm::from_slice(kind, &[Page(n)], queue).unwrap());
        assert_eq!(pages.each_ref().map(|page| page.address().as_ptr().addr() % 8192), [0; 3]);
        queue.copy(&pages[0], &pages[2])?;
        expect(&pages[2], [Page(1)])?;
        for alignment in [0, 3, 48, usize::MAX] {
            let usm = Usm::<u8>::aligned(kind, alignment, 1, queue);
            assert_mentions(&refused(usm, Errc::Invalid), "power of two");
        }
    }
    Ok(())
}

/// 4.8.3 (USM3): an allocation of no bytes works like any other, and holds no address.
#[apply(case)]
fn zero_length(queue: &Queue) -> Outcome {
    for kind in kinds(queue) {
        let (empty, other) = (Usm::aligned(kind, 64, 0, queue)?, counting(kind, 0, queue)?);
        assert!(empty.is_empty() && empty.host_write()?.is_empty());
        assert_eq!(queue.context().pointer_type(empty.address()), None);
        add(queue, &empty, 1)?;
        queue.fill(&empty, 1)?;
        queue.prefetch(&empty)?;
        queue.mem_advise(&empty, sycl::Advice::ReadMostly)?;
        queue.copy(&empty, &other)?.wait()?;
        expect(&other, [])?;
        let units = Usm::from_slice(kind, &[(); 9], queue)?;
        queue.fill(&units, ())?;
        expect(&units, [(); 9])?;
    }
    Ok(())
}

/// 4.8.3 (USM3): exhaustion is an error that harms nothing.
#[apply(case)]
fn exhaustion(queue: &Queue) -> Outcome {
    for kind in kinds(queue) {
        // The last two overflow when they are counted in bytes.
        for (alignment, len) in [(1, 1 << 57), (1 << 63, 1), (1, 1 << 61), (4096, usize::MAX)] {
            let usm = Usm::<u64>::aligned(kind, alignment, len, queue);
            assert_mentions(&refused(usm, Errc::MemoryAllocation), "cannot allocate");
        }
        let usm = counting(kind, 3, queue)?;
        add(queue, &usm, 1)?;
        expect(&usm, 1..4)?;
    }
    Ok(())
}

/// 4.8.4 (USM5): a query takes any address inside an allocation, and none outside.
#[apply(case)]
fn queries_take_interior_pointers(queue: &Queue) -> Outcome {
    let queue = in_new_context(queue)?;
    let context = queue.context();
    for kind in kinds(&queue) {
        let usm = Usm::<u32>::aligned(kind, 1, 25, &queue)?;
        let bytes = DevicePtr::new(usm.address().as_ptr().cast::<u8>());
        for inside in [0, 1, 50, 99].map(|at| bytes.offset(at)) {
            assert_eq!(context.pointer_type(inside), Some(kind));
            assert_eq!(context.pointer_device(inside)?, *queue.device());
        }
        let on_the_stack = DevicePtr::new(&mut 0);
        for outside in [bytes.offset(-1), bytes.offset(100), DevicePtr::NULL, on_the_stack] {
            assert_eq!(context.pointer_type(outside), None);
            assert_mentions(&refused(context.pointer_device(outside), Errc::Invalid), "none of");
        }
    }
    Ok(())
}

/// 4.8.4 (USM1, USM5): only an allocation's own context knows it.
#[apply(case)]
fn queries_go_by_context(queue: &Queue) -> Outcome {
    let queues = [queue.clone(), in_new_context(queue)?, in_new_context(queue)?];
    for kind in kinds(queue) {
        for owner in &queues {
            let usm = counting(kind, 4, owner)?;
            for asked in queues.iter().chain(&peers()?) {
                let (context, is_own) = (asked.context(), asked.context() == owner.context());
                assert_eq!(context.pointer_type(usm.address()), is_own.then_some(kind));
                assert_eq!(context.pointer_device(usm.address()).is_ok(), is_own);
            }
        }
    }
    Ok(())
}

/// 4.8.4 (USM5): a host allocation reports its context's first device, and the rest their own.
#[apply(case)]
fn a_host_allocation_reports_the_first_device(queue: &Queue) -> Outcome {
    let device = queue.device();
    let others = device.platform().devices().to_vec().into_iter();
    let parts = device.create_sub_devices(sycl::Partition::Equally(1)).unwrap_or_default();
    let mut devices = Vec::from_iter(others.chain(parts).filter(|other| other != device));
    devices.push(device.clone());
    let context = Context::new(&devices)?;
    let queue = Queue::builder().device(device).context(&context).build()?;
    for kind in kinds(&queue) {
        let usm = counting(kind, 4, &queue)?;
        let expected = if kind == UsmKind::Host { &devices[0] } else { device };
        assert_eq!(context.pointer_device(usm.address())?, *expected);
    }
    Ok(())
}

/// 4.8.3.6 (USM4, USM5): dropping does not wait. The memory is freed after its last use.
#[apply(case)]
fn freed_after_the_last_use(queue: &Queue) -> Outcome {
    let queue = in_new_context(queue)?;
    for kind in kinds(&queue) {
        let (gate, usm, out) = (Gate::close(&queue)?, counting(kind, 99, &queue)?, filled([99], 0));
        let (address, clone) = (usm.address(), usm.clone());
        assert_same_handle(&usm, &clone);
        drop(usm);
        let copy = queue.submit(|h| {
            h.depends_on(&gate.event);
            h.copy(&clone, &out);
        })?;
        drop(clone);
        assert_eq!(queue.context().pointer_type(address), Some(kind));
        drop(gate);
        copy.wait()?;
        assert_eq!(queue.context().pointer_type(address), None);
        refused(queue.context().pointer_device(address), Errc::Invalid);
        expect(&out, 0..99)?;
    }
    Ok(())
}

/// 4.8.4 (USM5): the records of freed allocations neither hide live ones nor take them along.
#[apply(case)]
fn queries_survive_many_allocations(queue: &Queue) -> Outcome {
    let (queue, mut kept) = (in_new_context(queue)?, Vec::new());
    for round in 0..120 {
        let usm = Usm::<u8>::device(1 + round * 37 % 1000, &queue)?;
        kept.extend((round % 5 == 0).then_some(usm));
    }
    for usm in kept {
        let last = usm.address().offset(usm.len().cast_signed() - 1);
        assert_eq!(queue.context().pointer_type(last), Some(UsmKind::Device));
    }
    Ok(())
}

/// 4.8.2 (USM1): an allocation keeps its address, which for two kinds is the host's too.
#[apply(case)]
fn the_address_is_stable(queue: &Queue) -> Outcome {
    for kind in kinds(queue) {
        let usm = counting(kind, 500, queue)?;
        let address = usm.address();
        for queue in [queue, &in_order(queue)?, &in_new_context(queue)?] {
            assert_eq!(address_in_a_kernel(queue, &usm)?, address);
            let mut guard = usm.host_write()?;
            guard[499] += 1;
            assert!(kind == UsmKind::Device || guard.as_mut_ptr() == address.as_ptr());
        }
        assert_eq!((usm.clone().address(), usm.host_read()?[499]), (address, 502));
    }
    Ok(())
}

/// 4.8.2 (USM1): another device's kernel gets the same address or an error. Its copies always work.
#[apply(case)]
fn use_from_another_device(queue: &Queue) -> Outcome {
    for (kind, peer) in kinds(queue).into_iter().flat_map(|kind| {
        peers().expect("each device has a queue").into_iter().map(move |peer| (kind, peer))
    }) {
        let (ours, theirs) = (queue.device(), peer.device());
        let is_reached = match kind {
            UsmKind::Device => ours == theirs,
            _ if theirs.backend() == Backend::NativeCpu => true,
            // Each of these has a context of its own.
            _ if matches!(ours.backend(), Backend::OpenCl | Backend::LevelZero) => ours == theirs,
            _ => ours.platform() == theirs.platform(),
        };
        let (usm, out) = (counting(kind, 40, queue)?, filled([40], 0));
        add(queue, &usm, 100)?;
        if is_reached {
            assert_eq!(address_in_a_kernel(&peer, &usm)?, usm.address());
            add(&peer, &usm, 1)?;
        } else {
            assert_mentions(&refused(add(&peer, &usm, 1), Errc::Invalid), "cannot reach");
            refused(address_in_a_kernel(&peer, &usm), Errc::Invalid);
            add(queue, &usm, 1)?;
        }
        peer.copy(&usm, &out)?;
        peer.fill(&usm.slice(0..10)?, 7)?;
        add(queue, &usm, 1)?;
        expect(&out, 101..141)?;
        expect(&usm, [8; 10].into_iter().chain(112..142))?;
    }
    Ok(())
}
