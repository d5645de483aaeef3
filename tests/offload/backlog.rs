//! A command costs no more for the others that are waiting. These count what `endurance` times.

use offload_double::{Detail, Memory};
use sycl::khr::{command_barrier, event_barrier};
use sycl::prelude::*;

use crate::harness::{
    Gpu, assert_error, calls_during, counting, one, queues, touch, with, with_liboffload,
};
use crate::heap;

#[test]
fn a_barrier_stands_for_all_that_came_before_it() {
    with_liboffload(one(Gpu::cuda()), || {
        let ([gpu, _], gates, out) = (queues(), counting([50]), counting([50]));
        let element = |of: &Buffer<u32>, at: usize| of.slice(at..at + 1);
        let guards = (0..50).map(|at| element(&gates, at)?.host_write());
        let mut guards = guards.collect::<sycl::Result<Vec<_>>>()?;
        let mut copies = Vec::new();
        for at in 0..50 {
            copies.push(gpu.copy(&element(&gates, at)?, &element(&out, at)?)?);
            // One that waits for no command must not count as covering any.
            event_barrier(&gpu, &[])?;
            command_barrier(&gpu)?;
        }
        let last = gpu.submit(|_| ())?;
        let [barrier] = &last.wait_list()[..] else { panic!("{:?}", last.wait_list()) };
        let awaited = barrier.wait_list();
        assert!(awaited.len() <= 3 && awaited.contains(&copies[49]), "{awaited:?}");

        guards.truncate(1);
        assert_error(last.wait(), Errc::Invalid, &["host guard"]);
        assert!(!gpu.is_empty());
        drop(guards);
        last.wait()?;
        assert!(copies.iter().all(Event::is_complete) && gpu.is_empty());
        Ok(())
    });
}

#[test]
fn a_full_device_looks_at_each_held_command_once() {
    with_liboffload(one(Gpu::cuda().memory(4000)), || {
        let ([gpu, _], data) = (queues(), counting([600]));
        let _guard = data.host_write()?;
        (0..1000).try_for_each(|value| gpu.fill(&data, value).map(drop))?;
        let allocations = heap::allocations_during(|| {
            assert_error(gpu.fill(&counting([600]), 1), Errc::MemoryAllocation, &[]);
            Ok(())
        });
        // A search from each command would allocate for each.
        assert!(allocations < 1000, "{allocations}");
        Ok(())
    });
}

#[test]
fn launches_that_were_held_up_share_their_pinned_memory() {
    with(one(Gpu::cuda()).polls(1), || {
        let ([gpu, _], data) = (queues(), counting([4]));
        touch(&gpu, &data)?;
        let guard = data.host_write()?;
        (0..1000).try_for_each(|_| touch(&gpu, &data).map(drop))?;
        let log = calls_during(|| {
            drop(guard);
            gpu.wait()
        });
        let pins = |it: &Detail| matches!(it, Detail::Allocation { memory: Memory::Host, .. });
        assert_eq!(log.launches().len(), 1000);
        assert!(!log.calls.iter().filter_map(|call| call.detail.as_ref()).any(pins));
        Ok(())
    });
}

#[test]
fn each_of_many_failures_is_reported_once_unless_it_was_seen() {
    with_liboffload(one(Gpu::cuda()), || {
        let [gpu, _] = queues();
        for at in 0..100 {
            let data = counting([1]);
            let fail = move |_: &mut [u32]| Err(Error::new(Errc::Invalid, format!("task {at}")));
            gpu.host_task(data.each_mut(), fail)?;
            let heir = gpu.copy(&data, &counting([1]))?;
            if at % 4 == 0 {
                assert_error(heir.wait(), Errc::Invalid, &[&format!("task {at}")]);
            }
        }
        assert_eq!(1 + gpu.wait().unwrap_err().others().len(), 75);
        gpu.wait()
    });
}
