//! Host tasks: their place among other commands, and what they are given (4.10).

mod failures;

use std::sync::{Arc, Barrier, Mutex, mpsc};
use std::thread;

use super::usm::{counting, kinds};
use crate::support::*;

fn double(queue: &Queue, window: &Window<usize>) -> sycl::Result<Event> {
    queue.host_task(window.read_write(), |data| data.iter_mut().for_each(|x| *x *= 2))
}

/// 4.10.1 (HT1, HT2): a task sees what kernels wrote before it, and later kernels see what it wrote.
#[apply(case)]
fn tasks_and_kernels_take_turns(queue: &Queue) -> Outcome {
    let mut memories = vec![Window::clone(&numbered([150]))];
    for kind in kinds(queue) {
        memories.push(Window::clone(&*counting(kind, 150, queue)?));
    }
    for data in memories {
        let guard = data.host_write()?;
        for peer in peers()?.iter().cycle().take(4) {
            add(queue, &data, 1)?;
            double(peer, &data)?;
        }
        drop(guard);
        expect(&data, (0..150).map(|x| 16 * x + 30))?;
    }
    Ok(())
}

/// 4.10.1 (HT1): a task runs once, on another thread, and is complete only when it has returned.
#[apply(case)]
fn the_event_completes_on_return(queue: &Queue) -> Outcome {
    let ((started, starts), (release, released)) = (mpsc::channel(), mpsc::channel::<()>());
    let task = queue.host_task((), move |()| {
        started.send(thread::current().id()).unwrap();
        let _ = released.recv();
    })?;
    assert_ne!(starts.recv().unwrap(), thread::current().id());
    assert!(!task.is_complete() && !queue.is_empty());
    drop(release);
    queue.wait()?;
    assert!(task.is_complete());
    // It has dropped what it captured.
    assert_eq!(starts.try_recv(), Err(mpsc::TryRecvError::Disconnected));
    Ok(())
}

/// 4.10.1 (HT1, H2): events order tasks and kernels that share no data, both ways.
#[apply(case)]
fn events_order_tasks(queue: &Queue) -> Outcome {
    let (gate, (sender, seen)) = (Gate::close(queue)?, mpsc::channel());
    let kernel = gate.event.clone();
    let task = queue.submit(|h| {
        h.depends_on(&gate.event);
        h.host_task((), move |()| sender.send(kernel.is_complete()).unwrap());
    })?;
    let fill = queue.submit(|h| {
        h.depends_on(&task);
        h.fill(&numbered([1]), 0);
    })?;
    assert_held_up(&fill);
    drop(gate);
    fill.wait()?;
    assert_eq!(seen.try_recv(), Ok(true));
    Ok(())
}

/// 4.10.1 (HT1): an in-order queue keeps its tasks in line with each other and with its kernels.
#[apply(case)]
fn in_order_queues(queue: &Queue) -> Outcome {
    let (queue, log) = (in_order(queue)?, Arc::new(Mutex::new(Vec::new())));
    let gate = Gate::close(&queue)?;
    let mut last = gate.event.clone();
    for turn in 0..30 {
        let (log, before) = (log.clone(), last);
        last = queue
            .host_task((), move |()| log.lock().unwrap().push((turn, before.is_complete())))?;
        if turn % 3 == 0 {
            last = add(&queue, &numbered([100]), 1)?;
        }
    }
    assert_held_up(&last);
    drop(gate);
    last.wait()?;
    assert_same(&log.lock().unwrap(), &Vec::from_iter((0..30).map(|turn| (turn, true))), "");
    Ok(())
}

/// 4.10.1 (HT2, ACC3): a task gets each argument's window, in any dimension and nesting.
#[apply(case)]
fn arguments_are_windows(queue: &Queue) -> Outcome {
    let (range, bounds) = ([4, 5, 6], [1..3, 1..4, 2..4]);
    let (cube, grid, line) = (numbered(range), numbered([4, 7]), numbered([9]));
    add(queue, &cube, 1000)?;
    add(queue, &grid, 100)?;
    let (left, right) = (grid.slice([1..3, 0..1])?, grid.slice([1..3, 1..7])?);
    let ends = [line.slice(0..2)?.each_mut(), line.slice(8..9)?.each_mut()];
    let arguments = ((cube.slice(bounds.clone())?.read(), left.read()), right.read_write(), ends);
    queue.host_task(arguments, |((cube, left), mut right, [first, last])| {
        right.rows_mut().flatten().zip(cube.rows().flatten()).for_each(|(to, from)| *to = *from);
        first.copy_from_slice(&[left[0][0], left[[1, 0]]]);
        last[0] = last.len();
    })?;
    queue.host_task(cube.slice([3..4, 3..5, 5..6])?.each_mut(), |mut cube| cube[[0, 1, 0]] = 0)?;
    expect(&right, ranks_inside(range, &bounds).into_iter().map(|at| at + 1000))?;
    expect(&grid.slice([0..4, 0..1])?, [100, 107, 114, 121])?;
    expect(&line, [107, 114, 2, 3, 4, 5, 6, 7, 1])?;
    expect(&cube, (1000..1119).chain([0]))
}

/// 3.8.1 (DEP3): a task's arguments may overlap only if both read.
#[apply(case)]
fn overlapping_arguments_are_invalid(queue: &Queue) -> Outcome {
    let data = numbered([4]);
    let (a, b) = (data.slice(0..3)?, data.slice(2..4)?);
    let task = queue.host_task((a.read(), b.read_write()), |(_, b)| b.fill(9));
    assert_mentions(&refused(task, Errc::Invalid), "overlap");
    refused(queue.host_task([a.each_mut(), b.each_mut()], |[a, _]| a.fill(9)), Errc::Invalid);
    queue.host_task([a.read(), b.read()], |[a, b]| assert_eq!(a[2], b[0]))?.wait()?;
    expect(&data, 0..4)
}

/// 4.10.1 (HT1, DEP1): a task that blocks holds up its dependents, and nothing else on its queue.
#[apply(case)]
fn a_blocked_task_holds_up_only_its_dependents(queue: &Queue) -> Outcome {
    let (data, copy, (release, released)) = (numbered([6]), filled([2], 0), mpsc::channel());
    let [read, written, free] = [0..2, 2..4, 4..6].map(|part| data.slice(part).unwrap());
    let blocked =
        queue.host_task((read.read(), written.read_write()), move |(read, written)| {
            written[0] = released.recv().unwrap_or(0) + read[1];
        })?;
    let dependents = [add(queue, &written, 100)?, double(queue, &written)?];
    add(queue, &free, 10)?;
    double(queue, &free)?;
    queue.copy(&read, &copy)?;
    expect(&free, [28, 30])?;
    expect(&copy, 0..2)?;
    let overwrite = queue.fill(&read, 7)?;
    queue.fill(&copy, 0)?.wait()?;
    assert!(!dependents.iter().chain([&blocked, &overwrite]).any(Event::is_complete));
    release.send(50).unwrap();
    expect(&data, [7, 7, 302, 206, 28, 30])
}

/// 4.10.1 (HT1, DEP1): independent tasks, readers of one buffer included, all run at once.
#[apply(case)]
fn many_at_once(queue: &Queue) -> Outcome {
    // The second round finds the first's threads idle, and needs more.
    for count in [8, 40] {
        let (from, to, all) =
            (numbered([count]), filled([count], 0), Arc::new(Barrier::new(count)));
        add(queue, &from, 10)?;
        for at in 0..count {
            let (all, own) = (all.clone(), to.slice(at..at + 1)?);
            queue.host_task((from.read(), own.read_write()), move |(from, own)| {
                all.wait();
                own[0] = from[at];
            })?;
        }
        expect(&to, 10..10 + count)?;
    }
    Ok(())
}

/// 4.10.1 (HT2): unlike in SYCL, a task may capture handles, submit commands and wait for them.
#[apply(case)]
fn a_task_submits_commands(queue: &Queue) -> Outcome {
    let (out, inner, other) = (filled([3], 0), queue.clone(), numbered([3]));
    queue.host_task(out.read_write(), move |out| {
        add(&inner, &other, 1)?;
        double(&inner, &other)?.wait()?;
        other.host_read().map(|other| out.copy_from_slice(&other))
    })?;
    expect(&out, [2, 4, 6])
}
