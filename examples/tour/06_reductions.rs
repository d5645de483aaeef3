//! A reduction is one more argument: each work-item contributes, and the runtime combines.
//!
//! It does the work of rayon's `reduce` or CUB's `DeviceReduce`, in the kernel that makes the values.

use sycl::prelude::*;

fn main() -> sycl::Result<()> {
    let queue = Queue::new()?;
    println!("Running on {}", queue.device());

    let n = 10_000;
    let values = Buffer::from_iter(1..=n);
    // A result is a buffer, so a later kernel can use it without a trip to the host. Its old value
    // takes part.
    let (squares, largest) = (Buffer::from([0u64]), Buffer::from([0u64]));

    let summarise = kernel!([
        values = values.read(),
        squares = reduction(&squares, Plus),
        largest = reduction(&largest, Maximum),
    ] |i: Item| {
        *squares += values[i] * values[i];
        largest.combine(values[i]);
    });
    queue.parallel_for(values.range(), summarise)?;

    assert_eq!(squares.host_read()?[0], n * (n + 1) * (2 * n + 1) / 6);
    assert_eq!(largest.host_read()?[0], n);
    println!("The sum of squares and the maximum are right");
    Ok(())
}
