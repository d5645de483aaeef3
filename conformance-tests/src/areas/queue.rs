//! Queues (4.6.5).

use std::thread;

use crate::support::*;

/// 4.5.2, 4.6.5.5 (P1, Q1): clones are one queue, which is out of order unless asked.
#[apply(case)]
fn identity_and_order(queue: &Queue) -> Outcome {
    assert_same_handle(queue, &queue.clone());
    assert_ne!(queue, &Queue::with_device(queue.device())?);
    assert!(!queue.is_in_order());
    assert!(in_order(queue)?.is_in_order());
    Ok(())
}

/// 4.6.5.5 (Q1): by default an unrelated command overtakes one that cannot start.
#[apply(case)]
fn out_of_order_commands_overtake(queue: &Queue) -> Outcome {
    let (gate, data) = (Gate::close(queue)?, numbered([8]));
    add(queue, &data, 1)?.wait()?;
    assert_held_up(&gate.event);
    expect(&data, 1..9)
}

/// 4.6.5.5 (Q1, Q5): `in_order` chains every kind of command, in that queue only.
#[apply(case)]
fn in_order_commands_do_not_overtake(queue: &Queue) -> Outcome {
    let (ordered, other) = (in_order(queue)?, in_order(queue)?);
    let [a, b, c, d] = [(); 4].map(|()| numbered([4]));
    let gate = Gate::close(&ordered)?;
    let events = [
        add(&ordered, &a, 1)?,
        ordered.fill(&b, 9)?,
        ordered.submit(|_| ())?,
        ordered.copy(&b, &c)?,
    ];
    add(&other, &d, 2)?.wait()?;
    events.iter().for_each(assert_held_up);
    drop(gate);
    events[3].wait()?;
    assert!(events.iter().all(Event::is_complete));
    expect(&a, 1..5)?;
    expect(&c, [9; 4])
}

/// 4.6.5 (Q4): the closure runs once, at once, on the caller's thread, whatever the command waits for.
#[apply(case)]
fn submit_runs_the_closure_here_and_now(queue: &Queue) -> Outcome {
    let (gate, mut calls) = (Gate::close(queue)?, Vec::new());
    let event = queue.submit(|h| {
        h.depends_on(&gate.event);
        calls.push(thread::current().id());
    })?;
    assert_eq!(calls, [thread::current().id()]);
    assert_held_up(&event);
    Ok(())
}

/// 3.9.8.1 (Q4): dropping a queue neither waits nor cancels.
#[apply(case)]
fn commands_outlive_their_queue(queue: &Queue) -> Outcome {
    for doomed in [Queue::with_device(queue.device())?, in_order(queue)?] {
        let (held, running) = (numbered([50]), numbered([50_000]));
        add(&doomed, &running, 2)?;
        let guard = held.host_write()?;
        add(&doomed, &held, 1)?;
        drop(doomed);
        drop(guard);
        expect(&held, 1..51)?;
        expect(&running, 2..50_002)?;
    }
    Ok(())
}

/// 4.6.5.2 (Q6): `wait` covers every command submitted so far, and no other queue's.
#[apply(case)]
fn wait_covers_this_queues_commands(queue: &Queue) -> Outcome {
    let _elsewhere = Gate::close(&Queue::with_device(queue.device())?)?;
    queue.wait()?;
    let events = Vec::from_iter((0..20).map(|at| add(queue, &numbered([1 + 5000 * at]), 1)));
    queue.wait()?;
    for event in events {
        assert!(event?.is_complete());
    }
    Ok(())
}

/// 4.6.5, 3.9.9: threads may share a queue and a buffer.
#[apply(case)]
fn threads_share_a_queue(queue: &Queue) -> Outcome {
    for shared in [queue.clone(), in_order(queue)?] {
        let data = numbered([300]);
        let work = || (0..50).try_for_each(|_| add(&shared, &data, 1).map(drop)).and(shared.wait());
        thread::scope(|scope| {
            [(); 4].map(|()| scope.spawn(work)).into_iter().try_for_each(|t| t.join().unwrap())
        })?;
        expect(&data, 200..500)?;
    }
    Ok(())
}
