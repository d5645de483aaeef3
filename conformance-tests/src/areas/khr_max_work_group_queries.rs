//! `sycl_khr_max_work_group_queries`.

use sycl::info::device::{MaxWorkGroupRange, MaxWorkGroupRangeSize};

use crate::support::*;

/// (X4): a launch may have more groups than a GPU's grid has, but not more than the queries say.
#[apply(case)]
fn launches_keep_to_the_limits(queue: &Queue) -> Outcome {
    let total = queue.device().get_info::<MaxWorkGroupRangeSize>()?;
    let [z, y, x] = queue.device().get_info::<MaxWorkGroupRange<3>>()?.into();
    assert_eq!(queue.device().get_info::<MaxWorkGroupRange<2>>()?, [y, x]);
    assert_eq!(queue.device().get_info::<MaxWorkGroupRange<1>>()?, [x]);
    assert!([z, y, x].iter().all(|limit| (66_000..=total).contains(limit)));
    let count = numbered([1]);
    let kernel = kernel!([count = count.read_write()] |_: NdItem<2>| {
        count.atomic(0).fetch_add(1, Relaxed);
    });
    for groups in [[y + 1, 1], [1, x + 1], [2, total / 2 + 1]] {
        refused(queue.parallel_for(NdRange::new(groups, [1, 1]), &kernel), Errc::NdRange);
    }
    queue.parallel_for(NdRange::new([66_000, 1], [1, 1]), &kernel)?;
    expect(&count, [66_000])
}
