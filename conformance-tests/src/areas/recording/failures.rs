//! Steps that are refused, and replays that fail.

use super::{increments, scale, sum};
use crate::support::*;

#[apply(case)]
fn a_bad_step_is_refused_and_left_out(queue: &Queue) -> Outcome {
    let data = numbered([8]);
    let recording = queue.record(|r| {
        assert_mentions(&refused(r.copy(&data, &data), Errc::Invalid), "overlap");
        let task = r.submit(|h| h.host_task(data.read_write(), |data| data.fill(9)));
        assert_mentions(&refused(task, Errc::Invalid), "`host_task` cannot be recorded");
        refused(r.submit(|h| h.update_host(&data)), Errc::Invalid);
        refused(r.submit(|h| h.prefetch(&data)), Errc::Invalid);
        let dependent = r.submit(|h| {
            h.depends_on(&Event::default());
            h.fill(&data, 9);
        });
        assert_mentions(&refused(dependent, Errc::Invalid), "depends_on");
        scale(r, &data, 1, 1)
    })?;
    queue.replay(&recording)?;
    refused(queue.record(|r| r.fill(&data, 9).and(r.copy(&data, &data))), Errc::Invalid);
    expect(&data, 1..9)
}

#[sycl::kernel]
fn first_check(i: Item, culprits: &[usize]) {
    assert!(i.id()[0] != culprits[0], "the first");
}

#[sycl::kernel]
fn second_check(i: Item, culprits: &[usize]) {
    assert!(i.id()[0] != culprits[1], "the second");
}

#[apply(case)]
fn each_replay_in_flight_has_its_own_outcome(queue: &Queue) -> Outcome {
    const NOBODY: usize = 5000;
    let (culprits, output) = (numbered([2]), numbered([4]));
    let recording = queue.record(|r| {
        r.fill(&output, 1)?;
        r.parallel_for(100..1000, first_check(culprits.read()))?;
        r.parallel_for(2000, second_check(culprits.read()))?;
        scale(r, &output, 2, 0)
    })?;
    let queues = [queue.clone(), in_order(queue)?];
    let rounds =
        [[777, NOBODY], [NOBODY; 2], [NOBODY, 1500], [300, 20], [777, NOBODY], [NOBODY; 2]];
    let mut events = Vec::new();
    for (round, [first, second]) in rounds.repeat(3).into_iter().enumerate() {
        let queue = &queues[round / 4 % 2];
        queue.fill(&culprits.slice(0..1)?, first)?;
        queue.fill(&culprits.slice(1..2)?, second)?;
        events.push((queue.replay(&recording)?, first, second));
    }
    for (event, first, second) in events.into_iter().rev() {
        let (which, work_item) =
            if first != NOBODY { ("first", first) } else { ("second", second) };
        let Err(error) = event.wait() else {
            assert_eq!(work_item, NOBODY);
            continue;
        };
        assert_mentions(&error.to_string(), &format!("`{which}_check`"));
        let panic = error.kernel_panic().expect("a kernel panicked");
        assert_eq!((&panic.message, &panic.work_item), (&format!("the {which}"), &vec![work_item]));
    }
    expect(&output, [2; 4])
}

#[apply(case)]
fn a_panic_fails_all_that_the_replay_writes_until_it_is_overwritten(queue: &Queue) -> Outcome {
    let (values, total, before) = (filled([5000], 1), numbered([1]), numbered([4]));
    let recording = queue.record(|r| {
        r.fill(&before, 7)?;
        r.fill(&total, 0)?;
        r.parallel_for(5000, sum(&values, &total))
    })?;
    for _ in 0..2 {
        queue.fill(&values.slice(4321..4322)?, usize::MAX)?;
        let error = queue.replay(&recording)?.wait().unwrap_err();
        assert_eq!(error.kernel_panic().map(|it| &it.work_item[..]), Some(&[4321][..]));
        assert_mentions(&refused(before.to_vec(), Errc::Kernel), "a bad value");
        assert_mentions(&refused(total.to_vec(), Errc::Kernel), "a bad value");
        // What it only read is unharmed.
        assert_eq!(values.to_vec()?[0], 1);

        queue.fill(&values.slice(4321..4322)?, 2)?;
        queue.replay(&recording)?;
        expect(&before, [7; 4])?;
        expect(&total, [5001])?;
    }
    Ok(())
}

#[apply(case)]
fn a_replay_inherits_the_failure_of_what_it_reads(queue: &Queue) -> Outcome {
    let (bad, data, other) = (filled([1], usize::MAX), numbered([1]), numbered([1]));
    let recording = queue.record(|r| {
        r.fill(&other, 5)?;
        r.replay(&increments(queue, &data)?)
    })?;
    queue.parallel_for(1, sum(&bad, &data))?;
    assert_mentions(&refused(queue.replay(&recording)?.wait(), Errc::Kernel), "a bad value");
    refused(other.to_vec(), Errc::Kernel);
    queue.fill(&data, 1)?;
    queue.replay(&recording)?;
    expect(&other, [5])?;
    expect(&data, [2])
}

/// On what a failed step left, a later one might never end.
#[apply(case)]
fn the_cpu_skips_the_steps_after_a_panic(queue: &Queue) -> Outcome {
    require(queue.device().backend() == Backend::NativeCpu, "a driver goes on")?;
    let (bad, total, witness) = (filled([1], usize::MAX), numbered([1]), Usm::host(1, queue)?);
    let recording = queue.record(|r| {
        r.fill(&witness, 1usize)?;
        r.parallel_for(1, sum(&bad, &total))?;
        r.fill(&witness, 2)
    })?;
    refused(queue.replay(&recording)?.wait(), Errc::Kernel);
    // SAFETY: the allocation is live host memory, and nothing is running.
    assert_eq!(unsafe { witness.address().read(0) }, 1);
    Ok(())
}
