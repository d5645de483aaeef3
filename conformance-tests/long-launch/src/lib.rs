//! Kernels in a library. In a package of its own, the one for billions of work-items can be optimised
//! when the rest of the device suite is not.

use sycl::prelude::*;

/// `count` gets the number of work-items, and `largest` the largest id.
pub fn count_ids(
    queue: &Queue,
    size: usize,
    count: &Buffer<u64>,
    largest: &Buffer<usize>,
) -> sycl::Result<Event> {
    let tally = kernel!([count = reduction(count, Plus), largest = reduction(largest, Maximum)] |i: Item| {
        *count += 1;
        largest.combine(i.id()[0]);
    });
    queue.parallel_for(size, tally)
}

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
            tally.atomic(0).fetch_add(1, MemoryOrder::Relaxed);
            tally.atomic(1).fetch_max(id, MemoryOrder::Relaxed);
        }
    });
    queue.parallel_for(size, sample)
}

/// Replaces each element with `function` of it. Only a caller can make its images.
pub fn map<T: DeviceCopy, F: Fn(T) -> T + Copy + Send + Sync + 'static>(
    queue: &Queue,
    data: &Buffer<T>,
    function: DeviceFn<F>,
) -> sycl::Result<Event> {
    queue.parallel_for(
        data.range(),
        kernel!([function, x = data.each_mut()] |_: Item| *x = function(*x)),
    )
}

/// A function whose code is in no other crate's IR.
#[inline(never)]
pub fn answer() -> u32 {
    42
}
