//! Dropping buffers and queues while the device still uses them.

use std::thread;

use offload_double::Log;
use sycl::prelude::*;

use crate::harness::{Gpu, calls, calls_during, counting, either, one, queues, with};

/// Devices with so little memory have no room for a slab, so each block is an allocation.
fn tiny(gpu: Gpu) -> Gpu {
    gpu.memory(TINY as u64)
}

const TINY: usize = 4000;

/// Whether a buffer as large as the device's memory fits, once its queue's scratch memory is allowed for.
fn is_all_free(queue: &Queue) -> bool {
    Usm::<u8>::device(TINY - 24, queue).is_ok()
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
        // It is too large for the pool to keep.
        let ([gpu, _], source, copy) = (queues(), Buffer::<u32>::zeroed(1 << 24)?, counting([4]));
        source.slice(0..4)?.copy_from_slice(&[0, 1, 2, 3])?;
        gpu.copy(&source.slice(0..4)?, &copy)?;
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
    with(one(tiny(Gpu::cuda())).device(tiny(Gpu::cuda())).device(tiny(Gpu::amdgpu())), || {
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
        eventually(|log| log.count("olDestroyQueue") == 3);
        assert!(queues::<4>().iter().all(is_all_free));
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
        assert_eq!(
            (calls().count("olCreateEvent"), calls().count("olDestroyEvent")),
            (2, either(2, 0))
        );
        assert_eq!(calls().count("cuEventCreate"), either(0, 1));
        Ok(())
    });
}
