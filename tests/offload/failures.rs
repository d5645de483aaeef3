//! A failing driver call gives an error or is survived: never a panic, a hang or wrong data.

use std::collections::BTreeSet;

use offload_double::{Call, Failure, Limits, Script};
use sycl::prelude::*;

use crate::harness::{
    Child, Gpu, as_child, assert_error, calls, counting, either, failing, on_demand, one, queues,
    touch, with,
};
use crate::model::{Model, shared_buffers};

fn nvidia_and_amd() -> Script {
    one(Gpu::cuda()).device(Gpu::amdgpu()).polls(2)
}

/// A GPU on which each row of a window takes a call.
fn row_by_row() -> Script {
    one(Gpu::cuda().limits(Limits { pitch: 4, ..Limits::default() }))
}

/// Every kind of command on whatever devices and queues can be had.
fn workload(must_recover: bool) -> sycl::Result<()> {
    let mut devices = Device::all()?;
    devices.push(devices[0].clone());
    let queues = Vec::from_iter(devices.iter().flat_map(Queue::with_device));
    let mut model = Model::new(1, &queues, shared_buffers(1).remove(0));
    let mut outcomes = Vec::from_iter((0..Model::KINDS).rev().map(|kind| model.step_of(kind)));
    let has_images = |queue: &&Queue| queue.device().backend() != Backend::Hip;
    if let [first, .., last] = Vec::from_iter(queues.iter().filter(has_images))[..] {
        // Whatever the seed, these load a kernel, chain two queues and wait for a buried command.
        let data = counting([4]);
        let events = [first, last, last].map(|queue| touch(queue, &data));
        let [first, buried, last] = events;
        outcomes.extend([buried, first, last].map(|event| event?.wait()));
        outcomes.push(data.to_vec().map(|data| assert_eq!(data, [0, 1, 2, 3])));
    }
    // A pinned block, unlike a small one on a device, goes back to the driver.
    outcomes.push(queues.first().map_or(Ok(()), |queue| Usm::<u32>::host(1, queue).map(drop)));
    outcomes.push(model.check());
    outcomes.extend(queues.iter().map(Queue::wait));
    for error in outcomes.into_iter().filter_map(Result::err) {
        assert!(error.to_string().contains("scripted failure") || !must_recover, "{error}");
        assert!([Errc::Runtime, Errc::MemoryAllocation, Errc::Build].contains(&error.code()));
    }
    // The host's memory serves even when every GPU is lost.
    model.restore()?;
    model.check()?;
    // A failed sync, unlike any other call, means that the device is lost.
    let is_passing_failure = |call: &Call| call.error.is_some() && !call.is("olSyncQueue");
    if must_recover && calls().calls.iter().any(is_passing_failure) {
        (0..Model::KINDS).try_for_each(|kind| model.step_of(kind))?;
        model.check()?;
    }
    Ok(())
}

fn fail_each_call_in_turn(prolong: impl Fn(Failure) -> Failure) {
    let count = Child::new(nvidia_and_amd()).run().calls.len() as u64;
    let first_to_fail = |failure| {
        let log = Child::new(nvidia_and_amd().fail(prolong(failure))).run();
        log.calls.into_iter().find(|call| call.error.is_some()).map(|call| call.function)
    };
    let failed = BTreeSet::from_iter((1..count).map(Failure::nth_of_any).filter_map(first_to_fail));
    for function in [
        "olCalculateOptimalOccupancy",
        "olCreateEvent",
        "olCreateProgram",
        "olCreateQueue",
        "olDestroyEvent",
        "olGetDeviceInfo",
        "olGetQueueInfo",
        "olGetSymbol",
        "olLaunchKernel",
        "olMemAlloc",
        "olMemFill",
        "olMemFree",
        "olMemcpy",
        "olWaitEvents",
    ] {
        // Threads shift the calls' numbers from run to run, so the sweep can step over a lone one.
        let has_failed =
            failed.contains(function) || first_to_fail(Failure::nth(function, 1)).is_some();
        assert!(has_failed, "the workload never reached {function}");
    }
}

#[test]
fn each_call_can_fail_once() {
    if !as_child(|| workload(true)) {
        fail_each_call_in_turn(|failure| failure);
    }
}

#[test]
fn every_call_can_fail_from_any_point_on() {
    if !as_child(|| workload(false)) {
        fail_each_call_in_turn(Failure::onwards);
    }
}

#[test]
fn each_of_the_drivers_calls_can_fail_once() {
    if as_child(|| workload(true)) {
        return;
    }
    let child = |script| Child::direct(script).env("SYCL_MECHANISM", "direct");
    let script = || one(Gpu::cuda()).polls(3);
    let calls = child(script()).run().calls;
    let names = Vec::from_iter(calls.iter().map(|call| call.driver_function.as_deref().unwrap()));
    for function in ["cuEventCreate", "cuEventQuery", "cuMemcpy2DAsync_v2", "cuLaunchKernel"] {
        assert!(names.contains(&function), "the workload never reached {function}");
    }
    // What lies above the calls is the same as for liboffload, so a few of each are enough.
    for function in BTreeSet::from_iter(&names) {
        for call in 1..=names.iter().filter(|&name| name == function).count().min(2) {
            child(script().fail(Failure::nth(function, call as u64))).run();
        }
    }
}

#[test]
fn a_refused_submission_changes_no_buffer_and_can_be_repeated() {
    let functions = ["olMemFill", "olMemcpy", "olLaunchKernel"];
    let script = functions.iter().fold(one(Gpu::cuda()), |s, name| s.fail(on_demand(name, 1)));
    with(script, || {
        let [gpu, _] = queues();
        let (on_host, on_gpu, other) = (counting([4]), counting([4]), counting([4]));
        gpu.fill(&on_gpu, 7)?;
        failing(|| {
            assert_error(gpu.fill(&on_host, 1), Errc::Runtime, &[either("olMemFill", "cuMemset")]);
            assert_error(gpu.fill(&on_gpu, 1), Errc::Runtime, &[either("olMemFill", "cuMemset")]);
            assert_error(
                gpu.copy(&on_host, &on_gpu),
                Errc::Runtime,
                &["transfer", either("olMemcpy", "cuMemcpy")],
            );
            assert_error(
                gpu.copy(&on_gpu, &other),
                Errc::Runtime,
                &["copy", either("olMemcpy", "cuMemcpy")],
            );
        });
        gpu.wait()?;
        assert_eq!([on_host.to_vec()?, other.to_vec()?], [[0, 1, 2, 3]; 2]);
        assert_eq!(on_gpu.to_vec()?, [7; 4]);
        gpu.copy(&on_host, &on_gpu)?;
        assert_eq!(on_gpu.to_vec()?, [0, 1, 2, 3]);
        Ok(())
    });
}

#[test]
fn a_refused_launch_leaves_even_what_it_would_have_discarded() {
    with(one(Gpu::cuda()).fail(on_demand("olLaunchKernel", 1)), || {
        let ([gpu, _], data) = (queues(), counting([4]));
        let clear = kernel!([x = data.each_mut().no_init()] |_i: Item| *x = 0);
        assert_error(
            failing(|| gpu.parallel_for(4, clear)),
            Errc::Runtime,
            &[either("olLaunchKernel", "cuLaunchKernel")],
        );
        assert_eq!(data.to_vec()?, [0, 1, 2, 3]);
        gpu.wait()
    });
}

#[test]
fn a_half_done_command_spoils_its_window_until_that_is_replaced() {
    with(row_by_row().fail(on_demand("olMemFill", 2)), || {
        let ([gpu, cpu], grid, copy) = (queues(), counting([2, 2]), counting([4]));
        let (left, right) = (grid.slice([0..2, 0..1])?, grid.slice([0..2, 1..2])?);
        let event = failing(|| gpu.fill(&left, 7))?;
        cpu.copy(&grid, &copy)?;
        assert_error(event.wait(), Errc::Runtime, &[either("olMemFill", "cuMemset")]);
        assert_error(left.to_vec(), Errc::Runtime, &[either("olMemFill", "cuMemset")]);
        assert_error(copy.to_vec(), Errc::Runtime, &[either("olMemFill", "cuMemset")]);
        assert_eq!(right.to_vec()?, [1, 3]);
        gpu.fill(&left, 8)?;
        assert_eq!(grid.to_vec()?, [8, 1, 8, 3]);
        Ok(())
    });
}

#[test]
fn a_failed_download_can_be_retried() {
    with(row_by_row().fail(on_demand("olMemcpy", 2)), || {
        let ([gpu, _], grid) = (queues(), counting([2, 2]));
        gpu.fill(&grid.slice([0..2, 0..1])?, 7)?;
        assert_error(failing(|| grid.to_vec()), Errc::Runtime, &[either("olMemcpy", "cuMemcpy")]);
        assert_eq!(grid.to_vec()?, [7, 1, 7, 3]);
        Ok(())
    });
}

#[test]
fn a_transfer_that_fails_after_submission_fails_its_reader_but_not_its_source() {
    with(one(Gpu::cuda()).fail(on_demand("olMemcpy", 1)), || {
        let ([gpu, _], data, copy) = (queues(), counting([4]), counting([4]));
        let guard = data.host_write()?;
        gpu.copy(&data, &copy)?;
        failing(|| {
            drop(guard);
            assert_error(gpu.wait(), Errc::Runtime, &[either("olMemcpy", "cuMemcpy")]);
        });
        assert_error(copy.to_vec(), Errc::Runtime, &[either("olMemcpy", "cuMemcpy")]);
        gpu.copy(&data, &copy)?;
        assert_eq!(copy.to_vec()?, [0, 1, 2, 3]);
        Ok(())
    });
}

#[test]
fn a_lost_device_fails_its_own_work_and_no_other() {
    let script = one(Gpu::cuda()).fail(on_demand("olGetQueueInfo", 1));
    with(script.fail(on_demand("olSyncQueue", 1)), || {
        let ([gpu, cpu], lost, kept) = (queues(), counting([4]), counting([4]));
        let (event, sibling) = (gpu.fill(&lost, 7)?, Queue::with_device(gpu.device())?);
        assert_error(failing(|| event.wait()), Errc::Runtime, &["is lost", "restart"]);
        assert_error(lost.to_vec(), Errc::Runtime, &["is lost"]);
        assert_error(gpu.fill(&kept, 7), Errc::Runtime, &["is lost"]);
        assert_error(sibling.fill(&lost, 0), Errc::Runtime, &["is lost"]);
        cpu.copy(&kept, &lost)?;
        assert_eq!(lost.to_vec()?, [0, 1, 2, 3]);
        Ok(())
    });
}

#[test]
fn transfers_that_cannot_start_leak_no_queues() {
    with(one(Gpu::cuda()).fail(on_demand("olMemAlloc", 1)), || {
        let ([gpu, _], data) = (queues(), counting([4]));
        gpu.fill(&data, 7)?;
        let live_queues = || calls().count("olCreateQueue") - calls().count("olDestroyQueue");
        let try_to_read = || {
            assert_error(failing(|| data.to_vec()), Errc::MemoryAllocation, &["pinned"]);
            live_queues()
        };
        assert_eq!(try_to_read(), try_to_read());
        assert_eq!(data.to_vec()?, [7; 4]);
        Ok(())
    });
}
