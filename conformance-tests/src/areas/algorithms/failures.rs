//! Windows that are refused, and closures that panic.

use super::scans::sums;
use super::*;

#[apply(case)]
fn wrong_lengths_and_overlaps_change_nothing(queue: &Queue) -> Outcome {
    let (data, counts) = (Buffer::from_iter((0..12u32).rev()), Buffer::from([7; 2]));
    let [a, b, short, across] = [0..4, 4..8, 8..11, 2..6].map(|at| data.slice(at).unwrap());
    let signed = a.reinterpret::<i32, 1>(4)?;
    let (count, wide) = (counts.slice(0..1)?, counts.reinterpret::<u64, 1>(2)?);
    let in_counts = counts.reinterpret::<u32, 1>(4)?;
    for (result, mention) in [
        (remainders(queue, &a, &short), "4 elements as `input` and 3 as `output`"),
        (remainders(queue, &a, &across), "overlap in the elements [2..4]"),
        (differences(queue, [&a, &short, &b]), "4 elements as `left` and 3 as `right`"),
        (differences(queue, [&a, &b, &short]), "3 as `output`"),
        (differences(queue, [&a, &across, &a]), "`right` and `output` that overlap"),
        (sum_from_5(queue, &a, &wide), "2 elements as `result`"),
        (sum_from_5(queue, &in_counts, &wide.slice(0..1)?), "`input` and `result` that overlap"),
        (sums(queue, [&short, &a], None), "`inclusive_scan` was given 3"),
        (sums(queue, [&a, &across], Some(0)), "or the very same one"),
        (copy_below(queue, 9, [&a, &short], &count), "only 3 as `output`"),
        (copy_below(queue, 9, [&a, &b], &counts), "2 elements as `count`"),
        (copy_below(queue, 9, [&a, &a], &count), "`input` and `output` that overlap"),
        (copy_below(queue, 9, [&a, &in_counts], &count), "`output` and `count` that overlap"),
        (count_remainders(queue, 2, &in_counts, &counts), "`input` and `counts` that overlap"),
        (sort_by_key(queue, &signed, &short), "4 elements as `keys` and 3 as `values`"),
        (sort_by_key(queue, &signed, &across), "`keys` and `values` that overlap"),
    ] {
        assert_mentions(&refused(result, Errc::Invalid), mention);
    }
    expect(&data, (0..12).rev())?;
    expect(&counts, [7; 2])
}

/// Later tiles are waiting for the one that panics. The error reaches what was being written, and
/// stays through a sort.
#[apply(case)]
fn a_panic_fails_the_result_and_hangs_nothing(queue: &Queue) -> Outcome {
    let length = by_device(queue, 40_000, 3_000_000);
    for at in [0, 31, length / 2] {
        let mut values = vec![1; length];
        (values[at], values[at + 1]) = (POISON, POISON);
        let (x, y) = (Buffer::from(values), Buffer::zeroed(length)?);
        let (sum, count) = (Buffer::from([0]), Buffer::from([0]));
        let poisoned =
            |event: Event| assert_mentions(&refused(event.wait(), Errc::Kernel), "poisoned");
        poisoned(sum_from_5(queue, &x, &sum)?);
        poisoned(count_remainders(queue, 1, &x, &count)?);
        poisoned(copy_below(queue, 9, [&x, &*Buffer::zeroed(length)?], &count)?);
        poisoned(sums(queue, [&x, &y], None)?);
        let keys = y.slice(0..100)?.reinterpret::<f32, 1>(100)?;
        sort(queue, &keys)?;
        assert_mentions(&refused(keys.to_vec(), Errc::Kernel), "poisoned");

        queue.fill(&x, 1)?;
        sums(queue, [&x, &y], None)?;
        expect(&y, 1..=length as u32)?;
    }
    Ok(())
}

#[apply(case)]
fn submission_does_not_wait(queue: &Queue) -> Outcome {
    let (x, count) = (Buffer::from([0u32; 3]), Buffer::from([0]));
    let (values, kept) = (Buffer::from([5, 6, 7]), Buffer::zeroed(3)?);
    let mut guard = x.host_write()?;
    sort_by_key(queue, &*x.reinterpret::<i32, 1>(3)?, &values)?;
    sums(queue, [&values; 2], None)?;
    assert_held_up(&copy_below(queue, 15, [&values, &kept], &count)?);
    guard.copy_from_slice(&[3, 1, 2]);
    drop(guard);
    expect(&kept, [6, 13, 0])?;
    expect(&count, [2])
}
