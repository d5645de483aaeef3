//! A full device is an error, but only once dropped buffers have been given back.

use std::thread;

use offload_double::{Failure, Script};
use sycl::prelude::*;

use crate::harness::{
    Gpu, add_nothing, assert_error, calls, calls_during, counting, failing, on_demand, one, queues,
    touch, with, with_direct,
};
use crate::heap;

/// The device's memory, in elements.
const ROOM: usize = 1000;

/// Its work stays in flight until something waits for it.
fn small_gpu() -> Script {
    one(Gpu::cuda().name("Small").memory(4 * ROOM as u64)).polls(20)
}

/// Takes every byte that is left, with work in flight on it.
fn take_the_rest(gpu: &Queue) -> Buffer<u32> {
    let mut buffers = (1..=ROOM).rev().map(|count| counting([count]));
    buffers.find(|buffer| gpu.fill(buffer, 1).is_ok()).unwrap()
}

#[test]
fn a_buffer_beyond_the_limit_is_refused_without_asking() {
    with(small_gpu(), || {
        let [gpu, _] = queues();
        let log = calls_during(|| {
            let words = ["4004 bytes", "Small", "4000"];
            assert_error(gpu.fill(&counting([ROOM + 1]), 1), Errc::MemoryAllocation, &words);
            Ok(())
        });
        assert_eq!(log.calls, []);
        Ok(())
    });
}

#[test]
fn a_full_device_refuses_until_a_buffer_is_dropped() {
    with(small_gpu(), || {
        let ([gpu, _], first, second) = (queues(), counting([600]), counting([601]));
        gpu.fill(&first, 1)?;
        assert_error(gpu.fill(&second, 2), Errc::MemoryAllocation, &["2404 bytes", "drop buffers"]);
        assert_eq!((first.to_vec()?, second.to_vec()?), (vec![1; 600], Vec::from_iter(0..601)));
        drop(first);
        gpu.fill(&second, 2)?;
        assert_eq!(second.to_vec()?, [2; 601]);
        Ok(())
    });
}

#[test]
fn dropped_buffers_with_work_in_flight_are_given_back() {
    with(small_gpu(), || {
        let ([gpu, _], total) = (queues(), counting([20]));
        for n in 0..20 {
            let large = counting([600 + n]);
            gpu.fill(&large, 7)?;
            gpu.copy(&large.slice(0..1)?, &total.slice(n..n + 1)?)?;
        }
        assert_eq!(total.to_vec()?, [7; 20]);
        Ok(())
    });
}

#[test]
fn buffers_dropped_with_their_queue_are_given_back() {
    with(small_gpu(), || {
        let gpu = Device::select(gpu_selector)?;
        // A watcher thread retires these, so each round is a race with it.
        (0..100).try_for_each(|n| Queue::with_device(&gpu)?.fill(&counting([600 + n]), 7).map(drop))
    });
}

#[test]
fn dropped_buffers_whose_work_has_yet_to_start_are_given_back() {
    with(small_gpu().device(Gpu::amdgpu()), || {
        let ([gpu, amd, _], total) = (queues(), counting([20]));
        for n in 0..20 {
            let large = counting([600 + n]);
            amd.fill(&large, 7)?;
            gpu.copy(&large.slice(0..1)?, &total.slice(n..n + 1)?)?;
        }
        assert_eq!(total.to_vec()?, [7; 20]);
        Ok(())
    });
}

#[test]
fn memory_that_a_guard_holds_up_is_not_waited_for() {
    with(small_gpu(), || {
        let ([gpu, _], source) = (queues(), counting([1]));
        let guard = source.host_write()?;
        gpu.copy(&source, &counting([600]))?;
        // A wait on another thread would not be seen as a deadlock.
        let refused = thread::scope(|s| s.spawn(|| gpu.fill(&counting([601]), 1)).join());
        assert_error(refused.unwrap(), Errc::MemoryAllocation, &[]);
        drop(guard);
        gpu.fill(&counting([601]), 1)?.wait()
    });
}

#[test]
fn a_new_queue_gets_the_memory_of_dropped_buffers() {
    with(small_gpu(), || {
        let [gpu, _] = queues();
        let rest = take_the_rest(&gpu);
        assert_error(Queue::with_device(gpu.device()), Errc::MemoryAllocation, &[]);
        gpu.fill(&rest, 2)?;
        drop(rest);
        Queue::with_device(gpu.device()).map(drop)
    });
}

#[test]
fn loading_a_kernel_gets_the_memory_of_dropped_buffers() {
    with(small_gpu(), || {
        let ([gpu, _], data) = (queues(), counting([1]));
        gpu.fill(&data, 1)?;
        drop(take_the_rest(&gpu));
        // On a fresh thread, sizing the kernel's groups takes a little memory.
        thread::spawn(move || touch(&gpu, &data)?.wait()).join().unwrap()
    });
}

#[test]
fn a_first_reduction_gets_the_memory_of_dropped_buffers() {
    with(one(Gpu::cuda().memory(4 << 20)).polls(20), || {
        let ([gpu, _], sum) = (queues(), counting([1]));
        gpu.fill(&counting([1 << 19]), 1)?;
        gpu.parallel_for(4, add_nothing(&sum))?.wait()
    });
}

#[test]
fn a_load_or_a_launch_that_lacks_memory_is_tried_again_once_the_device_is_idle() {
    let fail_once = |function| Failure::nth(function, 1).out_of_memory();
    with(small_gpu().fail(fail_once("olCreateProgram")).fail(fail_once("olLaunchKernel")), || {
        let ([gpu, _], data) = (queues(), counting([4]));
        let earlier = gpu.fill(&data, 7)?;
        let launch = touch(&gpu, &data)?;
        assert!(earlier.is_complete());
        let failed = calls().calls.into_iter().filter(|call| call.error.is_some());
        assert_eq!(failed.filter(|call| !call.is("olMemAlloc")).count(), 2);
        launch.wait()
    });
}

#[test]
fn launches_that_cannot_size_their_groups_load_their_kernel_once() {
    with(small_gpu().fail(on_demand("olCalculateOptimalOccupancy", 1).out_of_memory()), || {
        let ([gpu, _], data) = (queues(), counting([4]));
        for _ in 0..3 {
            assert_error(failing(|| touch(&gpu, &data)), Errc::MemoryAllocation, &["drop buffers"]);
        }
        touch(&gpu, &data)?.wait()?;
        assert_eq!(calls().count("olCreateProgram"), 1);
        Ok(())
    });
}

#[test]
fn a_module_whose_kernel_does_not_fit_is_unloaded() {
    with_direct(small_gpu().fail(on_demand("cuModuleGetFunction", 1).out_of_memory()), || {
        let ([gpu, _], data) = (queues(), counting([4]));
        assert_error(failing(|| touch(&gpu, &data)), Errc::MemoryAllocation, &["cannot load"]);
        touch(&gpu, &data)?.wait()?;
        assert_eq!(calls().count("olCreateProgram") - calls().count("cuModuleUnload"), 1);
        Ok(())
    });
}

#[test]
fn a_full_host_refuses_what_it_cannot_hold_and_loses_nothing() {
    const LEN: usize = 1 << 16;
    with(one(Gpu::cuda()), || {
        let ([gpu, cpu], data) = (queues(), counting([LEN]));
        gpu.fill(&data, 7)?;
        let outcomes = heap::limited_to(LEN, || {
            [
                data.to_vec().map(drop),
                data.clone().into_vec().map(drop),
                Buffer::<u32>::zeroed(LEN).map(drop),
                Usm::<u32>::device(LEN, &gpu).map(drop),
                Usm::<u32>::shared(LEN, &cpu).map(drop),
            ]
        });
        for outcome in outcomes {
            assert_error(outcome, Errc::MemoryAllocation, &["the host cannot allocate"]);
        }
        assert_eq!(data.to_vec()?, [7; LEN]);
        Ok(())
    });
}
