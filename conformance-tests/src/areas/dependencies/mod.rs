//! Ordering and data movement by accessors, across queues and devices (3.7.1.2, 3.8.1).

mod random;

use crate::support::*;

/// Scrambles `x`, slowly enough that a command that failed to wait would overtake.
fn grind(x: usize, rounds: usize) -> usize {
    (0..rounds).fold(x, |x, round| (x ^ round).wrapping_mul(0x9e37_79b9).rotate_left(5))
}

const SLOW: usize = 200_000;

fn slow_copy(queue: &Queue, from: &Window<usize>, to: &Window<usize>) -> sycl::Result<Event> {
    let kernel = kernel!([rounds = SLOW, from = from.read(), to = to.each_mut()] |i: Item| {
        // Which element is read depends on the delay, so the read comes after it.
        *to = from[if grind(i.linear_id(), rounds) == 0 { 0 } else { i.linear_id() }];
    });
    queue.parallel_for(to.range(), kernel)
}

/// Runs `test` on a queue of this device paired with one of each device, both ways round.
fn for_each_pair(queue: &Queue, test: impl Fn(&Queue, &Queue) -> Outcome) -> Outcome {
    test(queue, queue)?;
    peers()?.iter().try_for_each(|peer| test(queue, peer).and_then(|()| test(peer, queue)))
}

/// 3.7.1.2 (DEP1): a reader waits for an earlier writer.
#[apply(case)]
fn read_after_write(queue: &Queue) -> Outcome {
    for_each_pair(queue, |first, second| {
        let (a, b, c) = (numbered([32]), filled([32], 0), filled([32], 0));
        slow_copy(first, &a, &b)?;
        second.copy(&b, &c)?;
        expect(&c, 0..32)
    })
}

/// 3.7.1.2 (DEP1): a writer waits for every earlier reader.
#[apply(case)]
fn write_after_read(queue: &Queue) -> Outcome {
    for_each_pair(queue, |first, second| {
        let (a, b, c) = (numbered([32]), filled([32], 0), filled([32], 0));
        slow_copy(first, &a, &b)?;
        second.copy(&a, &c)?;
        second.fill(&a, 7)?;
        expect(&a, [7; 32])?;
        expect(&b, 0..32)?;
        expect(&c, 0..32)
    })
}

/// 3.7.1.2 (DEP1): a writer waits for an earlier writer, even if it needs none of the data.
#[apply(case)]
fn write_after_write(queue: &Queue) -> Outcome {
    for_each_pair(queue, |first, second| {
        let (a, b) = (numbered([32]), filled([32], 0));
        let slow = slow_copy(first, &a, &b)?;
        second.fill(&b.slice(0..20)?, 7)?.wait()?;
        assert!(slow.is_complete());
        expect(&b, (0..32).map(|at| if at < 20 { 7 } else { at }))
    })
}

/// 4.9.4.1 (H2): an event orders commands that share no data, while the first is really running.
#[apply(case)]
fn events_order_running_commands(queue: &Queue) -> Outcome {
    for_each_pair(queue, |first, second| {
        let slow = slow_copy(first, &numbered([32]), &numbered([32]))?;
        let after = second.submit(|h| {
            h.depends_on(&slow);
            h.fill(&numbered([1]), 0);
        })?;
        after.wait()?;
        assert!(slow.is_complete());
        Ok(())
    })
}

/// 3.8.1 (DEP1, DEP2): readers do not wait for each other, nor do commands on windows that are apart.
#[apply(case)]
fn independent_commands_do_not_wait(queue: &Queue) -> Outcome {
    for_each_pair(queue, |first, second| {
        let (gate, data) = (Gate::close(first)?, numbered([2, 6]));
        let [source, held, free] = [0, 2, 4].map(|x| data.slice([0..2, x..x + 2]).unwrap());
        let blocked = first.submit(|h| {
            h.depends_on(&gate.event);
            h.copy(&source, &held);
        })?;
        second.copy(&source, &free)?.wait()?;
        assert_held_up(&blocked);
        drop(gate);
        expect(&data, [0, 1, 0, 1, 0, 1, 6, 7, 6, 7, 6, 7])
    })
}

/// 3.8.1 (ACC1): an accessor makes a dependency even if the kernel never uses it.
#[apply(case)]
fn an_unused_accessor_still_waits(queue: &Queue) -> Outcome {
    let data = numbered([4]);
    let _guard = data.host_write()?;
    assert_held_up(&queue.single_task(kernel!([_unused = data.read()] || ()))?);
    Ok(())
}

/// 3.8.1 (DEP1, DEP2): two devices each own half of a grid, and read one row of the other's half at every step.
#[apply(case)]
fn halo_exchange(queue: &Queue) -> Outcome {
    let [n, m] = [24, 37];
    for_each_pair(queue, |upper, lower| {
        let (mut from, mut to) = (numbered([n, m]), numbered([n, m]));
        let mut model = Vec::from_iter(0..n * m);
        for _ in 0..12 {
            for (queue, rows) in [(upper, 1..n / 2), (lower, n / 2..n - 1)] {
                let old = from.slice([rows.start - 1..rows.end + 1, 0..m])?.read();
                let new = to.slice([rows.clone(), 0..m])?.each_mut().no_init();
                let step = kernel!([old, new] |i: Item<2>| {
                    *new = (old[i] * 3 + old[i.id() + [2, 0]] * 5 + old[i.id() + [1, 0]]) % 1009;
                });
                queue.parallel_for([rows.len(), m], step)?;
            }
            (from, to) = (to, from);
            let old = model.clone();
            for at in m..(n - 1) * m {
                model[at] = (old[at - m] * 3 + old[at + m] * 5 + old[at]) % 1009;
            }
        }
        expect(&from, model)
    })
}

/// 3.9.8.1 (DEP4): a long chain behind a guard drains in order, without overflowing any stack.
#[apply(case)]
fn a_long_pending_chain(queue: &Queue) -> Outcome {
    let (data, peers) = (numbered([4]), peers()?);
    let guard = data.host_write()?;
    for step in 0..10_000 {
        add(if step % 500 == 0 { &peers[step / 500 % peers.len()] } else { queue }, &data, 1)?;
    }
    drop(guard);
    expect(&data, 10_000..10_004)
}
