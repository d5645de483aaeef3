//! Every kind of launch can reduce. The larger ones take a GPU several rounds of its one grid.

use std::num::Wrapping;

use crate::support::*;

/// Tells each id from every other, so that one that is skipped or repeated shows.
fn fingerprint(linear_id: usize) -> Wrapping<u64> {
    (Wrapping(linear_id as u64 + 1) * Wrapping(0x9e37_79b9_7f4a_7c15)) ^ Wrapping(linear_id as u64)
}

/// A size at which a GPU needs several rounds, and an unoptimised CPU is still quick.
fn scaled(queue: &Queue, size: usize) -> usize {
    if queue.device().is_cpu() { size / 50 + 1 } else { size }
}

fn check_range<const D: usize>(queue: &Queue, bounds: Bounds<D>) -> Outcome {
    let range = bounds.clone().map(|bound| bound.end);
    let (total, visits) = (Buffer::from([Wrapping(1)]), filled(range, 0u8));
    let visit = kernel!([range, total = reduction(&total, Plus), visits = visits.each_mut()] |i: Item<D>| {
        *total += fingerprint(rank(i.id().into(), range));
        *visits += 1;
    });
    queue.parallel_for(bounds.clone(), visit)?;
    let inside = ranks_inside(range, &bounds);
    expect(&total, [inside.iter().copied().map(fingerprint).sum::<Wrapping<u64>>() + Wrapping(1)])?;
    expect(&visits, ids(range).map(|id| is_inside(id, &bounds).into()))
}

/// 4.9.4.2 (IX2, R1): plain ranges with offsets, short rows and no work-items at all.
#[apply(case)]
fn plain_ranges(queue: &Queue) -> Outcome {
    #[allow(clippy::single_range_in_vec_init, reason = "a box of one dimension")]
    for bounds in [[0..0], [5..6], [3..scaled(queue, 1_200_007)]] {
        check_range(queue, bounds)?;
    }
    for bounds in
        [[0..4, 0..0], [2..scaled(queue, 200_003), 1..4], [1..3, 7..scaled(queue, 600_011)]]
    {
        check_range(queue, bounds)?;
    }
    check_range(queue, [1..scaled(queue, 1201), 0..37, 2..29])
}

fn check_groups<const D: usize>(queue: &Queue, global: [usize; D], local: [usize; D]) -> Outcome {
    let (total, leaders) = (Buffer::from([Wrapping(7)]), Buffer::from([0usize]));
    let size: usize = local.iter().product();
    let pass_on = kernel!([
        size,
        total = reduction(&total, Plus).initialize_to_identity(),
        leaders = reduction(&leaders, Plus),
        passed = Local::<usize>::new(size),
    ] |it: NdItem<D>| {
        // A neighbour's id, so that a group that ran ahead into this local memory would show.
        passed.set(it.local_linear_id(), it.global_linear_id());
        it.barrier();
        let members = reduce_over_group(it.group(), 1usize, Plus);
        *total += fingerprint(passed.get(size - 1 - it.local_linear_id()));
        if it.group().leader() {
            *leaders += it.group_linear_id() + members;
        }
    });
    queue.parallel_for(NdRange::new(global, local), pass_on)?;
    let items: usize = global.iter().product();
    expect(&total, [(0..items).map(fingerprint).sum()])?;
    expect(&leaders, [(0..items / size).sum::<usize>() + items])
}

/// 4.9.4.2 (IX2): work-groups of any size, with local memory and collectives of their own.
#[apply(case)]
fn work_groups(queue: &Queue) -> Outcome {
    let groups = if queue.device().is_cpu() { 3 } else { 4999 };
    for size in [1, 33, 256] {
        check_groups(queue, [groups * size], [size])?;
    }
    check_groups(queue, [0], [64])?;
    check_groups(queue, [2 * 3, groups * 2, 5 * 2], [3, 2, 5])
}

/// 4.9.4.2 (K2): a single task, and a required size that an empty launch must keep to as well.
#[apply(case)]
fn single_tasks_and_required_sizes(queue: &Queue) -> Outcome {
    let total = Buffer::from([1u32]);
    queue.single_task(kernel!(
        [total = reduction(&total, Plus)] || (1..=4).for_each(|x| *total += x)
    ))?;
    expect(&total, [11])?;
    let count = kernel!(#[reqd_work_group_size(1024)] [
        total = reduction(&total, Plus).initialize_to(2),
    ] |_: NdItem| *total += 1);
    for items in [2048, 0] {
        queue.parallel_for(NdRange::new(items, 1024), &count)?;
        expect(&total, [2 + items as u32])?;
    }
    Ok(())
}
