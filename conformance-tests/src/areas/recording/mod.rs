//! Recording and replay, which SYCL 2020 lacks. Most recordings here are long enough for a graph.

mod failures;

use std::thread;

use sycl::Region;
use sycl::info::event_profiling::{CommandEnd, CommandStart};

use crate::program::{program, run_on};
use crate::support::*;

/// Multiplies every element by `factor`, and adds `step`. So the order of two shows.
fn scale(r: &Recorder, window: &Window<usize>, factor: usize, step: usize) -> sycl::Result<()> {
    r.parallel_for(
        window.range(),
        kernel!([factor, step, x = window.each_mut()] |_: Item| *x = *x * factor + step),
    )
}

/// Adds 1 to every element, in three steps.
fn increments(queue: &Queue, window: &Window<usize>) -> sycl::Result<Recording> {
    queue.record(|r| [0, 1, 0].into_iter().try_for_each(|step| scale(r, window, 1, step)))
}

/// Adds `values` to `total`. A value of `usize::MAX` panics.
fn sum(values: &Window<usize>, total: &Window<usize>) -> impl Kernel<Space = Region<1>> + use<> {
    kernel!([x = values.read(), sum = reduction(total, Plus)] |i: Item| {
        assert!(x[i] != usize::MAX, "a bad value");
        *sum += x[i];
    })
}

#[apply(case)]
fn steps_run_in_order_at_each_replay_and_not_before(queue: &Queue) -> Outcome {
    for steps in 0..5 {
        let (data, mut expected) = (numbered([300]), Vec::from_iter(0..300));
        let recording = queue.record(|r| (0..steps).try_for_each(|at| scale(r, &data, 2, at)))?;
        for _ in 0..3 {
            expect(&data, expected.clone())?;
            queue.replay(&recording)?;
            expected.iter_mut().for_each(|x| *x = (0..steps).fold(*x, |x, at| 2 * x + at));
        }
    }
    Ok(())
}

#[apply(case)]
fn fills_and_copies_take_any_window_and_element(queue: &Queue) -> Outcome {
    let (grid, line, bytes) = (numbered([6, 7]), numbered([20]), filled([3, 5], 1u8));
    let (triples, words) = (filled([4, 3], [0u16; 3]), filled([3, 4], 0u32));
    let recording = queue.record(|r| {
        r.copy(&grid.slice([1..4, 2..6])?, &line.slice(3..20)?)?;
        r.fill(&grid.slice([0..2, 1..3])?, 99)?;
        r.memset(&bytes.slice([1..3, 1..4])?, 8)?;
        r.fill(&words.slice([0..3, 1..3])?, 0x0102_0304)?;
        r.fill(&triples.slice([1..4, 0..2])?, [1, 2, 3])
    })?;
    queue.replay(&recording)?;
    expect(&line, (0..3).chain(ranks_inside([6, 7], &[1..4, 2..6])).chain(15..20))?;
    let is_filled = |id| is_inside(id, &[0..2, 1..3]);
    expect(&grid, ids([6, 7]).map(|id| if is_filled(id) { 99 } else { rank(id, [6, 7]) }))?;
    expect(&bytes, ids([3, 5]).map(|id| if is_inside(id, &[1..3, 1..4]) { 8 } else { 1 }))?;
    expect(&words, [0, 0x0102_0304, 0x0102_0304, 0].repeat(3))?;
    expect(&triples, ids([4, 3]).map(|[y, x]| if y > 0 && x < 2 { [1, 2, 3] } else { [0; 3] }))
}

#[apply(case)]
fn steps_take_every_kind_of_usm(queue: &Queue) -> Outcome {
    require(queue.device().has(Aspect::UsmSharedAllocations), "it has no shared allocations")?;
    let kinds = [UsmKind::Device, UsmKind::Host, UsmKind::Shared];
    for (from, to) in kinds.into_iter().flat_map(|from| kinds.map(|to| (from, to))) {
        let from = Usm::from_slice(from, &[1usize, 2, 3, 4], queue)?;
        let to = Usm::from_slice(to, &[0usize; 4], queue)?;
        let recording = queue.record(|r| {
            r.fill(&from.slice(2..4)?, 7)?;
            r.copy(&from, &to)?;
            scale(r, &to, 10, 0)
        })?;
        queue.replay(&recording)?;
        expect(&to, [10, 20, 70, 70])?;
    }
    Ok(())
}

#[apply(case)]
fn a_replay_is_ordered_by_all_its_buffers_and_by_events(queue: &Queue) -> Outcome {
    let (input, output) = (numbered([50]), numbered([50]));
    let recording = queue.record(|r| {
        r.copy(&input, &output)?;
        r.replay(&increments(queue, &output)?)
    })?;
    for (round, other) in peers()?.iter().enumerate() {
        let mut guard = input.host_write()?;
        assert_held_up(&queue.replay(&recording)?);
        other.fill(&input, 0)?;
        add(other, &output, 100)?;
        guard.fill(round);
        drop(guard);
        expect(&output, [round + 101; 50])?;
    }
    let gate = Gate::close(queue)?;
    assert_held_up(&queue.submit(|h| {
        h.depends_on(&gate.event);
        h.replay(&recording);
    })?);
    drop((gate, input, recording));
    expect(&output, [1; 50])
}

#[apply(case)]
fn elements_that_no_step_uses_are_left_free(queue: &Queue) -> Outcome {
    let data = numbered([30]);
    let [left, middle, right] = [0..10, 10..20, 20..30].map(|part| data.slice(part).unwrap());
    let recording = queue.record(|r| r.fill(&left, 1).and(scale(r, &right, 0, 2)))?;
    let guard = middle.host_write()?;
    queue.replay(&recording)?.wait()?;
    drop(guard);
    expect(&data, [1; 10].into_iter().chain(10..20).chain([2; 10]))
}

#[apply(case)]
fn threads_and_queues_share_a_recording(queue: &Queue) -> Outcome {
    let data = numbered([300]);
    let (recording, queues) = (&increments(queue, &data)?, [queue.clone(), in_order(queue)?]);
    let work = || (0..50).try_for_each(|at| queues[at / 3 % 2].replay(recording).map(drop));
    thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(work)).into_iter().try_for_each(|t| t.join().unwrap())
    })?;
    expect(&data, 200..500)
}

/// A GPU's reductions take turns with two counters, so odd and even numbers of them differ.
#[apply(case)]
fn reductions_mix_with_those_submitted_singly(queue: &Queue) -> Outcome {
    const COUNT: usize = 20_000;
    let values = numbered([COUNT]);
    for reductions in 1..=4 {
        let total = numbered([1]);
        let recording = queue.record(|r| {
            r.replay(&increments(queue, &total)?)?;
            (0..reductions).try_for_each(|_| r.parallel_for(COUNT, sum(&values, &total)))
        })?;
        for _ in 0..3 {
            queue.replay(&recording)?;
            queue.parallel_for(COUNT, sum(&values, &total))?;
        }
        expect(&total, [3 + 3 * (reductions + 1) * (COUNT * (COUNT - 1) / 2)])?;
    }
    Ok(())
}

#[apply(case)]
fn steps_have_local_memory_and_constants(queue: &Queue) -> Outcome {
    static STEP: SpecializationId<usize> = SpecializationId::new(0);
    let data = numbered([128]);
    let reverse = |slots: usize| {
        kernel!([step = &STEP, tile = Local::<usize, 1>::new(slots), x = data.each_mut()] |it: NdItem| {
            let (last, at) = (tile.len() - 1, it.local_id()[0]);
            tile.set(last - at, *x + step);
            it.barrier();
            *x = tile.get(last - 63 + at);
        })
    };
    // More than 48 KiB takes a GPU's consent.
    let most = queue.device().get_info::<info::device::LocalMemSize>()?.min(1 << 16) as usize / 8;
    let recording = queue.record(|r| {
        [(64, 1), (most, 10), (100, 100)].into_iter().try_for_each(|(slots, step)| {
            r.submit(|h| {
                h.set_specialization_constant(&STEP, step)?;
                h.parallel_for(NdRange::new(128, 64), reverse(slots));
                Ok(())
            })
        })
    })?;
    queue.replay(&recording)?;
    expect(&data, (0..128).map(|at| (at ^ 63) + 111))
}

#[apply(case)]
fn a_replay_has_times(queue: &Queue) -> Outcome {
    require(queue.device().has(Aspect::QueueProfiling), "the device cannot profile")?;
    let timed = Queue::builder().device(queue.device()).enable_profiling().build()?;
    let (data, mut times) = (numbered([50_000]), Vec::new());
    let recording = increments(queue, &data)?;
    for event in [timed.replay(&recording)?, timed.replay(&recording)?] {
        times.push(event.get_profiling_info::<CommandStart>()?);
        times.push(event.get_profiling_info::<CommandEnd>()?);
    }
    assert!(times.is_sorted() && times[0] < times[1], "{times:?}");
    expect(&data, 2..50_002)
}

#[apply(program)]
fn replays_print() -> sycl::Result<()> {
    let (queue, count) = (Queue::new()?, numbered([1]));
    let show = kernel!(
        [count = count.each_mut()] || {
            *count += 1;
            sycl::print!("{count} ");
        }
    );
    let recording = queue.record(|r| (0..10).try_for_each(|_| r.single_task(&show)))?;
    queue.replay(&recording)?;
    queue.replay(&recording)?.wait()
}

#[apply(case)]
fn steps_print_in_order_at_each_replay(queue: &Queue) -> Outcome {
    let expected = String::from_iter((1..=20).map(|count| format!("{count} ")));
    assert_eq!(run_on(queue, "replays_print").output, expected);
    Ok(())
}
