//! Events (4.6.6).

use std::thread;

use crate::support::*;

/// 4.6.6.1: the default event is complete, and holds nothing up.
#[apply(case)]
fn the_default_is_complete(queue: &Queue) -> Outcome {
    assert!(Event::default().is_complete());
    Event::default().wait()?;
    Ok(queue.submit(|h| h.depends_on(&Event::default()))?.wait()?)
}

/// 4.5.2: clones are one event, and each command has its own.
#[apply(case)]
fn identity(queue: &Queue) -> Outcome {
    let event = queue.submit(|_| ())?;
    assert_same_handle(&event, &event.clone());
    assert_ne!(event, queue.submit(|_| ())?);
    Ok(())
}

/// 4.6.6.4: a command makes progress while the host only polls.
#[apply(case)]
fn polling_reaches_completion(queue: &Queue) -> Outcome {
    let data = numbered([10_000]);
    let guard = data.host_read()?;
    let event = add(queue, &data, 1)?;
    assert!(!event.is_complete());
    drop(guard);
    while !event.is_complete() {
        thread::yield_now();
    }
    expect(&data, 1..10_001)
}

/// 4.6.6.2: any thread may wait, any number of times.
#[apply(case)]
fn many_threads_wait_for_one_event(queue: &Queue) -> Outcome {
    let gate = Gate::close(queue)?;
    let event = gate.event.clone();
    let wait = || event.wait().and_then(|()| event.wait()).map(|()| event.is_complete());
    thread::scope(|scope| {
        let waiters = [(); 3].map(|()| scope.spawn(wait));
        drop(gate);
        for waiter in waiters {
            assert!(waiter.join().unwrap()?);
        }
        Ok(())
    })
}
