//! What reaches the driver when a kernel is launched.

use std::thread;

use offload_double::{Limits, Log, Script};
use sycl::Region;
use sycl::prelude::*;

use crate::harness::{
    Gpu, assert_error, calls, calls_during, counting, either, one, queues, three_gpus, touch, with,
    with_liboffload,
};
use crate::heap;

/// A launch's groups and group size, along x, y and z.
type Geometry = ([u32; 3], [u32; 3]);

fn limited(limits: Limits) -> Script {
    one(Gpu::cuda().limits(limits))
}

fn geometry(log: &Log) -> Vec<Geometry> {
    log.launches().iter().map(|launch| (launch.groups, launch.group_size)).collect()
}

fn launch_grouped<const D: usize>(
    queue: &Queue,
    global: [usize; D],
    local: [usize; D],
) -> sycl::Result<Event> {
    queue.parallel_for(NdRange::new(global, local), kernel!([] |_it: NdItem<D>| {}))
}

fn grouped<const D: usize>(queue: &Queue, global: [usize; D], local: [usize; D]) -> Vec<Geometry> {
    geometry(&calls_during(|| launch_grouped(queue, global, local)))
}

fn plain<const D: usize>(queue: &Queue, range: impl Into<Region<D>>) -> Vec<Geometry> {
    geometry(&calls_during(|| queue.parallel_for(range.into(), kernel!([] |_i: Item<D>| {}))))
}

#[sycl::kernel(reqd_work_group_size(4, 16))]
fn required(_it: NdItem<2>) {}

#[sycl::kernel(work_group_size_hint(2, 8))]
fn hinted(_i: Item<2>) {}

#[sycl::kernel]
fn with_local(it: NdItem, bytes: Shared<u8>) {
    bytes.set(it.local_id()[0], 1);
}

#[test]
fn the_last_dimension_is_x() {
    with(one(Gpu::cuda()), || {
        let [gpu, _] = queues();
        assert_eq!(grouped(&gpu, [96], [32]), [([3, 1, 1], [32, 1, 1])]);
        assert_eq!(grouped(&gpu, [6, 40], [2, 8]), [([5, 3, 1], [8, 2, 1])]);
        assert_eq!(grouped(&gpu, [6, 20, 56], [2, 4, 8]), [([7, 5, 3], [8, 4, 2])]);
        let log = calls_during(|| gpu.parallel_for(NdRange::new([8, 48], [4, 16]), required()));
        assert_eq!(geometry(&log), [([3, 2, 1], [16, 4, 1])]);
        Ok(())
    });
}

#[test]
fn a_plain_range_is_rounded_up_to_whole_groups() {
    with(one(Gpu::cuda()), || {
        let [gpu, _] = queues();
        assert_eq!(plain(&gpu, 1009), [([4, 1, 1], [256, 1, 1])]);
        assert_eq!(plain(&gpu, 1000..1009), [([1, 1, 1], [16, 1, 1])]);
        assert_eq!(plain(&gpu, [256, 5]), [([1, 8, 1], [8, 32, 1])]);
        assert_eq!(plain(&gpu, [1000, 1, 1]), [([1, 1, 16], [1, 1, 64])]);
        assert_eq!(plain(&gpu, 5_000_000_000), [([19_531_250, 1, 1], [256, 1, 1])]);
        assert_eq!(plain(&gpu, [4, 0]), []);
        let log = calls_during(|| gpu.parallel_for([5, 20], hinted()));
        assert_eq!(geometry(&log), [([3, 3, 1], [8, 2, 1])]);
        let log = calls_during(|| gpu.single_task(kernel!([] || {})));
        assert_eq!(geometry(&log), [([1; 3], [1; 3])]);
        Ok(())
    });
}

#[test]
fn a_range_past_the_grid_is_split_along_each_axis() {
    with(one(Gpu::cuda()), || {
        let [gpu, _] = queues();
        let groups = |launches: Vec<Geometry>| Vec::from_iter(launches.iter().map(|it| it.0));
        let x = i32::MAX as u32;
        assert_eq!(groups(grouped(&gpu, [1 << 33], [2])), [[x, 1, 1], [x, 1, 1], [2, 1, 1]]);
        assert_eq!(groups(grouped(&gpu, [65_535, 3], [1, 1])), [[3, 65_535, 1]]);
        assert_eq!(groups(grouped(&gpu, [65_536, 3], [1, 1])), [[3, 65_535, 1], [3, 1, 1]]);
        assert_eq!(
            groups(grouped(&gpu, [140_000, 65_537, 1], [2, 1, 1])),
            [[1, 65_535, 65_535], [1, 2, 65_535], [1, 65_535, 4465], [1, 2, 4465]]
        );
        assert_eq!(groups(plain(&gpu, [70_000, 256])), [[1, 65_535, 1], [1, 4465, 1]]);
        Ok(())
    });
}

#[test]
fn occupancy_bounds_the_group_of_a_plain_range() {
    with(one(Gpu::cuda().occupancy(96)), || {
        let [gpu, _] = queues();
        assert_eq!(plain(&gpu, 640), [([10, 1, 1], [64, 1, 1])]);
        assert_eq!(gpu.device().max_work_group_size(&hinted())?, 96);
        assert_eq!(gpu.device().max_work_group_size(&required())?, 64);
        // It is advice: a larger group is still the driver's to judge.
        assert_eq!(grouped(&gpu, [128], [128]), [([1; 3], [128, 1, 1])]);
        Ok(())
    });
}

#[test]
fn occupancy_works_on_a_fresh_thread_and_after_another_device() {
    with(three_gpus(), || {
        let devices = Device::all()?;
        let ask = |device: &Device| device.max_work_group_size(&with_local(Local::new(1024)));
        assert_eq!(ask(&devices[0])?, 1024);
        let answers = thread::scope(|scope| {
            scope.spawn(|| [0, 1, 0].map(|at| ask(&devices[at]).unwrap())).join().unwrap()
        });
        assert_eq!(answers, [1024; 3]);
        // Real failures touch the library's unlocked tables, so none should be provoked.
        assert!(calls().calls.iter().all(|call| call.error.is_none()));
        Ok(())
    });
}

#[test]
fn a_launch_after_another_gpus_first_makes_its_own_context_current() {
    with_liboffload(three_gpus(), || {
        let [first, second, ..] = queues::<4>();
        let take_turns =
            || [&first, &second, &second].map(|gpu| launch_grouped(gpu, [1], [1]).unwrap());
        take_turns();
        let log = calls_during(|| Ok(take_turns()));
        // CUDA's launches use whichever context the thread has, and a fill sets it.
        let (fill, launch) = ("olMemFill", "olLaunchKernel");
        assert_eq!(
            Vec::from_iter(log.calls.iter().map(|call| (&*call.function, call.device.unwrap()))),
            [(fill, 0), (launch, 0), (fill, 1), (launch, 1), (launch, 1)]
        );
        Ok(())
    });
}

#[test]
fn local_memory_above_48_kib_works_where_the_device_reports_it() {
    let limits =
        Limits { local_memory: 200_000, opt_in_local_memory: 200_000, ..Limits::default() };
    with(one(Gpu::cuda().limits(limits).occupancy(768)), || {
        let [gpu, _] = queues();
        let kernel = |bytes: usize| with_local(Local::new(bytes));
        assert_eq!(gpu.device().max_work_group_size(&kernel(100_000))?, 768);
        let log = calls_during(|| gpu.parallel_for(NdRange::new(768, 768), kernel(200_000)));
        assert_eq!(log.launches()[0].local_memory, 200_000);
        let too_much = gpu.device().max_work_group_size(&kernel(200_001));
        assert_error(too_much, Errc::MemoryAllocation, &["200001", "200000"]);
        Ok(())
    });
}

#[test]
fn a_bad_launch_never_reaches_the_driver() {
    with_liboffload(one(Gpu::cuda()), || {
        let [gpu, _] = queues();
        let refused = |result, words: &[&str]| assert_error(result, Errc::NdRange, words);
        refused(launch_grouped(&gpu, [8], [0]), &["do not divide"]);
        refused(launch_grouped(&gpu, [10], [4]), &["do not divide"]);
        refused(launch_grouped(&gpu, [2048], [2048]), &["1024"]);
        refused(launch_grouped(&gpu, [128, 1, 1], [128, 1, 1]), &["[64, 1024, 1024]"]);
        refused(launch_grouped(&gpu, [1 << 40, 1 << 40], [1, 1]), &["work-items"]);
        refused(gpu.parallel_for(NdRange::new([16, 16], [16, 4]), required()), &["[4, 16]"]);
        for bytes in [(48 << 10) + 1, (1 << 32) + 16] {
            let launch = gpu.parallel_for(NdRange::new(1, 1), with_local(Local::new(bytes)));
            assert_error(launch, Errc::MemoryAllocation, &["local memory"]);
        }
        let is_harmless = |call: &offload_double::Call| {
            call.error.is_none() && !["olLaunchKernel", "olMemcpy"].contains(&&*call.function)
        };
        assert!(calls().calls.iter().all(is_harmless));
        Ok(())
    });
}

#[test]
fn a_required_size_that_the_device_cannot_meet_is_not_even_loaded() {
    with(limited(Limits { group: 32, ..Limits::default() }), || {
        let [gpu, _] = queues();
        // The launch differs too, but that is checked second.
        let launch = gpu.parallel_for(NdRange::new([2, 2], [2, 2]), required());
        assert_error(launch, Errc::KernelNotSupported, &["[4, 16]", "32"]);
        assert_eq!(calls().count("olCreateProgram"), 0);
        Ok(())
    });
}

#[test]
fn a_launch_and_a_wait_need_only_the_launch_and_polls() {
    with(one(Gpu::cuda()), || {
        let ([gpu, _], data) = (queues(), counting([4]));
        touch(&gpu, &data)?.wait()?;
        let mut log = calls_during(|| {
            touch(&gpu, &data)?.wait()?;
            touch(&gpu, &data)?;
            touch(&gpu, &data)?;
            gpu.wait()
        });
        log.calls.retain(|call| call.function != "olGetQueueInfo");
        assert_eq!(Vec::from_iter(log.calls.iter().map(|c| &c.function)), ["olLaunchKernel"; 3]);
        Ok(())
    });
}

#[test]
fn each_kernel_is_loaded_once_a_device() {
    // The latency makes threads meet inside the library if nothing keeps them apart.
    with(three_gpus().latency(std::time::Duration::from_micros(100)), || {
        let devices = Device::all()?;
        thread::scope(|scope| {
            for device in devices[..2].iter().cycle().take(6) {
                scope.spawn(move || {
                    let queue = Queue::with_device(device).unwrap();
                    touch(&queue, &counting([4])).unwrap();
                    touch(&queue, &counting([2, 2])).unwrap().wait().unwrap();
                });
            }
        });
        let log = calls();
        assert_eq!((log.count("olCreateProgram"), log.launches().len()), (4, 12));
        Ok(())
    });
}

#[test]
fn ten_thousand_launches_grow_nothing() {
    with(one(Gpu::cuda()), || {
        let gpu = Queue::builder().in_order().build()?;
        let (input, output) = (counting([1]), counting([1]));
        let store = kernel!([x = input.read(), y = output.each_mut()] || *y = x[0]);
        let peak_over = |launches| {
            let heap_after_launch =
                |_| gpu.single_task(&store).map(|_| heap::live_bytes()).unwrap();
            (0..launches).map(heap_after_launch).max().unwrap()
        };
        let warm = peak_over(1000);
        let allocations = calls().count("olMemAlloc");
        let peak = peak_over(10_000);
        // The margin is less than a byte a launch.
        assert!(peak < warm + 8192, "the heap grew from {warm} to {peak} bytes");
        gpu.wait()?;
        let log = calls();
        assert_eq!((log.launches().len(), log.count("olMemAlloc")), (11_000, allocations));
        let kept = either(
            log.count("olCreateEvent") - log.count("olDestroyEvent"),
            log.count("cuEventCreate"),
        );
        assert!(kept <= either(0, 2), "{kept} events are left");
        Ok(())
    });
}

#[test]
fn a_warm_launch_allocates_nothing() {
    with(one(Gpu::cuda()), || {
        let (inputs, output) = ([(); 7].map(|()| counting([1])), counting([1]));
        let reads = inputs.each_ref().map(|input| input.read());
        let sum = kernel!([reads, y = output.each_mut()] || *y = reads.iter().map(|x| x[0]).sum());
        let queues = [Queue::builder().in_order().build()?, Queue::new()?];
        let round = || {
            // Chains on one queue and between two, readers before a writer, and waits of each kind.
            for (at, queue) in (0..120).map(|at| (at, &queues[at / 50 % 2])) {
                let event = queue.single_task(&sum)?;
                if at % 10 == 0 {
                    touch(queue, &inputs[0])?;
                }
                if at > 100 {
                    event.wait()?;
                }
            }
            queues.iter().try_for_each(Queue::wait)
        };
        assert!(heap::allocations_during(|| (0..8).try_for_each(|_| round())) > 0);
        assert_eq!(heap::allocations_during(|| (0..8).try_for_each(|_| round())), 0);
        Ok(())
    });
}

#[test]
fn an_event_that_is_kept_is_never_used_again() {
    with(one(Gpu::cuda()).polls(3), || {
        let ([gpu, _], data) = (queues(), counting([4]));
        let kept = Vec::from_iter((0..20).map(|_| touch(&gpu, &data).unwrap()));
        gpu.wait()?;
        for _ in 0..100 {
            assert!(!kept.contains(&touch(&gpu, &data)?));
            assert!(kept.iter().all(Event::is_complete));
        }
        Ok(())
    });
}

#[test]
fn a_handler_for_another_device_is_refused() {
    with(one(Gpu::cuda()), || {
        let ([gpu, cpu], data) = (queues(), counting([4]));
        let outer = gpu.submit(|for_gpu| {
            let inner = cpu.submit(|for_cpu| {
                for_gpu.fill(&data, 7);
                std::mem::swap(for_gpu, for_cpu);
            });
            assert_error(inner, Errc::Invalid, &["native_cpu:0", "a handler for", "cuda:0"]);
        });
        assert_error(outer, Errc::Invalid, &["a handler for"]);
        assert_eq!(data.to_vec()?, [0, 1, 2, 3]);
        Ok(())
    });
}
