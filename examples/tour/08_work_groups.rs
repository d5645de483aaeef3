//! An `NdRange` puts work-items in groups, which share fast local memory and meet at barriers.
//!
//! In CUDA these are blocks, `__shared__` and `__syncthreads()`. The first range counts work-items,
//! not groups. Remove the barrier and run with `SYCL_CHECK=1` to see the mistake reported.

use sycl::prelude::*;

const SIDE: usize = 16;

/// Turning a square in local memory lets neighbouring work-items read neighbouring elements, and
/// write them too.
#[sycl::kernel(reqd_work_group_size(SIDE, SIDE))]
fn transpose(
    it: NdItem<2>,
    from: View<u32, 2>,
    to: &mut u32,
    #[local] tile: Tile<u32, SIDE, SIDE>,
) {
    let [y, x] = it.local_id().into();
    let [top, left] = (it.group_id() * SIDE).into();
    tile.set([y, x], from[[left + y, top + x]]);
    it.barrier();
    *to = tile.get([x, y]);
}

fn main() -> sycl::Result<()> {
    let queue = Queue::new()?;
    println!("Running on {}", queue.device());

    let from = Buffer::from_vec(Vec::from_iter(0..32 * 48), [32, 48])?;
    let to = Buffer::zeroed([48, 32])?;

    // The host passes nothing for a `#[local]` parameter.
    let groups = NdRange::new(to.range(), [SIDE, SIDE]);
    queue.parallel_for(groups, transpose(from.read(), to.each_mut()))?;

    let expected = (0..48).flat_map(|column| (0..32).map(move |row| row * 48 + column));
    assert_eq!(to.to_vec()?, Vec::from_iter(expected));
    println!("The transpose is right");
    Ok(())
}
