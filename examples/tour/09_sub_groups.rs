//! The work-items of a sub-group exchange values with no local memory and no barrier.
//!
//! It is CUDA's warp, and `shift_group_right` is `__shfl_up_sync`. Its size depends on the device,
//! so ask for it. Every member must make each call: keep them out of an `if` that differs by lane.

use sycl::prelude::*;

/// Running sums within each sub-group, by Hillis and Steele's doubling steps.
#[sycl::kernel]
fn running_sums(it: NdItem, value: &mut usize, lane: &mut usize) {
    let sub_group = it.sub_group();
    *lane = sub_group.local_linear_id();
    let mut sum = *value;
    let mut distance = 1;
    while distance < sub_group.local_linear_range() {
        let below = shift_group_right(sub_group, sum, distance);
        if *lane >= distance {
            sum += below;
        }
        distance *= 2;
    }
    // The same is built in, as are reductions and votes, for sub-groups and work-groups alike.
    assert_eq!(sum, inclusive_scan_over_group(sub_group, *value, Plus));
    *value = sum;
}

fn main() -> sycl::Result<()> {
    let queue = Queue::new()?;
    println!("Running on {}", queue.device());

    let (values, lanes) = (Buffer::from_iter(0..256), Buffer::zeroed(256)?);
    queue
        .parallel_for(NdRange::new(256, 128), running_sums(values.each_mut(), lanes.each_mut()))?;

    let (sums, lanes) = (values.to_vec()?, lanes.to_vec()?);
    for (i, (&sum, &lane)) in sums.iter().zip(&lanes).enumerate() {
        assert_eq!(sum, (i - lane..=i).sum());
    }
    println!("The sums are right, in sub-groups of {}", lanes.iter().max().unwrap() + 1);
    Ok(())
}
