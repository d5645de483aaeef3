//! Plain ranges, from empty to enormous (4.9.1.1, 4.9.4.2.2).

use super::id::coordinates;
use super::lanes::*;
use crate::support::*;

/// 4.9.1.1 (IX4): every operator works per element, with a scalar on either side, and comparisons
/// give 0 or 1.
#[apply(case)]
fn every_operator(queue: &Queue) -> Outcome {
    probe!(queue, |side| {
        coordinates!(side, Range<1>);
    })
}

/// 4.9.1.1 (IX4): arithmetic works per element, in a kernel as on the host.
#[apply(case)]
fn arithmetic_is_per_element(queue: &Queue) -> Outcome {
    let (a, b) = (Range::new([20, 9, 14]), Range::new([3, 4, 5]));
    let out = Buffer::<[Range<3>; 7]>::zeroed(1)?;
    queue.single_task(kernel!(
        [a, b, out = out.each_mut()] || {
            *out = [
                a + b,
                a - b,
                a * b,
                a / b,
                a % b,
                Range::default(),
                [a.size(), a[1], b[2]].into(),
            ];
        }
    ))?;
    let expected =
        [[23, 13, 19], [17, 5, 9], [60, 36, 70], [6, 2, 2], [2, 1, 4], [0; 3], [2520, 9, 5]];
    expect(&out, [expected.map(Range::new)])
}

/// Checks that each id runs once. One too many would be out of bounds, and panic.
fn visit<const D: usize>(queue: &Queue, range: [usize; D]) -> Outcome {
    let visits = Buffer::<u32, D>::zeroed(range)?;
    let count = kernel!([visits = visits.read_write()] |i: Item<D>| {
        visits.atomic(i).fetch_add(1, Relaxed);
    });
    queue.parallel_for(range, count)?;
    assert_same(&visits.to_vec()?, &vec![1; visits.len()], &format!("over {range:?}, "));
    Ok(())
}

/// 4.9.4.2.2 (IX5): any extent is legal, and the padding of work-groups never runs.
#[apply(case)]
fn awkward_extents_run_each_id_once(queue: &Queue) -> Outcome {
    for size in [1, 2, 31, 32, 33, 255, 256, 257, 1021, 1025, 100_003] {
        visit(queue, [size])?;
    }
    for range in [[1, 1], [1, 257], [257, 1], [17, 19], [3, 1031]] {
        visit(queue, range)?;
    }
    for range in [[1, 1, 1], [131, 1, 1], [1, 131, 1], [7, 11, 13], [67, 2, 3]] {
        visit(queue, range)?;
    }
    Ok(())
}

/// 4.9.4.2.2 (IX5): CUDA's limit of 65,535 groups in y and z is not the user's concern.
#[apply(case)]
fn slow_dimensions_exceed_65535_groups(queue: &Queue) -> Outcome {
    require(
        !(cfg!(debug_assertions) && is_checking(queue)),
        "unoptimised, the checker would take a minute",
    )?;
    // Long enough for the largest groups that the runtime may choose.
    visit(queue, [65_536 * 256 + 7, 1])?;
    visit(queue, [65_536 * 64 + 7, 1, 1])?;
    visit(queue, [2, 65_543, 129])
}

/// 3.7.2 (IX2): a zero extent skips the body.
#[apply(case)]
#[allow(clippy::reversed_empty_ranges, reason = "such a range is empty in Rust")]
fn a_zero_extent_runs_nothing(queue: &Queue) -> Outcome {
    let ran = numbered([1]);
    let mark = kernel!([ran = ran.read_write()] |_: Item<3>| ran.set(0, 1));
    for range in [[0, 5, 5], [5, 0, 5], [5, 5, 0], [0, 0, 0], [usize::MAX, usize::MAX, 0]] {
        queue.parallel_for(range, &mark)?.wait()?;
    }
    queue.parallel_for([0..2, 3..3, 0..2], &mark)?.wait()?;
    queue.parallel_for([0..2, 3..1, 0..2], &mark)?.wait()?;
    expect(&ran, [0])
}

/// 4.9.4.2: a range whose size overflows is refused, not wrapped.
#[apply(case)]
fn an_uncountable_range_is_refused(queue: &Queue) -> Outcome {
    let ran = numbered([1]);
    let mark = kernel!([ran = ran.read_write()] |_: Item<2>| ran.set(0, 1));
    refused(queue.parallel_for([1 << 32, 1 << 32], &mark), Errc::NdRange);
    refused(queue.parallel_for([usize::MAX, 1], &mark), Errc::NdRange);
    expect(&ran, [0])
}

/// 3.11.1 (IX1): linear ids need 64 bits even where no single extent does.
#[apply(case)]
fn more_than_2_pow_32_items_in_two_dimensions(queue: &Queue) -> Outcome {
    const WIDTH: usize = 65_539;
    // `reports::ranges_past_int_max` covers one dimension in every profile.
    let is_slow = queue.device().is_cpu() && cfg!(debug_assertions);
    require(!is_slow, "too slow on the CPU in a dev build; use `--release`")?;
    let row_ends = Buffer::<usize>::zeroed(65_537)?;
    let record = kernel!([ends = row_ends.read_write()] |i: Item<2>| {
        if i.id()[1] >= WIDTH - 1 {
            ends.atomic(i.id()[0]).fetch_add(i.linear_id(), Relaxed);
        }
    });
    queue.parallel_for([row_ends.len(), WIDTH], record)?;
    expect(&row_ends, (1..=row_ends.len()).map(|rows| rows * WIDTH - 1))
}
