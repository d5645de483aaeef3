//! The times of commands (4.6.6.5).

use std::time::Instant;

use sycl::info::event_profiling::{CommandEnd, CommandStart, CommandSubmit};

use crate::areas::exceptions::spoil;
use crate::support::*;

fn profiling(queue: &Queue) -> Outcome<Queue> {
    require(queue.device().has(Aspect::QueueProfiling), "the device cannot profile")?;
    Ok(Queue::builder().device(queue.device()).in_order().enable_profiling().build()?)
}

fn times(event: &Event) -> sycl::Result<[u64; 3]> {
    let submit = event.get_profiling_info::<CommandSubmit>()?;
    Ok([
        submit,
        event.get_profiling_info::<CommandStart>()?,
        event.get_profiling_info::<CommandEnd>()?,
    ])
}

/// 4.6.6.2 (EV4): without the property, a query is `Invalid`.
#[apply(case)]
fn a_plain_queue_has_no_times(queue: &Queue) -> Outcome {
    for event in [Event::default(), queue.submit(|_| ())?, queue.host_task((), |()| ())?] {
        let start = event.get_profiling_info::<CommandStart>();
        assert_mentions(&refused(start, Errc::Invalid), "enable_profiling");
    }
    Ok(())
}

/// 4.6.6.5 (EV4, EV5): every kind of command has times, in the queue's order and on one clock.
#[apply(case)]
fn times_follow_the_queues_order(queue: &Queue) -> Outcome {
    let (queue, clock, data) = (profiling(queue)?, profiling(queue)?, numbered([1000]));
    let now = || clock.submit(|_| ()).unwrap().get_profiling_info::<CommandSubmit>().unwrap();
    let (gate, mut inside) = (Gate::close(&queue)?, 0);
    let events = [
        queue.submit(|_| inside = now())?,
        add(&queue, &data, 1)?,
        spoil(&queue, &numbered([4]), 1)?,
        queue.host_task((), |()| ())?,
        queue.fill(&data, 1)?,
        queue.copy(&data, &numbered([1000]))?,
    ];
    let mut line = vec![inside];
    line.extend(events.iter().map(|it| it.get_profiling_info::<CommandSubmit>().unwrap()));
    line.push(now());
    drop(gate);
    for event in &events {
        line.extend(&times(event)?[1..]);
    }
    line.push(now());
    assert!(line.is_sorted(), "{line:?}");
    refused(queue.wait(), Errc::Kernel);
    Ok(())
}

/// 4.6.6.5 (EV5): a long kernel takes some time, and no more than the host saw pass.
#[apply(case)]
fn a_duration_is_within_the_hosts(queue: &Queue) -> Outcome {
    let (queue, data, began) = (profiling(queue)?, numbered([1]), Instant::now());
    let long = kernel!(
        [rounds = 200_000usize, x = data.each_mut()]
            || (0..rounds).for_each(|at| *x = x.wrapping_mul(*x | 1).rotate_left(7) ^ at)
    );
    let [submit, start, end] = times(&queue.single_task(long)?)?;
    // No device does ten dependent rounds a nanosecond.
    assert!(submit <= start && start + 20_000 < end, "{submit} {start} {end}");
    assert!(u128::from(end - submit) <= began.elapsed().as_nanos());
    Ok(())
}
