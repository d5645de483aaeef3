//! What only NVIDIA's driver does.

use std::ffi::{c_int, c_void};
use std::{ptr, thread};

use libloading::Library;
use offload_double::{Detail, Direction, Limits};
use sycl::interop::CudaDevice;
use sycl::prelude::*;

use crate::harness::{
    DRIVER_VERSION, Gpu, assert_error, calls, calls_during, counting, either, failing, on_demand,
    one, queues, three_gpus, touch, with, with_direct,
};

type Context = *mut c_void;

/// Calls the driver as the user's own CUDA code would.
fn call<T>(function: &str, argument: T) {
    // SAFETY: the library is the double, and each caller passes its function's one argument.
    let status = unsafe {
        let driver = Library::new("libcuda.so.1").unwrap();
        driver.get::<unsafe extern "C" fn(T) -> c_int>(function).unwrap()(argument)
    };
    assert_eq!(status, 0);
}

fn current() -> Context {
    let mut context = ptr::null_mut();
    call("cuCtxGetCurrent", &raw mut context);
    context
}

fn context_of(queue: &Queue) -> Context {
    queue.device().native::<CudaDevice>().unwrap().context()
}

fn work_on(queue: &Queue) {
    let data = counting([4]);
    touch(queue, &data).unwrap();
    assert_eq!(data.to_vec().unwrap(), [0, 1, 2, 3]);
}

#[test]
fn a_thread_keeps_the_context_that_the_user_gave_it() {
    with_direct(three_gpus(), || {
        let [first, second, ..] = &queues::<4>();
        for owner in [second, first] {
            call("cuCtxPushCurrent_v2", context_of(owner));
            [first, second].into_iter().for_each(work_on);
            assert_eq!(current(), context_of(owner));
        }
        // One that has none gets only what CUDA's runtime would give it.
        thread::scope(|scope| {
            scope.spawn(|| {
                work_on(second);
                assert!(current().is_null());
                work_on(first);
                assert_eq!(current(), context_of(first));
            });
        });
        Ok(())
    });
}

#[test]
fn a_context_is_made_on_first_use_and_its_failure_is_not_remembered() {
    with_direct(three_gpus().fail(on_demand("cuDevicePrimaryCtxRetain", 1)), || {
        let second = &Device::all()?[1];
        assert_eq!(calls().count("cuDevicePrimaryCtxRetain"), 0);
        let refused = failing(|| second.native::<CudaDevice>());
        assert_error(refused, Errc::Runtime, &["B has no context", "CUDA_ERROR_UNKNOWN"]);
        work_on(&Queue::with_device(second)?);
        assert_eq!(calls().count("cuDevicePrimaryCtxRetain"), 1);
        Ok(())
    });
}

#[test]
fn a_refused_image_shows_the_jits_log() {
    with_direct(one(Gpu::cuda().refusing_images()), || {
        let words = ["cuModuleLoadDataEx", "CUDA_ERROR_INVALID_IMAGE", "\nptxas application"];
        assert_error(touch(&queues::<2>()[0], &counting([4])), Errc::Build, &words);
        Ok(())
    });
}

#[test]
fn a_column_takes_one_call_unless_its_rows_are_too_far_apart() {
    with_direct(one(Gpu::cuda().limits(Limits { pitch: 40, ..Limits::default() })), || {
        let [gpu, _] = queues();
        for (width, calls) in [(10, 1), (11, 100)] {
            let grid = counting([100, width]);
            let (left, right) = (grid.slice([0..100, 0..1])?, grid.slice([0..100, 5..6])?);
            let expected = left.to_vec()?;
            let log = calls_during(|| {
                gpu.copy(&left, &right)?;
                gpu.fill(&left, 7)?;
                right.to_vec().map(|copied| assert_eq!(copied, expected))
            });
            let ways = [Direction::ToDevice, Direction::WithinDevice, Direction::ToHost];
            assert_eq!(ways.map(|way| log.copies(way).len()), [calls; 3]);
            assert_eq!((log.count("olMemFill"), left.to_vec()?), (calls, vec![7; 100]));
        }
        Ok(())
    });
}

#[test]
fn a_group_that_lacks_registers_is_refused_when_it_is_recorded() {
    with_direct(one(Gpu::cuda().limits(Limits { launchable: 512, ..Limits::default() })), || {
        let [gpu, _] = queues();
        let kernel = kernel!([] |_it: NdItem| {});
        let record = |size| gpu.record(|r| r.parallel_for(NdRange::new(1024, size), &kernel));
        assert_error(record(1024), Errc::NdRange, &["[1024]", "at most 512"]);
        gpu.replay(&record(512)?)?.wait()
    });
}

#[test]
fn hints_reach_the_driver_through_either_mechanism() {
    with(one(Gpu::cuda()).driver(DRIVER_VERSION), || {
        let [gpu, _] = queues();
        let usm = Usm::<u32>::shared(100, &gpu)?;
        let window = usm.slice(10..30)?;
        let log = calls_during(|| {
            gpu.mem_advise(&window, sycl::Advice::ReadMostly)?;
            gpu.prefetch(&window)
        });
        let hints = log.calls.iter().filter_map(|call| match call.detail {
            Some(Detail::Hint { advice, bytes }) => Some((advice, bytes, call.queue.is_some())),
            _ => None,
        });
        assert_eq!(Vec::from_iter(hints), [(Some(1), 80, false), (None, 80, either(false, true))]);
        // Only liboffload, which has no stream to give, waits for the prefetch.
        assert_eq!(log.count("cuStreamQuery") > 0, either(true, false));
        Ok(())
    });
}
