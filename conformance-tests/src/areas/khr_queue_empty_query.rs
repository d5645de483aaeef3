//! `sycl_khr_queue_empty_query`.

use crate::support::*;

/// (X2): a queue is empty just when all its own commands are complete, host tasks included.
#[apply(case)]
fn empty_means_that_all_is_complete(queue: &Queue) -> Outcome {
    let (other, data) = (in_order(queue)?, numbered([20_000]));
    let gate = Gate::close(queue)?;
    assert!(other.is_empty() && !queue.is_empty());
    let task = other.submit(|h| {
        h.depends_on(&gate.event);
        h.host_task((), |()| ());
    })?;
    assert!(!other.is_empty());
    drop(gate);
    task.wait()?;
    let last = add(&other, &data, 1).and_then(|_| add(&other, &data, 1))?;
    while !other.is_empty() {
        std::thread::yield_now();
    }
    assert!(last.is_complete());
    expect(&data, 2..20_002)
}
