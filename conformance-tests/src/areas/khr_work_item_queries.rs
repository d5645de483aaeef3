//! `sycl_khr_work_item_queries`: the running work-item, for a function that was not handed it.

use std::array;

use sycl::khr::{this_group, this_nd_item, this_sub_group};

use super::group_functions::panicked_at;
use super::sub_group::usual_width;
use crate::support::*;

#[inline(never)]
fn whereabouts<const D: usize>() -> ([Id<D>; 3], NdRange<D>, [usize; 2]) {
    let (it, group, lanes) = (this_nd_item::<D>(), this_group::<D>(), this_sub_group());
    let ids = [it.global_id(), group.local_id(), group.group_id()];
    (ids, it.nd_range(), [lanes.group_linear_id(), lanes.local_linear_id()])
}

fn check<const D: usize>(queue: &Queue, groups: [usize; D], local: [usize; D]) -> Outcome {
    let global = array::from_fn(|d| groups[d] * local[d]);
    let (seen, launch) = (filled(global, None), NdRange::new(global, local));
    let record = kernel!([seen = seen.each_mut()] |it: NdItem<D>| {
        let before = whereabouts::<D>();
        // On the CPU, other work-items have this thread meanwhile.
        it.barrier();
        *seen = Some([before, whereabouts::<D>()]);
    });
    queue.parallel_for(launch, record)?;
    let width = usual_width(queue)?;
    let expected = ids(global).map(|id| {
        let member = array::from_fn(|d| id[d] % local[d]);
        let (group, me) = (array::from_fn(|d| id[d] / local[d]), rank(member, local));
        Some([([id, member, group].map(Id::new), launch, [me / width, me % width]); 2])
    });
    expect(&seen, expected)
}

/// (X5): a function that is not inlined finds its work-item, before a barrier and after it.
#[apply(case)]
fn from_a_function_in_each_dimension(queue: &Queue) -> Outcome {
    check(queue, [3], [70])?;
    check(queue, [2, 3], [5, 7])?;
    check(queue, [2, 3, 2], [3, 4, 5])
}

/// (X5): so does one that is chosen at run time, and the group that it finds runs collectives.
#[apply(case)]
fn through_dyn(queue: &Queue) -> Outcome {
    let out = numbered([140]);
    let kernel = kernel!([x = out.each_mut()] |it: NdItem| {
        let own = || this_nd_item::<1>().global_id()[0] * 3;
        let sum = || reduce_over_group(this_group::<1>(), this_nd_item::<1>().global_id()[0], Plus);
        let choices: [&dyn Fn() -> usize; 2] = [&own, &sum];
        *x = choices[it.group_id()[0]]();
    });
    queue.parallel_for(NdRange::new(140, 70), kernel)?;
    expect(&out, (0..140).map(|id| if id < 70 { 3 * id } else { (70..140).sum() }))
}

/// (X5): a reducing kernel may run many groups on one of the hardware's, and each finds itself.
#[apply(case)]
fn in_a_kernel_that_reduces(queue: &Queue) -> Outcome {
    let (out, total) = (filled([60_000], [0; 2]), filled([1], 0usize));
    let kernel = kernel!([x = out.each_mut(), sum = reduction(&total, Plus)] |_: NdItem| {
        let ([id, _, group], ..) = whereabouts::<1>();
        *x = [id[0], group[0]];
        sum.combine(id[0]);
    });
    queue.parallel_for(NdRange::new(60_000, 3), kernel)?;
    expect(&out, (0..60_000).map(|id| [id, id / 3]))?;
    expect(&total, [(0..60_000).sum()])
}

/// 4.9.4.2.2 (X5, IX5): a plain range has no groups to find, even after a launch that had.
#[apply(case)]
fn a_plain_range_panics(queue: &Queue) -> Outcome {
    check(queue, [8], [4])?;
    for call in 0..3u32 {
        let first_line = line!() + 2;
        let kernel = kernel!([call] |_: Item| match call {
            0 => _ = this_nd_item::<1>(),
            1 => _ = this_group::<1>(),
            _ => _ = this_sub_group(),
        });
        let result = queue.parallel_for(100, kernel)?.wait();
        assert_mentions(&panicked_at(result, file!(), first_line + call), "NdRange");
    }
    Ok(())
}

/// (X5): asking for another number of dimensions than the launch has is the caller's panic.
#[apply(case)]
fn wrong_dimensions_panic(queue: &Queue) -> Outcome {
    for call in 0..2u32 {
        let first_line = line!() + 2;
        let kernel = kernel!([call] |_: NdItem<2>| match call {
            0 => _ = this_nd_item::<1>(),
            _ => _ = this_group::<3>(),
        });
        let result = queue.parallel_for(NdRange::new([2, 2], [1, 2]), kernel)?.wait();
        assert_mentions(&panicked_at(result, file!(), first_line + call), "dimensions");
    }
    Ok(())
}
