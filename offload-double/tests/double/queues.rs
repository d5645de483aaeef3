//! When queued work runs, and what the log says of it.

use std::ffi::c_void;

use offload_double::{Device, Direction, Failure, GARBAGE, Log, Script};
use offload_sys::info::{event, queue};

use crate::harness::{DEVICE, HOST, log_path, ol, one_gpu, passes, peek};

#[test]
fn a_staging_buffer_reused_early_gives_wrong_data() {
    passes(one_gpu().log(log_path()), |double| {
        let [gpu, host] = double.devices();
        let queue = double.queue(gpu);
        let [staging, block, result] =
            [HOST, DEVICE, HOST].map(|kind| double.alloc(gpu, kind, 4).unwrap());
        // SAFETY: `staging` is four bytes of host memory.
        let stage = |byte| unsafe { staging.write_bytes(byte, 4) };
        stage(1);
        ol!(double.olMemcpy(queue, block, gpu, staging, host, 4)).unwrap();
        stage(2);
        ol!(double.olMemcpy(queue, result, host, block, gpu, 3)).unwrap();
        assert_eq!(peek(result), [GARBAGE; 4]);
        ol!(double.olSyncQueue(queue)).unwrap();
        assert_eq!(peek(result), [2, 2, 2, GARBAGE]);

        let log = Log::read(log_path()).unwrap();
        assert_eq!(log.copies(Direction::ToDevice), [4]);
        assert_eq!(log.copies(Direction::ToHost), [3]);
        assert_eq!(log.count("olMemAlloc"), 3);
    });
}

#[test]
fn another_queue_runs_only_as_far_as_it_is_waited_for() {
    passes(one_gpu(), |double| {
        let [gpu, host] = double.devices();
        let [writer, reader] = [gpu; 2].map(|gpu| double.queue(gpu));
        let [block, result] = [DEVICE, HOST].map(|kind| double.alloc(gpu, kind, 4).unwrap());
        let read = || {
            ol!(double.olMemcpy(reader, result, host, block, gpu, 4)).unwrap();
            ol!(double.olSyncQueue(reader)).unwrap();
            peek(result)
        };
        double.fill(writer, block, &[1, 2], 4);
        let mut filled = double.event(writer);
        double.fill(writer, block, &[9], 4);
        assert_eq!(read(), [GARBAGE; 4]);
        ol!(double.olWaitEvents(reader, &mut filled, 1)).unwrap();
        assert_eq!(read(), [1, 2, 1, 2]);
    });
}

#[test]
fn a_long_chain_of_waits_runs() {
    passes(one_gpu(), |double| {
        let [gpu, _] = double.devices();
        let queues = [gpu; 2].map(|gpu| double.queue(gpu));
        let block = double.alloc(gpu, HOST, 4).unwrap();
        double.fill(queues[0], block, &[1], 4);
        for turn in 0..20_000 {
            let mut event = double.event(queues[turn % 2]);
            ol!(double.olWaitEvents(queues[1 - turn % 2], &mut event, 1)).unwrap();
            ol!(double.olDestroyEvent(event)).unwrap();
        }
        ol!(double.olSyncQueue(queues[1])).unwrap();
        assert_eq!(peek(block), [1; 4]);
    });
}

#[test]
fn the_third_poll_runs_the_work_polled_for() {
    passes(one_gpu(), |double| {
        let [gpu, _] = double.devices();
        let (queue, block) = (double.queue(gpu), double.alloc(gpu, HOST, 4).unwrap());
        double.fill(queue, block, &[1], 4);
        let first = double.event(queue);
        double.fill(queue, block, &[2], 4);
        let polls = [first; 3].map(|it| double.info::<event::IsComplete>(it).unwrap());
        assert_eq!((polls, peek(block)), ([false, false, true], [1; 4]));
        let polls = [queue; 3].map(|it| double.info::<queue::Empty>(it).unwrap());
        assert_eq!((polls, peek(block)), ([false, false, true], [2; 4]));
    });
}

#[test]
fn a_failed_sync_leaves_nothing_running() {
    passes(one_gpu().fail(Failure::nth("olSyncQueue", 1)), |double| {
        let [gpu, _] = double.devices();
        let (queue, block) = (double.queue(gpu), double.alloc(gpu, DEVICE, 4).unwrap());
        double.fill(queue, block, &[1], 4);
        assert!(ol!(double.olSyncQueue(queue)).is_err());
        assert_eq!(ol!(double.olMemFree(block)), Ok(()));
        assert_eq!(ol!(double.olDestroyQueue(queue)), Ok(()));
    });
}

#[test]
fn a_host_function_runs_in_its_turn() {
    unsafe extern "C" fn increment(byte: *mut c_void) {
        // SAFETY: `byte` is the allocation below.
        unsafe { *byte.cast::<u8>() += 1 };
    }
    passes(one_gpu(), |double| {
        let [gpu, _] = double.devices();
        let (queue, block) = (double.queue(gpu), double.alloc(gpu, HOST, 4).unwrap());
        double.fill(queue, block, &[1], 4);
        ol!(double.olLaunchHostFunction(queue, Some(increment), block)).unwrap();
        let event = double.event(queue);
        ol!(double.olSyncEvent(event)).unwrap();
        assert_eq!(peek(block), [2, 1, 1, 1]);
    });
}

#[test]
fn amdgpu_copies_to_registered_memory_and_blocks_without_a_queue() {
    passes(Script::new().device(Device::amdgpu()), |double| {
        let [gpu, host] = double.devices();
        let block = double.alloc(gpu, DEVICE, 4).unwrap();
        let (mut own, mut pinned) = ([0u8; 4], std::ptr::null_mut());
        ol!(double.olMemRegister(gpu, own.as_mut_ptr().cast(), 4, 0, &mut pinned)).unwrap();
        ol!(double.olMemcpy(std::ptr::null_mut(), pinned, host, block, gpu, 4)).unwrap();
        ol!(double.olMemUnregister(gpu, pinned)).unwrap();
        assert_eq!(own, [GARBAGE; 4]);
    });
}
