//! Dropping buffers and queues while the device still uses them.

use std::thread;

use offload_double::{Call, Detail, Log, Memory};
use sycl::prelude::*;

use crate::harness::{Gpu, calls, calls_during, counting, one, queues, three_gpus, with};

fn live_device_blocks(log: &Log) -> usize {
    let is_device = |call: &&Call| {
        matches!(call.detail, Some(Detail::Allocation { memory: Memory::Device, .. }))
    };
    let count = |name| log.calls.iter().filter(is_device).filter(|c| c.function == name).count();
    count("olMemAlloc") - count("olMemFree")
}

/// Waits for another thread's work. If it never comes, the harness ends the test.
fn eventually(condition: impl Fn(&Log) -> bool) {
    while !condition(&calls()) {
        thread::sleep(std::time::Duration::from_millis(5));
    }
}

#[test]
fn dropping_a_busy_buffer_neither_waits_nor_frees_early() {
    with(one(Gpu::cuda()), || {
        let ([gpu, _], source, copy) = (queues(), counting([4]), counting([4]));
        gpu.copy(&source, &copy)?;
        let log = calls_during(|| {
            drop(source);
            Ok(())
        });
        assert_eq!(log.calls, []);
        assert_eq!(calls_during(|| gpu.wait()).count("olMemFree"), 1);
        assert_eq!(copy.to_vec()?, [0, 1, 2, 3]);
        Ok(())
    });
}

#[test]
fn a_block_is_not_reused_while_another_queue_has_work_on_it() {
    with(one(Gpu::cuda()).polls(20), || {
        let ([slow, _], source, copy) = (queues(), counting([4]), counting([4]));
        let fast = Queue::with_device(slow.device())?;
        slow.copy(&source, &copy)?;
        drop(source);
        fast.fill(&counting([4]), 7)?.wait()?;
        assert_eq!(copy.to_vec()?, [0, 1, 2, 3]);
        Ok(())
    });
}

#[test]
fn a_dropped_queue_finishes_its_work_and_gives_everything_back() {
    with(three_gpus(), || {
        let data = counting([4]);
        let guard = data.host_write()?;
        let mut events = Vec::new();
        for (at, queue) in queues::<4>().into_iter().enumerate() {
            // One is in flight when the queue goes, and one has yet to start.
            events.push(queue.fill(&counting([8]), 1)?);
            events.push(queue.fill(&data.slice(at..at + 1)?, 7)?);
        }
        drop(guard);
        assert_eq!(data.to_vec()?, [7; 4]);
        drop(data);
        eventually(|log| log.count("olDestroyQueue") == 3 && live_device_blocks(log) == 0);
        // Events outlive their queue.
        events.iter().try_for_each(Event::wait)
    });
}

#[test]
fn chained_queues_can_be_dropped_in_either_order() {
    with(one(Gpu::cuda()).polls(20), || {
        let gpu = Device::select(gpu_selector)?;
        for first_to_go in 0..2 {
            let (data, copy) = (counting([4]), counting([4]));
            let mut pair = vec![Queue::with_device(&gpu)?, Queue::with_device(&gpu)?];
            pair[0].fill(&data, 7)?;
            pair[1].copy(&data, &copy)?;
            pair.remove(first_to_go);
            assert_eq!(copy.to_vec()?, [7; 4]);
        }
        eventually(|log| log.count("olDestroyQueue") == 4);
        assert_eq!((calls().count("olCreateEvent"), calls().count("olDestroyEvent")), (2, 2));
        Ok(())
    });
}
