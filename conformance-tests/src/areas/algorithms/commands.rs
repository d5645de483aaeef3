//! Each algorithm is one command.

use std::thread;

use super::*;

/// What an algorithm keeps between its steps starts afresh at each replay.
#[apply(case)]
fn algorithms_are_recorded_and_replayed(queue: &Queue) -> Outcome {
    let length = by_device(queue, 20_000, 100_000);
    let (x, counts) = (Buffer::<u32>::zeroed(length)?, Buffer::zeroed(10)?);
    let recording = queue.record(|r| {
        sort(r, &x)?;
        count_remainders(r, 10, &x, &counts)?;
        inclusive_scan(r, &x, &x, BitXor)
    })?;
    for shift in 0..3 {
        let mut values = Vec::from_iter(random(length).iter().map(|x| x >> 1 >> shift));
        x.copy_from_slice(&values)?;
        queue.replay(&recording)?;
        values.sort_unstable();
        expect(&counts, (0..10).map(|bin| values.iter().filter(|&&x| x % 10 == bin).count()))?;
        (1..length).for_each(|at| values[at] ^= values[at - 1]);
        expect(&x, values)?;
    }
    Ok(())
}

#[apply(case)]
fn no_other_thread_comes_between_the_steps(queue: &Queue) -> Outcome {
    let mut sorted = Vec::from_iter(random(100).iter().map(|x| x >> 1));
    let (x, counts) = (Buffer::from(sorted.clone()), Buffer::zeroed(1)?);
    sorted.sort_unstable();
    let work = || {
        (0..30).try_for_each(|_| {
            sort(queue, &x)?;
            count_remainders(queue, 1, &x, &counts)?;
            assert_eq!((x.to_vec()?, counts.to_vec()?), (sorted.clone(), vec![100]));
            sycl::Result::Ok(())
        })
    };
    thread::scope(|scope| {
        let other = scope.spawn(work);
        Ok(work().and(other.join().unwrap())?)
    })
}
