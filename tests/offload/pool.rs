//! Device memory is pooled, and yet little is held beyond what buffers need.

use offload_double::{Call, Detail, Failure, Memory};
use sycl::prelude::*;

use crate::harness::{Gpu, calls, calls_during, counting, one, queues, touch, with};

const MIB: usize = 1 << 20;

/// The device memory that the driver has given out, in its granules.
fn held() -> usize {
    let total = |function| {
        let size = |call: &Call| match call.detail {
            Some(Detail::Allocation { memory: Memory::Device, bytes }) if call.is(function) => {
                bytes.next_multiple_of(2 * MIB)
            }
            _ => 0,
        };
        calls().calls.iter().filter(|call| call.error.is_none()).map(size).sum::<usize>()
    };
    total("olMemAlloc") - total("olMemFree")
}

fn device_bytes(queue: &Queue, bytes: usize) -> sycl::Result<Usm<u8>> {
    Usm::device(bytes, queue)
}

#[test]
fn a_warm_loop_neither_allocates_nor_frees() {
    with(one(Gpu::cuda()), || {
        let [gpu, _] = queues();
        let round = |n: usize| {
            let buffers = [1 + n, 1000, 100_000 - n].map(|len| counting([len]));
            buffers.iter().try_for_each(|buffer| touch(&gpu, buffer).map(drop))?;
            let _large = device_bytes(&gpu, 30 * MIB)?;
            gpu.wait()
        };
        round(0)?;
        let log = calls_during(|| (1..5).try_for_each(round));
        assert_eq!((log.count("olMemAlloc"), log.count("olMemFree")), (0, 0));
        Ok(())
    });
}

#[test]
fn small_buffers_share_a_granule_and_keep_their_own_contents() {
    with(one(Gpu::cuda()), || {
        let [gpu, _] = queues();
        let buffers = Vec::from_iter((0..200).map(|n| (counting([1 + n]), n as u32)));
        buffers.iter().try_for_each(|(buffer, n)| gpu.fill(buffer, *n).map(drop))?;
        assert_eq!(held(), 2 * MIB);
        for (buffer, n) in buffers {
            assert_eq!(buffer.to_vec()?, vec![n; buffer.len()]);
        }
        Ok(())
    });
}

#[test]
fn what_is_dropped_goes_back_beyond_the_allowance() {
    with(one(Gpu::cuda()), || {
        let [gpu, _] = queues();
        let blocks =
            (0..40).map(|_| device_bytes(&gpu, 2 * MIB + 1)).collect::<sycl::Result<Vec<_>>>()?;
        // One each, they would take 160.
        assert!((80 * MIB..130 * MIB).contains(&held()), "{}", held());
        drop(blocks);
        assert!((2 * MIB + 1..=64 * MIB).contains(&held()), "{}", held());
        Ok(())
    });
}

#[test]
fn a_device_that_is_never_idle_does_not_pile_memory_up() {
    with(one(Gpu::cuda()).polls(u32::MAX), || {
        let [gpu, _] = queues();
        gpu.fill(&counting([1]), 1)?;
        for size in [50, 52, 54].map(|size| size * MIB) {
            let block = device_bytes(&gpu, size)?;
            assert!(held() <= size + 64 * MIB);
            // Freeing would wait for the device.
            assert_eq!(calls_during(|| Ok(block)).count("olMemFree"), 0);
        }
        Ok(())
    });
}

#[test]
fn nor_does_it_pile_up_pinned_memory() {
    with(one(Gpu::cuda()).polls(u32::MAX), || {
        let [gpu, _] = queues();
        gpu.fill(&counting([1]), 1)?;
        let mut sizes = [50, 52, 54].into_iter();
        let log = calls_during(|| sizes.try_for_each(|n| Usm::<u8>::host(n * MIB, &gpu).map(drop)));
        assert_eq!((log.count("olMemAlloc"), log.count("olMemFree")), (3, 2));
        Ok(())
    });
}

#[test]
fn a_finished_command_that_nobody_waits_for_keeps_no_other_memory() {
    with(one(Gpu::cuda()).polls(0), || {
        let [gpu, _] = queues();
        let large = device_bytes(&gpu, 100 * MIB)?;
        gpu.fill(&counting([1]), 1)?;
        drop(large);
        assert_eq!(held(), 2 * MIB);
        Ok(())
    });
}

#[test]
fn the_pool_gives_memory_back_before_an_allocation_fails() {
    with(one(Gpu::cuda().memory(22 * MIB as u64)), || {
        let [gpu, _] = queues();
        drop([device_bytes(&gpu, 8 * MIB)?, device_bytes(&gpu, 8 * MIB)?]);
        assert_eq!(held(), 18 * MIB);
        let _most = device_bytes(&gpu, 20 * MIB)?;
        assert_eq!(held(), 22 * MIB);
        Ok(())
    });
}

#[test]
fn the_pool_gives_memory_back_before_the_driver_runs_out_for_itself() {
    let functions = ["olCreateQueue", "olCreateProgram", "olLaunchKernel"];
    let fail_once = |function| Failure::nth(function, 1).out_of_memory();
    // The runtime tries again once the device's commands have ended.
    let script = one(Gpu::cuda()).fail(Failure::nth("olCreateQueue", 2).out_of_memory());
    with(functions.map(fail_once).into_iter().fold(script, |s, it| s.fail(it)), || {
        let gpu = Device::select(gpu_selector)?;
        // A queue's scratch memory is all that is in use, and no slab is spare.
        assert_eq!(Queue::with_device(&gpu).unwrap_err().code(), Errc::MemoryAllocation);
        let (gpu, data) = (Queue::with_device(&gpu)?, counting([4]));
        let kernel = kernel!([x = data.each_mut()] |_i: Item| *x = 0);
        drop(device_bytes(&gpu, MIB)?);
        assert_eq!(
            calls_during(|| gpu.device().max_work_group_size(&kernel)).count("olMemFree"),
            1
        );
        drop(device_bytes(&gpu, MIB)?);
        assert_eq!(calls_during(|| gpu.parallel_for(4, &kernel)).count("olMemFree"), 1);
        Ok(())
    });
}
