//! Accessors that are made outside a command group, as all of ours are (4.7.6.9, 4.9.4.1).

use std::thread;

use sycl::accessor::{EachMut, Read};

use crate::support::*;

fn accumulate(queue: &Queue, from: Read<usize>, to: EachMut<usize>) -> sycl::Result<Event> {
    queue.parallel_for(4, kernel!([from, to] |i: Item| *to += from[i]))
}

/// 4.9.4.1 (ACC1, ACC4): an accessor requires nothing until it is submitted, and then takes its turn.
#[apply(case)]
fn the_requirement_begins_at_submission(queue: &Queue) -> Outcome {
    let (source, total) = (numbered([4]), filled([4], 0));
    let mut guard = source.host_write()?;
    let (from, to) = (source.read(), total.each_mut());
    guard[0] = 50;
    drop(guard);
    add(queue, &source, 10)?.wait()?;
    total.copy_from_slice(&[100; 4])?;
    accumulate(queue, from, to)?;
    expect(&total, [160, 111, 112, 113])
}

/// 4.9.4.1 (ACC4, DEP1): one accessor serves many submissions, on any queue and device.
#[apply(case)]
fn reuse_across_queues(queue: &Queue) -> Outcome {
    let (source, total) = (numbered([6]), filled([4], 0));
    let (from, to) = (source.slice(2..6)?.read(), total.each_mut());
    let mut model = [0; 4];
    for (round, peer) in peers()?.iter().cycle().take(6).enumerate() {
        accumulate(queue, from.clone(), to.clone())?;
        accumulate(peer, from.clone(), to.clone())?;
        add(peer, &source, 1)?;
        (0..4).for_each(|at| model[at] += 2 * (at + 2 + round));
    }
    expect(&total, model)
}

/// 4.9.4.1 (ACC4): it serves other threads, and host tasks, too.
#[apply(case)]
fn reuse_across_threads_and_tasks(queue: &Queue) -> Outcome {
    let total = filled([4], 0);
    let (from, to) = (numbered([4]).read(), total.each_mut());
    let submit = || {
        accumulate(queue, from.clone(), to.clone())?;
        queue.host_task(to.clone(), |to| to.iter_mut().for_each(|x| *x += 100))
    };
    for submitted in thread::scope(|s| [(); 4].map(|()| s.spawn(submit)).map(|t| t.join())) {
        submitted.unwrap()?;
    }
    expect(&total, [400, 404, 408, 412])
}

/// 4.7.6.9 (ACC4): an accessor outlives its buffer's handles, and the data with it.
#[apply(case)]
fn outliving_the_buffer(queue: &Queue) -> Outcome {
    let usm = Usm::from_slice(UsmKind::Device, &[0, 1, 2, 3], queue)?;
    let buffer = numbered([4]);
    let tickets = [(buffer.read(), buffer.each_mut()), (usm.read(), usm.each_mut())];
    drop((buffer, usm));
    for (from, to) in tickets {
        let out = filled([4], 0);
        accumulate(queue, filled([4], 10).read(), to)?;
        accumulate(queue, from, out.each_mut())?;
        expect(&out, 10..14)?;
    }
    Ok(())
}

/// 3.8.1 (ACC1): an accessor that goes unused still orders commands, and keeps the contents.
#[apply(case)]
fn an_unused_accessor_creates_the_dependency(queue: &Queue) -> Outcome {
    let data = numbered([4]);
    let (gate, unused) = (Gate::close(queue)?, data.read_write());
    let idle = queue.submit(|h| {
        h.depends_on(&gate.event);
        h.single_task(kernel!([_unused = unused.clone()] || ()));
    })?;
    let task = queue.host_task(unused, |_| ())?;
    assert_held_up(&task);
    refused(data.host_read(), Errc::Invalid);
    drop(gate);
    expect(&data, 0..4)?;
    assert!(idle.is_complete() && task.is_complete());
    Ok(())
}
