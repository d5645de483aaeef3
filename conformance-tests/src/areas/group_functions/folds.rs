//! Broadcasts, reductions and scans of one value a work-item.

use std::fmt::Debug;

use super::{Among, BOTH, Join, Run, check_teams, scramble, usual_width};
use crate::support::*;

fn folds<T: GroupValue + Identity<Op>, Op: Operator<T>>(
    (group, size): (impl AnyGroup, usize),
    [value, init]: [T; 2],
    operator: Op,
) -> [T; 8] {
    [
        group_broadcast(group, value, 0),
        group_broadcast(group, value, size - 1),
        reduce_over_group(group, value, operator),
        reduce_over_group_with_init(group, value, init, operator),
        exclusive_scan_over_group(group, value, operator),
        exclusive_scan_over_group_with_init(group, value, init, operator),
        inclusive_scan_over_group(group, value, operator),
        inclusive_scan_over_group_with_init(group, value, init, operator),
    ]
}

/// `combine` and `identity` say what `Op` should do.
fn check<T, Op, const D: usize>(
    queue: &Queue,
    [identity, init]: [T; 2],
    combine: fn(T, T) -> T,
    input: fn(usize) -> T,
) -> Outcome
where
    T: GroupValue + Identity<Op> + Debug,
    Op: Operator<T> + Default + 'static,
{
    let expected = |values: &[T]| {
        let whole = values.iter().copied().reduce(combine).unwrap();
        let (first, last, all) = (values[0], values[values.len() - 1], combine(init, whole));
        let (mut before, mut seeded) = (None, init);
        let result = |&value: &T| {
            let through = before.map_or(value, |before| combine(before, value));
            let (below, next) = (before.unwrap_or(identity), combine(seeded, value));
            let result = [first, last, whole, all, below, seeded, through, next];
            (before, seeded) = (Some(through), next);
            result
        };
        values.iter().map(result).collect()
    };
    for among in BOTH {
        let kernel = |x: &Buffer<T>, out: &Buffer<Option<[T; 8]>>| {
            kernel!([among, init, x = x.read(), out = out.each_mut()] |it: NdItem<D>| {
                let (values, operator) = ([x[it.global_linear_id()], init], Op::default());
                let (group, lanes) = (it.group(), it.sub_group());
                *out = Some(match among {
                    Among::Group => folds((group, group.local_linear_range()), values, operator),
                    Among::SubGroup => folds((lanes, lanes.local_linear_range()), values, operator),
                });
            })
        };
        check_teams(queue, among, input, kernel, expected)?;
    }
    Ok(())
}

/// 4.17.2.2, 4.17.3.5-6 (G3, G5): values narrower than a word, in three dimensions.
#[apply(case)]
fn folds_of_bytes(queue: &Queue) -> Outcome {
    check::<u8, BitXor, 3>(queue, [0, 0xa5], |a, b| a ^ b, |at| scramble(at) as u8)
}

/// 4.17.2.2, 4.17.3.5-6 (G3, G5): both halves of a 64-bit value travel, and `init` counts once.
#[apply(case)]
fn folds_of_wide_integers(queue: &Queue) -> Outcome {
    check::<u64, Plus, 1>(queue, [0, 1 << 60], |a, b| a + b, scramble)
}

/// 4.17.3.5-6 (G5): sums that are exact in any order, in two dimensions.
#[apply(case)]
fn folds_of_doubles(queue: &Queue) -> Outcome {
    check::<f64, Plus, 2>(queue, [0.0, 0.125], |a, b| a + b, |at| scramble(at) as f64 - 4e11)
}

/// 4.17.3.5-6 (G5): `bool` takes part, though it is not `Pod`.
#[apply(case)]
fn folds_of_bools(queue: &Queue) -> Outcome {
    check::<bool, LogicalAnd, 1>(queue, [true; 2], |a, b| a && b, |at| at % 67 != 40)
}

/// 4.17.3.6 (G5, IX1): a padded struct is combined in the order of linear ids, `init` first.
#[apply(case)]
fn folds_keep_the_order(queue: &Queue) -> Outcome {
    check::<Run, Join, 3>(queue, [Run::IDENTITY, Run::of(9999)], |a, b| Join.apply(a, b), Run::of)
}

/// Zeros of either sign, which tie, among ones.
fn zero_or_one(at: usize) -> f32 {
    [0.0, -0.0, 1.0][scramble(at) as usize % 3]
}

/// 4.17.1 (G7): of equal values `Minimum` keeps the first.
#[apply(case)]
fn the_first_minimum_wins(queue: &Queue) -> Outcome {
    let lesser = |a, b| if a <= b { a } else { b };
    check::<f32, Minimum, 1>(queue, [f32::INFINITY, -0.0], lesser, zero_or_one)
}

/// 4.17.1 (G7): so does `Maximum`.
#[apply(case)]
fn the_first_maximum_wins(queue: &Queue) -> Outcome {
    let greater = |a, b| if a >= b { a } else { b };
    check::<f32, Maximum, 1>(queue, [f32::NEG_INFINITY, 0.0], greater, |at| -zero_or_one(at))
}

/// 4.17.3.5-6 (G5): the sum has the type of `init`, so bytes do not overflow. A closure is an operator.
#[apply(case)]
fn init_sets_the_type(queue: &Queue) -> Outcome {
    let out = filled([100], [0u32; 3]);
    let widen = kernel!([byte = 255u8, out = out.each_mut()] |it: NdItem| {
        *out = [
            reduce_over_group_with_init(it.group(), byte, 7u32, |a: u32, b: u32| a + b),
            exclusive_scan_over_group_with_init(it.group(), byte, 7u32, Plus),
            inclusive_scan_over_group_with_init(it.group(), byte, 7u32, Plus),
        ];
    });
    queue.parallel_for(NdRange::new(100, 100), widen)?;
    expect(&out, (0..100).map(|me| [100, me, me + 1].map(|count| 7 + 255 * count)))
}

/// 4.17.3.6 (G5, G6): an exclusive scan never adds its last value, so the total need not fit.
#[apply(case)]
fn exclusive_scans_leave_out_the_total(queue: &Queue) -> Outcome {
    for (size, len) in [(2, 2), (4, 3), (4, 8), (40, 40), (100, 256)] {
        let ones_then_most =
            |len: usize| Buffer::from([vec![1u8; len - 1], vec![u8::MAX]].concat());
        let (own, row) = (ones_then_most(size), ones_then_most(len));
        let in_lanes = filled([size], 0u8);
        let kernel = kernel!([x = own.each_mut(), y = in_lanes.each_mut(), row = row.read_write()] |it: NdItem| {
            let lanes = it.sub_group();
            let is_last = lanes.local_linear_id() + 1 == lanes.local_linear_range();
            *y = exclusive_scan_over_group(lanes, if is_last { u8::MAX } else { 1 }, Plus);
            *x = exclusive_scan_over_group(it.group(), *x, Plus);
            joint_exclusive_scan(it.group(), row, row, Plus);
        });
        queue.parallel_for(NdRange::new(size, size), kernel)?;
        let width = usual_width(queue)?;
        expect(&in_lanes, (0..size).map(|me| (me % width) as u8))?;
        expect(&own, (0..size).map(|at| at as u8))?;
        expect(&row, (0..len).map(|at| at as u8))?;
    }
    Ok(())
}
