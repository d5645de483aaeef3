//! A kernel is a closure that runs once for each index, on the device of a queue.
//!
//! The list in brackets says what it takes, and how. `read()` lends every work-item the whole
//! slice. `each_mut()` lends each one its own element, as rayon's `par_iter_mut` does, so no two
//! can race. A work-item is CUDA's thread, but the range is exact: there is no `if i < n`.

use sycl::prelude::*;

fn main() -> sycl::Result<()> {
    let queue = Queue::new()?; // the best device here
    println!("Running on {}", queue.device());

    let a = Buffer::from_iter(0..1000);
    let b = Buffer::from_iter((0..1000).map(|i| 2 * i));
    let sum = Buffer::<i32>::zeroed(1000)?;

    let add = kernel!([a = a.read(), b = b.read(), sum = sum.each_mut()] |i: Item| {
        *sum = a[i] + b[i];
    });
    queue.parallel_for(1000, add)?; // returns at once

    // Reading waits for the kernel, and brings the data back.
    assert_eq!(sum.to_vec()?, Vec::from_iter((0..1000).map(|i| 3 * i)));
    println!("All 1000 sums are right");
    Ok(())
}
