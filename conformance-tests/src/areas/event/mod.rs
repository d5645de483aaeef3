//! Events (4.6.6).

mod awaiting;
mod profiling;

use std::sync::{Arc, Barrier};
use std::thread;

use sycl::EventStatus::{Complete, Running, Submitted};

use super::exception_handling::fail;
use crate::support::*;

/// 4.6.6.1 (EV1): the default event is complete, and holds nothing up.
#[apply(case)]
fn the_default_is_complete(queue: &Queue) -> Outcome {
    assert!(Event::default().is_complete());
    Event::default().wait()?;
    Ok(queue.submit(|h| h.depends_on(&Event::default()))?.wait()?)
}

/// 4.5.2 (P1): clones are one event, and each command has its own.
#[apply(case)]
fn identity(queue: &Queue) -> Outcome {
    let event = queue.submit(|_| ())?;
    assert_same_handle(&event, &event.clone());
    assert_ne!(event, queue.submit(|_| ())?);
    Ok(())
}

/// 4.6.6.4 (EV1): a command makes progress while the host only polls.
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

/// 4.6.6.4 (EV1): submitted, running, complete.
#[apply(case)]
fn status_passes_through_every_state(queue: &Queue) -> Outcome {
    let (gate, meeting) = (Gate::close(queue)?, Arc::new(Barrier::new(2)));
    let theirs = meeting.clone();
    let event = queue.submit(|h| {
        h.depends_on(&gate.event);
        h.host_task((), move |()| (0..2).for_each(|_| _ = theirs.wait()));
    })?;
    let before = event.status();
    drop(gate);
    meeting.wait();
    let during = event.status();
    meeting.wait();
    event.wait()?;
    let after = event.get_info::<info::event::CommandExecutionStatus>()?;
    assert_eq!([before, during, after], [Submitted, Running, Complete]);

    let data = numbered([50_000]);
    let [first, second] = [add(queue, &data, 1)?, add(queue, &data, 1)?];
    assert_ne!(first.status(), Submitted);
    assert!(second.status() == Submitted || first.is_complete());
    Ok(())
}

/// 4.6.6.2 (EV2): a wait list has each direct, unfinished dependency once.
#[apply(case)]
fn wait_lists_are_direct(queue: &Queue) -> Outcome {
    let (gate, data) = (Gate::close(queue)?, numbered([4]));
    let middle = queue.submit(|h| {
        [&gate.event, &Event::default(), &gate.event].into_iter().for_each(|it| h.depends_on(it));
        h.fill(&data, 1);
    })?;
    let last = add(queue, &data, 1)?;
    assert_eq!([middle.wait_list(), last.wait_list()], [[gate.event.clone()], [middle]]);
    drop(gate);
    last.wait()?;
    assert!(last.wait_list().is_empty());
    Ok(())
}

/// 4.6.6.2: `wait_all` goes on past a failure, and returns them all.
#[apply(case)]
fn wait_all_waits_for_all(queue: &Queue) -> Outcome {
    let first = fail(queue, &Event::default(), "first")?;
    let events = [fail(queue, &first, "second")?, first, add(queue, &numbered([50_000]), 1)?];
    let error = Event::wait_all(&events).unwrap_err();
    assert!(events.iter().all(Event::is_complete));
    assert_mentions(&error.to_string(), "second");
    assert_eq!(Vec::from_iter(error.others().iter().map(Error::to_string)), ["first"]);
    Ok(())
}
