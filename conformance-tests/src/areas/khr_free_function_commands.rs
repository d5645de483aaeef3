//! `sycl_khr_free_function_commands`.

use sycl::khr;

use super::kernel_bundle::times;
use crate::support::*;

/// (X9): the launches are the queue's, errors included.
#[apply(case)]
fn launches(queue: &Queue) -> Outcome {
    let data = numbered([6]);
    khr::launch(queue, 6, times::<2>(data.each_mut()))?;
    let grouped = kernel!([x = data.each_mut()] |it: NdItem| *x += 100 * it.group_id()[0]);
    khr::launch_grouped(queue, 6, 2, &grouped)?;
    refused(khr::launch_grouped(queue, 6, 4, &grouped), Errc::NdRange);
    khr::launch_task(queue, kernel!([x = data.each_mut()] || *x = 7))?;
    expect(&data, [7, 2, 104, 106, 208, 210])
}

/// (X9): a command barrier holds every later command of its queue behind every earlier one.
#[apply(case)]
fn command_barrier(queue: &Queue) -> Outcome {
    let (gate, earlier) = (Gate::close(queue)?, add(queue, &numbered([9000]), 1)?);
    khr::command_barrier(queue)?;
    let later = [queue.fill(&numbered([1]), 1)?, queue.host_task((), |()| ())?];
    later.iter().for_each(assert_held_up);
    drop(gate);
    later[1].wait()?;
    assert!(earlier.is_complete());
    Ok(())
}

/// (X9): an event barrier holds later commands behind those events only, and barriers add up.
#[apply(case)]
fn event_barrier(queue: &Queue) -> Outcome {
    let other = Queue::with_device(queue.device())?;
    let (_unrelated, first, second) =
        (Gate::close(queue)?, Gate::close(&other)?, Gate::close(&other)?);
    khr::event_barrier(queue, &[Event::default(), first.event.clone()])?;
    khr::event_barrier(queue, std::slice::from_ref(&second.event))?;
    let later = queue.fill(&numbered([1]), 1)?;
    drop(second);
    assert_held_up(&later);
    drop(first);
    Ok(later.wait()?)
}
