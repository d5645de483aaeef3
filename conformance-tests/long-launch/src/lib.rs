//! A kernel for billions of work-items. In a package of its own, it can be optimised when the rest of
//! the device suite is not.

use sycl::MemoryOrder::Relaxed;
use sycl::prelude::*;

/// Samples one id in 2^20, and all from `tail` on. `tally` gets their count and the largest.
pub fn sample_ids(
    queue: &Queue,
    size: usize,
    tail: usize,
    tally: &Buffer<usize>,
) -> sycl::Result<Event> {
    let sample = kernel!([tail, tally = tally.read_write()] |i: Item| {
        let id = i.id()[0];
        if id >= tail || id.is_multiple_of(1 << 20) {
            tally.atomic(0).fetch_add(1, Relaxed);
            tally.atomic(1).fetch_max(id, Relaxed);
        }
    });
    queue.parallel_for(size, sample)
}
