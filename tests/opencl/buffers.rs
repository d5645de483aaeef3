//! Drivers without unified shared memory. The layer makes any driver one of those.

use sycl::prelude::*;

use crate::harness::{NO_USM, assert_error, during, increment, with_faults};

#[test]
fn only_device_allocations_are_offered() {
    with_faults(&[NO_USM], |queue| {
        assert_error(
            Usm::<u32>::host(1, queue),
            Errc::FeatureNotSupported,
            &["usm_host_allocations"],
        );
        assert_error(
            Usm::<u32>::shared(1, queue),
            Errc::FeatureNotSupported,
            &["usm_shared_allocations"],
        );
        let usm = Usm::<u32>::device(10, queue)?;
        increment(queue, &usm.slice(8..10)?)?;
        assert_eq!(usm.to_vec()?, [0, 0, 0, 0, 0, 0, 0, 0, 1, 1]);
        Ok(())
    });
}

#[test]
fn too_many_allocations_in_a_launch_are_refused() {
    fn gather<const N: usize>(queue: &Queue, out: &Buffer<u32>) -> sycl::Result<Event> {
        // Each fills one of the driver's allocations.
        let all: [_; N] = std::array::from_fn(|_| Buffer::<u32>::zeroed(1 << 19).unwrap());
        all.iter().try_for_each(|buffer| queue.fill(buffer, 2).map(drop))?;
        let inputs = all.each_ref().map(|buffer| buffer.read());
        queue.parallel_for(1, kernel!([inputs, out = out.each_mut()] |_: Item| *out = inputs.iter().map(|it| it[(1 << 19) - 1]).sum()))
    }
    with_faults(&[NO_USM], |queue| {
        let out = Buffer::from([0]);
        assert_error(
            gather::<33>(queue, &out),
            Errc::Runtime,
            &["the limit is", "pass fewer buffers"],
        );
        gather::<12>(queue, &out)?;
        assert_eq!(out.to_vec()?, [24]);
        Ok(())
    });
}

#[test]
fn a_buffer_that_has_moved_is_an_error() {
    with_faults(&[NO_USM], |queue| {
        let data = Buffer::from([1]);
        increment(queue, &data)?.wait()?;
        let outcome = during("buffers-move", || increment(queue, &data)?.wait());
        assert_error(outcome, Errc::Runtime, &["moved a buffer"]);
        assert_error(data.to_vec(), Errc::Runtime, &["moved a buffer"]);
        assert_error(
            queue.fill(&data, 0).and_then(|fill| fill.wait()),
            Errc::Runtime,
            &["is lost"],
        );
        Ok(())
    });
}
