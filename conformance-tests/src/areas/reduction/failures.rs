//! Reductions that are refused, or whose launch fails.

use crate::support::*;

fn count_unless(
    queue: &Queue,
    total: &Window<u64>,
    range: [usize; 2],
    failing: [usize; 2],
) -> sycl::Result<Event> {
    let count = kernel!([failing, total = reduction(total, Plus).initialize_to_identity()] |i: Item<2>| {
        assert!(i.id() != failing, "this one fails");
        *total += 1;
    });
    queue.parallel_for(range, count)
}

/// 4.9.2.1 (R4, R5): the result has one element, and is no other argument's.
#[apply(case)]
fn the_result_is_checked(queue: &Queue) -> Outcome {
    let pair = Buffer::from([3u64, 4]);
    for wrong in [pair.slice(0..2)?, pair.slice(1..1)?] {
        let text = refused(count_unless(queue, &wrong, [1, 1], [9, 9]), Errc::Invalid);
        assert_mentions(&text, &format!("given {} elements", wrong.len()));
    }
    let aliased =
        kernel!([x = pair.read(), total = reduction(&pair.slice(1..2)?, Plus)] || *total += x[0]);
    assert_mentions(&refused(queue.single_task(aliased), Errc::Invalid), "overlap");
    expect(&pair, [3, 4])
}

/// A panic names its work-item in whichever round it falls, spoils the result, and leaves the next
/// reduction on the queue unharmed.
#[apply(case)]
fn a_panic_is_blamed_and_forgotten(queue: &Queue) -> Outcome {
    let rows = if queue.device().is_cpu() { 40 } else { 4000 };
    let total = Buffer::from([0]);
    for failing in [[0, 0], [rows - 1, 999], [rows / 2, 256]] {
        let error = count_unless(queue, &total, [rows, 1000], failing)?.wait().unwrap_err();
        assert_eq!(error.kernel_panic().unwrap().work_item, failing);
        assert_mentions(&refused(total.to_vec(), Errc::Kernel), "this one fails");
        for _ in 0..2 {
            count_unless(queue, &total, [rows, 1000], [rows, 0])?;
            expect(&total, [rows as u64 * 1000])?;
        }
    }
    Ok(())
}

/// An operator that panics only when whole parts are combined fails the launch too.
#[apply(case)]
fn a_panic_in_the_operator(queue: &Queue) -> Outcome {
    let total = Buffer::from([0u32]);
    let add = device_fn!([] |a: u32, b: u32| {
        assert!(a + b < 100_000, "too great");
        a + b
    });
    let launch = queue.parallel_for(
        100_000,
        kernel!([total = reduction(&total, add)] |_: Item| total.combine(1)),
    )?;
    assert_mentions(&refused(launch.wait(), Errc::Kernel), "too great");
    Ok(())
}

/// A NaN hides no value, and no sum is formed but those that make up the result.
#[apply(case)]
fn awkward_values_do_no_harm(queue: &Queue) -> Outcome {
    let values = Buffer::from([(5.0f32, -5i32), (6.0, i32::MAX), (f32::NAN, 1), (1.0, -5)]);
    let (least, sum) = (Buffer::from([9.0]), Buffer::from([0]));
    let add = device_fn!([] |a: i32, b: i32| a.strict_add(b));
    let reduce = kernel!([values = values.read(), least = reduction(&least, Minimum), sum = reduction(&sum, add)] |it: NdItem| {
        least.combine(values[it].0);
        sum.combine(values[it].1);
    });
    queue.parallel_for(NdRange::new(4, 4), reduce)?;
    expect(&least, [1.0])?;
    expect(&sum, [i32::MAX - 9])
}
