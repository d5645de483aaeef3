//! A launch's arguments decide what it waits for, and what is copied.
//!
//! Two commands run in order if they share elements and one of them writes. That holds across
//! queues and devices, so there is no `cudaMemcpy` or `cudaStreamWaitEvent` here.

use sycl::prelude::*;

fn main() -> sycl::Result<()> {
    let queue = Queue::new()?;
    let other = Queue::new()?;
    println!("Running on {}", queue.device());

    let values = Buffer::<i32>::zeroed(8)?;
    let (left, right) = (values.slice(0..4)?, values.slice(4..8)?);

    queue.fill(&values, 5)?;
    // These two wait for the fill. They share no element, so they may run at the same time.
    queue.parallel_for(4, kernel!([x = left.each_mut()] |_: Item| *x += 1))?;
    other.parallel_for(4, kernel!([x = right.each_mut()] |_: Item| *x -= 1))?;
    // This one waits for both. The values stay on the device until the host reads them.
    queue.parallel_for(8, kernel!([x = values.each_mut()] |_: Item| *x *= 10))?;

    assert_eq!(values.to_vec()?, [60, 60, 60, 60, 40, 40, 40, 40]);
    println!("The four commands ran in the right order");
    Ok(())
}
