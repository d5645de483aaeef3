//! Each trap aborts, and says which it was.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Barrier;
use std::time::Duration;

use offload_double::{Device, Failure};
use offload_sys::info::event::IsComplete;
use offload_sys::raw::{ol_device_handle_t, ol_queue_handle_t};

use crate::harness::{DEVICE, Double, HOST, PTX, aborts, ol, one_gpu};

/// The devices, and on `gpu` a queue and 16 bytes each of device and pinned memory.
struct Given {
    gpu: ol_device_handle_t,
    other: ol_device_handle_t,
    amd: ol_device_handle_t,
    host: ol_device_handle_t,
    queue: ol_queue_handle_t,
    block: *mut c_void,
    pinned: *mut c_void,
}

impl Given {
    fn new(double: &Double) -> Given {
        let [gpu, other, amd, host] = double.devices();
        let [block, pinned] = [DEVICE, HOST].map(|kind| double.alloc(gpu, kind, 16).unwrap());
        let queue = double.queue(gpu);
        Given { gpu, other, amd, host, queue, block, pinned }
    }
}

macro_rules! traps {
    ($double:ident, $given:ident; $($name:ident: $words:literal => $body:expr;)*) => {$(
        #[test]
        fn $name() {
            let script = one_gpu().device(Device::cuda()).device(Device::amdgpu());
            aborts(script, $words, |$double| {
                let $given = Given::new($double);
                let _ = (&$given, $body);
            });
        }
    )*};
}

traps! {
    d, g;
    shutting_down: "olShutDown" => ol!(d.olShutDown());
    a_queue_on_the_host: "a queue on the host" => d.queue(g.host);
    an_allocation_on_the_host: "an allocation on the host" => d.alloc(g.host, HOST, 8);
    an_empty_allocation: "zero bytes" => d.alloc(g.gpu, DEVICE, 0);
    a_double_free: "already freed" => (ol!(d.olMemFree(g.block)), ol!(d.olMemFree(g.block)));
    freeing_under_a_copy: "yet to use" => {
        ol!(d.olMemcpy(g.queue, g.block, g.gpu, g.pinned, g.host, 16)).unwrap();
        ol!(d.olMemFree(g.pinned))
    };
    freeing_under_a_launch: "yet to use" => {
        let kernel = d.kernel(g.gpu, PTX, c"any").unwrap();
        d.launch(g.queue, kernel, &[7, g.block.addr() + 4], [[1; 3]; 2], 0).unwrap();
        ol!(d.olMemFree(g.block))
    };
    a_fill_without_a_queue: "null queue" => d.fill(null_mut(), g.block, &[0], 16);
    a_fill_without_a_pattern: "empty pattern" => d.fill(g.queue, g.block, &[], 16);
    a_misaligned_fill: "not aligned" => d.fill(g.queue, g.block.wrapping_byte_add(2), &[0; 8], 8);
    a_copy_out_of_range: "out of range" =>
        ol!(d.olMemcpy(g.queue, g.block.wrapping_byte_add(1), g.gpu, g.pinned, g.host, 16));
    a_copy_onto_itself: "overlaps itself" =>
        ol!(d.olMemcpy(g.queue, g.block.wrapping_byte_add(4), g.gpu, g.block, g.gpu, 8));
    a_copy_with_its_devices_swapped: "memory of device 0" =>
        ol!(d.olMemcpy(g.queue, g.block, g.host, g.pinned, g.gpu, 16));
    a_copy_across_backends: "across backends" => {
        let far = d.alloc(g.amd, DEVICE, 16).unwrap();
        ol!(d.olMemcpy(g.queue, far, g.amd, g.block, g.gpu, 16))
    };
    a_copy_on_the_wrong_queue: "on a queue of device 1" =>
        ol!(d.olMemcpy(d.queue(g.other), g.block, g.gpu, g.pinned, g.host, 16));
    a_copy_from_pageable_memory: "pageable" =>
        ol!(d.olMemcpy(g.queue, g.block, g.gpu, PTX.as_ptr().cast(), g.host, 16));
    a_copy_from_memory_pinned_for_another_backend: "pageable" => {
        let far = d.alloc(g.amd, DEVICE, 16).unwrap();
        ol!(d.olMemcpy(d.queue(g.amd), far, g.amd, g.pinned, g.host, 16))
    };
    destroying_a_busy_queue: "while busy" => {
        d.fill(g.queue, g.block, &[0], 16);
        ol!(d.olDestroyQueue(g.queue))
    };
    a_stale_handle: "not a live queue" =>
        (ol!(d.olDestroyQueue(g.queue)), ol!(d.olSyncQueue(g.queue)));
    polling_an_orphaned_event: "after its queue was destroyed" => {
        let event = d.event(g.queue);
        ol!(d.olDestroyQueue(g.queue)).unwrap();
        d.info::<IsComplete>(event)
    };
    polling_an_event_on_amdgpu: "means nothing" => d.info::<IsComplete>(d.event(d.queue(g.amd)));
    waiting_across_backends: "another backend" =>
        ol!(d.olWaitEvents(d.queue(g.amd), &mut d.event(g.queue), 1));
    destroying_ptx: "on PTX" => ol!(d.olDestroyProgram(d.program(g.gpu, PTX).unwrap()));
    launching_another_devices_kernel: "used on device 0" =>
        d.launch(g.queue, d.kernel(g.other, PTX, c"any").unwrap(), &[0; 2], [[1; 3]; 2], 0);
}

/// Calls `body` over and over on two threads.
fn race(double: &Double, body: impl Fn(ol_device_handle_t) + Sync) {
    let start = Barrier::new(2);
    let run = || {
        let [gpu, _] = double.devices();
        start.wait();
        (0..100).for_each(|_| body(gpu));
    };
    std::thread::scope(|scope| {
        scope.spawn(run);
        run();
    });
}

const LATENCY: Duration = Duration::from_millis(10);

#[test]
fn a_failure_that_overlaps_another_call() {
    let script = one_gpu().latency(LATENCY).fail(Failure::nth("olMemAlloc", 4).onwards());
    aborts(script, "olMemAlloc failed while overlapping", |double| {
        race(double, |gpu| drop(double.alloc(gpu, DEVICE, 8)));
    });
}

#[test]
fn two_programs_created_at_once() {
    aborts(one_gpu().latency(LATENCY), "programs have no lock", |double| {
        race(double, |gpu| drop(double.program(gpu, PTX)));
    });
}

#[test]
fn a_script_that_fails_an_unknown_function() {
    aborts(one_gpu().fail(Failure::nth("olMemCopy", 1)), "olMemCopy", |_| {});
}
