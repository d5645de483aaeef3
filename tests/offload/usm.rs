//! USM allocations, host tasks and reinterpreted views, as the driver sees them.

use offload_double::{Detail, Direction, Log, Memory};
use sycl::prelude::*;

use crate::harness::{
    Gpu, assert_error, calls_during, counting, failing, on_demand, one, queues, three_gpus, touch,
    with,
};
use crate::movement::traffic_of;

const KINDS: [(UsmKind, Memory); 3] = [
    (UsmKind::Device, Memory::Device),
    (UsmKind::Host, Memory::Host),
    (UsmKind::Shared, Memory::Managed),
];

/// A length of `u32`s whose memory the pool does not keep.
fn unpooled_len(kind: UsmKind) -> usize {
    if kind == UsmKind::Device { 1 << 24 } else { 100 }
}

/// The kind and size of each block that was given to `function`.
fn blocks(log: &Log, function: &str) -> Vec<(Memory, usize)> {
    let calls = log.calls.iter().filter(|call| call.function == function);
    let blocks = calls.filter_map(|call| match call.detail {
        Some(Detail::Allocation { memory, bytes }) => Some((memory, bytes)),
        _ => None,
    });
    blocks.collect()
}

#[test]
fn each_kind_comes_from_an_allocation_of_that_kind() {
    with(one(Gpu::cuda()), || {
        let [gpu, cpu] = queues();
        for (kind, memory) in KINDS {
            let len = unpooled_len(kind);
            let log = calls_during(|| Usm::<u32>::aligned(kind, 1, len, &gpu));
            assert_eq!(blocks(&log, "olMemAlloc"), [(memory, 4 * len)]);
            assert_eq!(blocks(&log, "olMemFree"), [(memory, 4 * len)]);
            assert_eq!(calls_during(|| Usm::<u32>::aligned(kind, 1, 0, &gpu)).calls, []);
            assert_eq!(calls_during(|| Usm::<u32>::aligned(kind, 1, 100, &cpu)).calls, []);
        }
        Ok(())
    });
}

#[test]
fn a_copy_between_two_is_one_driver_copy_that_nobody_waits_for() {
    with(one(Gpu::cuda()).polls(20), || {
        let [gpu, _] = queues();
        for ((from, _), (to, _)) in KINDS.into_iter().flat_map(|from| KINDS.map(|to| (from, to))) {
            let direction = match (from, to) {
                (UsmKind::Host, _) => Direction::ToDevice,
                (_, UsmKind::Host) => Direction::ToHost,
                _ => Direction::WithinDevice,
            };
            let from = Usm::<u32>::aligned(from, 1, 100, &gpu)?;
            let to = Usm::<u32>::aligned(to, 1, 100, &gpu)?;
            gpu.fill(&from, 7)?.wait()?;
            let log = calls_during(|| gpu.copy(&from, &to));
            let [copy] = &log.calls[..] else { panic!("{from:?} to {to:?}: {log:?}") };
            assert_eq!(copy.detail, Some(Detail::Copy { direction, bytes: 400 }));
            assert_eq!(copy.destination, Some(to.address().as_ptr().addr()));
            assert!(copy.queue.is_some());
            assert_eq!(to.to_vec()?, [7; 100]);
        }
        Ok(())
    });
}

#[test]
fn memory_that_the_host_reaches_is_never_moved() {
    with(three_gpus(), || {
        let [first, second, _, cpu] = queues();
        for kind in [UsmKind::Host, UsmKind::Shared] {
            let usm = Usm::from_slice(kind, &[1; 100], &first)?;
            for queue in [&first, &second, &cpu] {
                let traffic = traffic_of(|| {
                    touch(queue, &usm)?;
                    usm.host_write()?[0] += 1;
                    queue.prefetch(&usm)?;
                    queue.host_task(usm.read_write(), |data| data[1] += 1)?.wait()
                });
                assert_eq!(traffic, (0, 0));
            }
            assert_eq!(usm.host_read()?[..3], [4, 4, 1]);
        }
        Ok(())
    });
}

#[test]
fn a_guard_on_device_memory_moves_its_window() {
    with(one(Gpu::cuda()), || {
        let [gpu, _] = queues();
        let usm = Usm::<u32>::device(100, &gpu)?;
        assert_eq!(traffic_of(|| touch(&gpu, &usm)), (0, 0));
        assert_eq!(traffic_of(|| usm.slice(5..8)?.host_write().map(|mut it| it[0] = 2)), (0, 12));
        assert_eq!(traffic_of(|| touch(&gpu, &usm)), (12, 0));
        assert_eq!(usm.host_read()?[4..7], [0, 2, 0]);
        Ok(())
    });
}

#[test]
fn a_device_that_cannot_reach_an_allocation_only_copies_it() {
    with(three_gpus(), || {
        let queues = queues::<4>();
        for ((kind, _), reached) in KINDS.into_iter().zip([&[0][..], &[0, 1, 3], &[0, 1, 3]]) {
            for (at, queue) in queues.iter().enumerate() {
                let (usm, copy) = (Usm::<u32>::aligned(kind, 1, 4, &queues[0])?, counting([4]));
                queues[0].fill(&usm, 7)?;
                // The AMD device has no image, so a task stands in for a launch there.
                let used = match queue.backend() {
                    Backend::Hip => queue.host_task(usm.native(Backend::Hip), |_| ()),
                    _ => touch(queue, &usm),
                };
                match used {
                    used if reached.contains(&at) => used?.wait()?,
                    used => assert_error(used, Errc::Invalid, &["cannot reach", "Buffer"]),
                }
                queue.fill(&usm.slice(0..1)?, 8)?;
                queue.copy(&usm, &copy)?;
                queues[0].copy(&usm.slice(0..2)?, &usm.slice(2..4)?)?;
                assert_eq!([copy.to_vec()?, usm.to_vec()?], [[8, 7, 7, 7], [8, 7, 8, 7]]);
            }
        }
        Ok(())
    });
}

#[test]
fn each_kind_is_freed_after_its_last_use() {
    with(one(Gpu::cuda()), || {
        let ([gpu, _], copy) = (queues(), counting([100]));
        for (kind, memory) in KINDS {
            let (len, first) = (unpooled_len(kind), 0..100);
            let usm = Usm::<u32>::aligned(kind, 1, len, &gpu)?;
            usm.slice(first.clone())?.copy_from_slice(&[7; 100])?;
            gpu.copy(&usm.slice(first)?, &copy)?;
            let dropped = calls_during(|| {
                drop(usm);
                Ok(())
            });
            assert_eq!(dropped.calls, []);
            assert_eq!(blocks(&calls_during(|| gpu.wait()), "olMemFree"), [(memory, 4 * len)]);
            assert_eq!(copy.to_vec()?, [7; 100]);
        }
        Ok(())
    });
}

#[test]
fn a_block_is_reused_only_as_its_own_kind_and_is_zeroed() {
    with(one(Gpu::cuda()).polls(1000), || {
        let [gpu, _] = queues();
        let all = KINDS.map(|(kind, _)| Usm::<u32>::aligned(kind, 1, 100, &gpu).unwrap());
        all.iter().try_for_each(|usm| gpu.fill(usm, 7)?.wait())?;
        // While the device is busy, dropped blocks are kept.
        let busy = Queue::with_device(gpu.device())?;
        busy.fill(&counting([1]), 1)?;
        let addresses = all.map(|usm| usm.address());
        for ((kind, _), address) in KINDS.into_iter().zip(addresses).rev() {
            let usm = Usm::<u32>::aligned(kind, 1, 100, &gpu)?;
            touch(&gpu, &usm)?;
            assert_eq!((usm.address(), usm.to_vec()?), (address, vec![0; 100]));
        }
        Ok(())
    });
}

#[test]
fn a_failed_allocation_names_its_kind_and_harms_nothing() {
    with(one(Gpu::cuda().memory(4000)).fail(on_demand("olMemAlloc", 1)), || {
        let [gpu, _] = queues();
        for ((kind, _), name) in KINDS.into_iter().zip(["device", "pinned host", "shared"]) {
            let allocate = || Usm::<u32>::aligned(kind, 1, 100, &gpu);
            let words = format!("400 bytes of {name} memory");
            assert_error(failing(allocate), Errc::MemoryAllocation, &[&words]);
            assert_eq!(allocate()?.to_vec()?, [0; 100]);
        }
        assert_error(Usm::<u32>::device(1001, &gpu), Errc::MemoryAllocation, &["4004", "4000"]);
        Ok(())
    });
}

#[test]
fn a_host_task_moves_what_its_arguments_need() {
    with(one(Gpu::cuda()), || {
        let ([gpu, _], data) = (queues(), counting([100]));
        gpu.fill(&data, 1)?;
        let [a, b, c, d] = [0..10, 10..30, 30..70, 70..100].map(|part| data.slice(part).unwrap());
        let arguments =
            (a.read(), b.read_write(), c.read_write().no_init(), d.native(Backend::Cuda));
        let task = || {
            gpu.host_task(arguments, |(a, b, c, _)| {
                b[0] += a[0];
                c.fill(3);
            })
        };
        assert_eq!(traffic_of(|| task()?.wait()), (0, 120));
        assert_eq!(
            traffic_of(|| gpu.host_task(data.native(Backend::Cuda), |_| ())?.wait()),
            (240, 0)
        );
        assert_eq!(traffic_of(|| gpu.update_host(&b)?.wait()), (0, 80));
        assert_eq!(traffic_of(|| b.to_vec()), (0, 0));
        assert_eq!([data.host_read()?[10], data.host_read()?[30]], [2, 3]);
        Ok(())
    });
}

#[test]
fn a_prefetch_uploads_a_buffer_ahead_of_its_launch() {
    with(one(Gpu::cuda()), || {
        let ([gpu, _], data) = (queues(), counting([100]));
        assert_eq!(traffic_of(|| gpu.prefetch(&data.slice(0..60)?)?.wait()), (240, 0));
        assert_eq!(traffic_of(|| data.to_vec()), (0, 0));
        assert_eq!(traffic_of(|| touch(&gpu, &data)), (160, 0));
        Ok(())
    });
}

#[test]
fn a_view_moves_the_elements_around_it() {
    with(one(Gpu::cuda()), || {
        let [gpu, _] = queues();
        // Whole elements, parts of two, whole rows, and parts of two rows.
        for (part, up, down) in [(8..16, 0, 8), (9..13, 8, 8), (40..120, 0, 80), (36..44, 80, 80)] {
            let data = counting([4, 10]);
            let bytes = data.reinterpret::<u8, 1>(160)?;
            let mut model = bytes.to_vec()?;
            model[part.clone()].fill(0xff);
            assert_eq!(traffic_of(|| gpu.fill(&bytes.slice(part)?, 0xff)), (up, 0));
            assert_eq!(traffic_of(|| data.to_vec()), (0, down));
            assert_eq!(bytes.to_vec()?, model);
        }
        Ok(())
    });
}

#[test]
fn a_task_cannot_write_one_element_in_two_memories() {
    with(one(Gpu::cuda()), || {
        let ([gpu, _], data) = (queues(), counting([2]));
        let bytes = data.reinterpret::<u8, 1>(8)?;
        let (low, native) = (bytes.slice(0..2)?, bytes.slice(2..4)?.native(Backend::Cuda));
        let task = gpu.host_task((low.read_write(), native.clone()), |(low, _)| low[0] = 9);
        assert_error(task, Errc::Invalid, &["[0..1]", "two memories"]);
        gpu.host_task((low.read(), native.clone()), |_| ())?;
        gpu.host_task((low.read_write(), native.read_only()), |(low, _)| low[0] = 9)?;
        assert_eq!(data.to_vec()?, [9, 1]);
        Ok(())
    });
}

#[test]
fn a_fill_of_a_view_uses_words_that_its_address_allows() {
    with(one(Gpu::cuda()), || {
        let [gpu, _] = queues();
        for start in 0..4 {
            let bytes = Buffer::<u8>::zeroed(16)?;
            let view = bytes.slice(start..start + 12)?;
            gpu.fill(&*view.reinterpret::<[u8; 4], 1>(3)?, [1, 2, 3, 4])?;
            assert_eq!(view.to_vec()?, [1, 2, 3, 4].repeat(3));
        }
        Ok(())
    });
}
