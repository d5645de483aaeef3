//! Command groups, copies and fills (4.9.3, 4.9.4).

use std::fmt::Debug;
use std::pin::pin;
use std::task::{self, Poll, Waker};

use crate::support::*;

/// 4.9.3 (H1): a second action is invalid, and neither runs.
#[apply(case)]
fn two_actions_are_invalid(queue: &Queue) -> Outcome {
    let (a, b) = (numbered([2]), numbered([2]));
    let both = queue.submit(|h| {
        h.fill(&a, 7);
        h.single_task(kernel!([b = b.each_mut()] || *b = 7));
    });
    refused(both, Errc::Invalid);
    expect(&a, 0..2)?;
    expect(&b, 0..2)
}

/// 4.9.3: a group that fails submits nothing.
#[apply(case)]
fn the_closures_error_cancels_the_group(queue: &Queue) -> Outcome {
    let data = numbered([2]);
    let result = queue.submit(|h| {
        h.fill(&data, 7);
        data.slice(0..3).map(drop)
    });
    refused(result, Errc::Invalid);
    expect(&data, 0..2)
}

/// 4.9.4.1 (H2): `depends_on` accumulates, and works across queues and backends.
#[apply(case)]
fn depends_on_accumulates(queue: &Queue) -> Outcome {
    for peer in peers()? {
        for last_to_open in 0..3 {
            let mut gates = vec![Gate::close(&peer)?, Gate::close(queue)?, Gate::close(&peer)?];
            let events = Vec::from_iter(gates.iter().map(|gate| gate.event.clone()));
            let data = numbered([3]);
            let event = queue.submit(|h| {
                events.iter().for_each(|event| h.depends_on(event));
                h.fill(&data, 7);
            })?;
            let last = gates.remove(last_to_open);
            drop(gates);
            assert_held_up(&event);
            drop(last);
            expect(&data, [7; 3])?;
            assert!(events.iter().all(Event::is_complete));
        }
    }
    Ok(())
}

/// 4.9.3 (H1, H2): a group without an action is legal, and passes its dependencies on.
#[apply(case)]
fn an_empty_group_joins_events(queue: &Queue) -> Outcome {
    let gate = Gate::close(queue)?;
    let first = gate.event.clone();
    let join = queue.submit(|h| h.depends_on(&first))?;
    let last = queue.submit(|h| h.depends_on(&join))?;
    assert_held_up(&last);
    drop(gate);
    last.wait()?;
    assert!(first.is_complete() && join.is_complete());
    Ok(())
}

fn check_fill<T: DeviceCopy + PartialEq + Debug, const D: usize>(
    queue: &Queue,
    [old, new]: [T; 2],
    range: [usize; D],
    bounds: Bounds<D>,
) -> Outcome {
    let data = filled(range, new);
    queue.fill(&data, old)?;
    queue.fill(&data.slice(bounds.clone())?, new)?;
    expect(&data, ids(range).map(|id| if is_inside(id, &bounds) { new } else { old }))
}

fn check_pattern<const BYTES: usize>(queue: &Queue) -> Outcome {
    let values = [1, 101].map(|first| std::array::from_fn::<u8, BYTES, _>(|at| first + at as u8));
    for (start, end) in [(0, 10_007), (1, 2), (3, 10_000), (10_006, 10_007), (5, 5)] {
        check_fill(queue, values, [10_007], std::array::from_fn(|_| start..end))?;
    }
    for bounds in [[1..6, 3..10], [2..4, 0..11], [0..7, 10..11]] {
        check_fill(queue, values, [7, 11], bounds)?;
    }
    for bounds in [[1..3, 1..4, 2..5], [1..3, 1..4, 0..7], [1..4, 0..5, 0..7], [0..4, 2..3, 6..7]] {
        check_fill(queue, values, [4, 5, 7], bounds)?;
    }
    Ok(())
}

/// 4.9.4.3 (H4, H5): a fill touches only its window. Drivers fill patterns of these sizes themselves.
#[apply(case)]
fn fill_with_small_patterns(queue: &Queue) -> Outcome {
    check_pattern::<1>(queue)?;
    check_pattern::<2>(queue)?;
    check_pattern::<4>(queue)
}

/// 4.9.4.3 (H4, H5): the pattern may have any size.
#[apply(case)]
fn fill_with_other_patterns(queue: &Queue) -> Outcome {
    check_pattern::<3>(queue)?;
    check_pattern::<12>(queue)?;
    check_pattern::<32>(queue)
}

/// 4.9.4.3 (H5): a pattern whose bytes repeat, or include padding, is still one element.
#[apply(case)]
fn fill_with_repetitive_and_padded_values(queue: &Queue) -> Outcome {
    check_fill(queue, [0u64, u64::MAX], [3, 5], [1..3, 1..4])?;
    check_fill(queue, [0x0102_0102_0102_0102u64, 0x0102_0304_0102_0304], [3, 5], [1..3, 1..4])?;
    check_fill(queue, [(1u8, 2u64), (3, 4)], [3, 5], [1..3, 1..4])
}

fn check_copy<const D: usize, const E: usize>(
    queue: &Queue,
    (from_range, from_bounds): ([usize; D], Bounds<D>),
    (to_range, to_bounds): ([usize; E], Bounds<E>),
) -> Outcome {
    let mut expected = Vec::from_iter(0..to_range.iter().product());
    let targets = ranks_inside(to_range, &to_bounds);
    for (from, to) in ranks_inside(from_range, &from_bounds).into_iter().zip(targets) {
        expected[to] = from + 1000;
    }
    // The source is last written on each device in turn.
    for peer in peers()? {
        let (from, to) = (numbered(from_range), numbered(to_range));
        add(&peer, &from, 1000)?;
        queue.copy(&from.slice(from_bounds.clone())?, &to.slice(to_bounds.clone())?)?;
        expect(&to, expected.clone())?;
        expect(&from, 1000..1000 + from.len())?;
    }
    Ok(())
}

/// 4.9.4.3 (H4): a copy touches only its windows.
#[apply(case)]
#[allow(clippy::single_range_in_vec_init, reason = "one range a dimension")]
fn copy_between_windows_of_one_shape(queue: &Queue) -> Outcome {
    check_copy(queue, ([100], [0..100]), ([100], [0..100]))?;
    check_copy(queue, ([100], [7..40]), ([50], [17..50]))?;
    check_copy(queue, ([6, 9], [1..4, 2..7]), ([5, 13], [2..5, 8..13]))?;
    check_copy(queue, ([6, 9], [0..6, 4..5]), ([6, 2], [0..6, 1..2]))?;
    check_copy(queue, ([4, 5, 6], [1..3, 1..4, 2..6]), ([3, 7, 5], [0..2, 4..7, 1..5]))
}

/// 4.9.4.3 (H3): shapes may differ. Elements pair in linear order, and a larger target keeps its rest.
#[apply(case)]
#[allow(clippy::single_range_in_vec_init, reason = "one range a dimension")]
fn copy_between_shapes(queue: &Queue) -> Outcome {
    check_copy(queue, ([6, 9], [1..5, 2..8]), ([30], [3..27]))?;
    check_copy(queue, ([30], [3..27]), ([4, 5, 6], [1..3, 1..4, 2..6]))?;
    check_copy(queue, ([6, 9], [1..5, 2..8]), ([9, 6], [1..7, 1..5]))?;
    check_copy(queue, ([30], [3..10]), ([30], [5..25]))?;
    check_copy(queue, ([30], [3..10]), ([6, 9], [1..5, 2..5]))?;
    check_copy(queue, ([6, 9], [1..5, 2..7]), ([4, 5, 6], [1..4, 1..4, 2..6]))
}

/// 4.9.4.3 (H3): within one buffer, the windows must be apart; and the target must be large enough.
#[apply(case)]
fn copy_within_a_buffer(queue: &Queue) -> Outcome {
    let data = numbered([2, 4]);
    let left = data.slice([0..2, 0..2])?;
    refused(queue.copy(&left, &data.slice([0..2, 1..3])?), Errc::Invalid);
    refused(queue.copy(&left, &data.slice([0..2, 3..4])?), Errc::Invalid);
    queue.copy(&left, &data.slice([0..2, 2..4])?)?;
    expect(&data, [0, 1, 0, 1, 4, 5, 4, 5])
}

/// 4.9.4.3 (H4, H5): `memset` sets each byte of its window, whatever the element's size.
#[apply(case)]
fn memset_sets_bytes(queue: &Queue) -> Outcome {
    let (range, bounds) = ([4, 5, 7], [1..3, 1..4, 2..5]);
    let (words, triples) = (filled(range, 1u32), filled(range, [1u8, 2, 3]));
    queue.memset(&words.slice(bounds.clone())?, 0x9c)?;
    let window = triples.slice(bounds.clone())?;
    queue.submit(|h| h.memset(&window, 0))?;
    expect(&words, ids(range).map(|id| if is_inside(id, &bounds) { 0x9c9c_9c9c } else { 1 }))?;
    expect(&triples, ids(range).map(|id| if is_inside(id, &bounds) { [0; 3] } else { [1, 2, 3] }))
}

/// 4.9.4.3 (H6): `update_host` reads. After it the host's copy is current, so a guard is ready at once.
#[apply(case)]
fn update_host_makes_the_hosts_copy_current(queue: &Queue) -> Outcome {
    let data = numbered([4, 4]);
    let (window, guard) = (data.slice([1..3, 1..3])?, data.host_read()?);
    queue.update_host(&data)?.wait()?;
    add(queue, &data, 100)?;
    let update = queue.submit(|h| h.update_host(&window))?;
    assert_held_up(&update);
    drop(guard);
    update.wait()?;
    let ready = pin!(window.host_read_async()).poll(&mut task::Context::from_waker(Waker::noop()));
    let Poll::Ready(guard) = ready else { panic!("the guard had to wait") };
    assert_eq!(format!("{:?}", guard?), "[105, 106, 109, 110]");
    expect(&data, 100..116)
}

/// 4.9.3 (H1): a host task, a hint and an update each count as the group's action.
#[apply(case)]
fn every_command_is_an_action(queue: &Queue) -> Outcome {
    let actions: [fn(&mut Handler, &Window<usize>); 5] = [
        |h, data| h.host_task(data.read_write(), |data| data.fill(9)),
        |h, data| h.memset(data, 9),
        |h, data| h.update_host(data),
        |h, data| h.prefetch(data),
        |h, data| h.mem_advise(data, sycl::Advice::Default),
    ];
    let data = numbered([2]);
    for pair in ids([actions.len(); 2]) {
        let both = queue.submit(|h| pair.into_iter().for_each(|at| actions[at](h, &data)));
        assert_mentions(&refused(both, Errc::Invalid), "at most one action");
    }
    expect(&data, 0..2)
}
