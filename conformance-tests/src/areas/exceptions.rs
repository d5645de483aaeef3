//! Where a failed command's error goes: to waits, and along the data that it wrote (4.13.1).

use std::thread;

use crate::support::*;

/// Submits a launch that writes `window`, and panics with `tag` in its message.
pub(super) fn spoil<const D: usize>(
    queue: &Queue,
    window: &Window<usize, D>,
    tag: u32,
) -> sycl::Result<Event> {
    let kernel = kernel!([tag, x = window.each_mut()] |i: Item<D>| {
        assert!(i.linear_id() != 0, "failure {tag}.");
        *x = 0;
    });
    queue.parallel_for(window.range(), kernel)
}

#[track_caller]
fn assert_fails<T>(result: sycl::Result<T>, tag: u32) {
    assert_mentions(&refused(result, Errc::Kernel), &format!("failure {tag}."));
}

/// 4.13.2 (ERR2): an error is an ordinary Rust error, which can go to another thread.
#[apply(case)]
fn errors_are_standard_errors(queue: &Queue) -> Outcome {
    let event = spoil(queue, &numbered([1]), 1)?;
    let error = thread::spawn(move || event.wait()).join().unwrap().unwrap_err();
    let boxed: Box<dyn std::error::Error + Send + Sync> = error.clone().into();
    assert_eq!(boxed.to_string(), error.to_string());
    assert_mentions(&format!("{error:?}"), "failure 1.");
    Ok(())
}

/// A failure stays with its launch: those before and after it on the queue succeed.
#[apply(case)]
fn the_queue_lives_on(queue: &Queue) -> Outcome {
    for queue in [queue, &in_order(queue)?] {
        let (data, mut launches) = (numbered([100]), Vec::new());
        for tag in 0..100 {
            launches.push((spoil(queue, &numbered([100]), tag)?, add(queue, &data, 1)?));
        }
        for (tag, (bad, good)) in (0..).zip(launches) {
            good.wait()?;
            assert_fails(bad.wait(), tag);
            assert_fails(bad.wait(), tag);
        }
        expect(&data, 100..200)?;
    }
    Ok(())
}

/// 4.13.1.1 (Q7): `Queue::wait` delivers each error once, and none that was seen another way.
#[apply(case)]
fn queue_wait_returns_unseen_errors(queue: &Queue) -> Outcome {
    let buffers = [(); 4].map(|()| numbered([4]));
    let events = [0, 1, 2, 3].map(|tag| spoil(queue, &buffers[tag], tag as u32).unwrap());
    assert_fails(events[0].wait(), 0);
    assert_fails(buffers[2].host_read(), 2);
    in_order(queue)?.wait()?;

    let error = queue.wait().unwrap_err();
    let all = [&error].into_iter().chain(error.others());
    let mut messages = Vec::from_iter(all.map(|error| &error.kernel_panic().unwrap().message));
    messages.sort();
    assert_eq!(messages, ["failure 1.", "failure 3."]);
    queue.wait()?;
    assert_fails(events[3].wait(), 3);
    Ok(())
}

/// An error is delivered though its event and buffer are long gone.
#[apply(case)]
fn errors_outlive_their_events(queue: &Queue) -> Outcome {
    spoil(queue, &numbered([4]), 1)?;
    let data = numbered([4]);
    for _ in 0..300 {
        add(queue, &data, 1)?.wait()?;
    }
    assert_fails(queue.wait(), 1);
    expect(&data, 300..304)
}

/// 4.9.4.1: `depends_on` orders commands, and passes on no failure.
#[apply(case)]
fn a_dependency_without_data_spreads_nothing(queue: &Queue) -> Outcome {
    let (failed, data) = (spoil(queue, &numbered([4]), 1)?, numbered([4]));
    queue.submit(|h| {
        h.depends_on(&failed);
        h.fill(&data, 7);
    })?;
    expect(&data, [7; 4])?;
    assert_fails(failed.wait(), 1);
    Ok(())
}

/// What a failed launch only read is unharmed.
#[apply(case)]
fn inputs_are_unharmed(queue: &Queue) -> Outcome {
    let (from, to) = (numbered([4]), numbered([5]));
    queue.parallel_for(
        5,
        kernel!([from = from.read(), to = to.each_mut()] |i: Item| *to = from[i]),
    )?;
    refused(to.host_write(), Errc::Kernel);
    add(queue, &from, 1)?;
    expect(&from, 1..5)
}

/// The failure follows the data through kernels and copies, to any device, known yet or not.
#[apply(case)]
fn what_is_computed_from_a_failure_fails(queue: &Queue) -> Outcome {
    for peer in peers()? {
        for is_known_first in [false, true] {
            let [a, b, c] = [(); 3].map(|()| numbered([64]));
            let failed = spoil(queue, &a, 1)?;
            if is_known_first {
                assert_fails(failed.wait(), 1);
            }
            let derive = kernel!([a = a.read(), b = b.each_mut()] |i: Item| *b = a[i] + 1);
            let derived = peer.parallel_for(64, derive)?;
            queue.copy(&b, &c)?;
            add(&peer, &c, 1)?;
            assert_fails(derived.wait(), 1);
            [c, b, a].iter().for_each(|buffer| assert_fails(buffer.host_read(), 1));
            // It is one error, and it has been seen.
            peer.wait()?;
        }
    }
    Ok(())
}

/// Only the rectangle that the launch was writing is lost.
#[apply(case)]
fn failure_goes_by_rectangle(queue: &Queue) -> Outcome {
    let (data, lost, copy) = (numbered([4, 5]), [1..3, 1..3], filled([4], 0));
    add(queue, &data, 100)?;
    spoil(queue, &data.slice(lost.clone())?, 1)?;
    queue.copy(&data.slice([0..4, 3..4])?, &copy)?;
    for [y, x] in ids([4, 5]) {
        let element = data.slice([y..y + 1, x..x + 1])?;
        match is_inside([y, x], &lost) {
            true => assert_fails(element.host_read(), 1),
            false => expect(&element, [100 + 5 * y + x])?,
        }
    }
    assert_fails(data.host_read(), 1);
    expect(&copy, [103, 108, 113, 118])
}

/// Whatever replaces elements without reading them clears the failure, from those elements only.
#[apply(case)]
fn replacing_the_data_clears_the_failure(queue: &Queue) -> Outcome {
    for peer in peers()? {
        let data = numbered([8]);
        spoil(queue, &data, 1)?;
        peer.fill(&data.slice(0..2)?, 7)?;
        peer.copy(&filled([2], 8), &data.slice(2..4)?)?;
        peer.parallel_for(4..6, kernel!([x = data.each_mut().no_init()] |_: Item| *x = 9))?;
        assert_eq!(data.slice(0..6)?.to_vec()?, [7, 7, 8, 8, 9, 9]);
        assert_fails(data.host_read(), 1);
        data.slice(6..8)?.copy_from_slice(&[1, 2])?;
        add(queue, &data, 10)?;
        expect(&data, [17, 17, 18, 18, 19, 19, 11, 12])?;
    }
    Ok(())
}

/// A launch that is already queued when its input fails does not run on what was half written.
#[apply(case)]
fn what_follows_a_failure_is_skipped(queue: &Queue) -> Outcome {
    require(
        queue.device().backend() == Backend::NativeCpu,
        "a driver has been handed the launch by then",
    )?;
    let (seeds, copy, steps) = (filled([1], 0u64), filled([1], 0u64), filled([1], 0u64));
    let gate = Gate::close(queue)?;
    queue.submit(|h| {
        h.depends_on(&gate.event);
        h.single_task(kernel!(
            [seed = seeds.each_mut()] || {
                (0..1_000_000).for_each(|at| _ = std::hint::black_box(at));
                assert!(*seed > 0, "spoiled 5");
            }
        ));
    })?;
    queue.copy(&seeds, &copy)?;
    // From zero, Collatz's sequence never reaches one.
    queue.single_task(kernel!(
        [seed = copy.read(), steps = steps.each_mut()] || {
            let mut value = seed[0];
            while value != 1 {
                value = if value % 2 == 0 { value / 2 } else { 3 * value + 1 };
                *steps = steps.wrapping_add(1);
            }
        }
    ))?;
    drop(gate);
    assert_mentions(&refused(steps.to_vec(), Errc::Kernel), "spoiled 5");
    Ok(())
}

/// 4.13.2 (ERR1, ERR2): an error keeps its code and message, from a command group or a host task.
#[apply(case)]
fn errors_keep_their_code_and_message(queue: &Queue) -> Outcome {
    use Errc::*;
    let host = [Runtime, Accessor, Event, Invalid, MemoryAllocation, Platform, BackendMismatch];
    let device = [Kernel, NdRange, KernelArgument, Build, Profiling];
    for code in [&host[..], &device, &[FeatureNotSupported, KernelNotSupported]].concat() {
        let raise = move || Err(Error::new(code, "mine"));
        assert_eq!(refused(queue.submit(|_| raise()), code), "mine");
        assert_eq!(refused(queue.host_task((), move |()| raise())?.wait(), code), "mine");
    }
    Ok(())
}
