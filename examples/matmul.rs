//! A named kernel: generic, with local memory, barriers and a required work-group size.

use num_traits::Float;
use sycl::prelude::*;

#[sycl::kernel(reqd_work_group_size(16, 16))]
fn matmul<T: Float + Pod>(
    it: NdItem<2>,
    a: View<T, 2>,
    b: View<T, 2>,
    c: &mut T,
    #[local] tile_a: Tile<T, 16, 16>,
    #[local] tile_b: Tile<T, 16, 16>,
) {
    let [row, col] = it.global_id().into();
    let [y, x] = it.local_id().into();
    let mut sum = T::zero();
    for k in (0..a.range()[1]).step_by(16) {
        tile_a.set([y, x], a[[row, k + x]]);
        tile_b.set([y, x], b[[k + y, col]]);
        it.barrier();
        for j in 0..16 {
            sum = tile_a.get([y, j]).mul_add(tile_b.get([j, x]), sum);
        }
        it.barrier();
    }
    *c = sum;
}

fn main() -> sycl::Result<()> {
    let queue = Queue::new()?;
    let n = 128;
    // Small integers, so that every sum is exact.
    let left: Vec<f32> = (0..n * n).map(|at| (at % 7) as f32).collect();
    let right: Vec<f32> = (0..n * n).map(|at| (at % 11) as f32).collect();
    let a = Buffer::from_vec(left.clone(), [n, n])?;
    let b = Buffer::from_vec(right.clone(), [n, n])?;
    let c = Buffer::zeroed([n, n])?;

    queue.parallel_for(NdRange::new([n, n], [16, 16]), matmul(a.read(), b.read(), c.each_mut()))?;

    for (at, &found) in c.host_read()?.iter().enumerate() {
        let expected: f32 = (0..n).map(|k| left[at / n * n + k] * right[k * n + at % n]).sum();
        assert_eq!(found, expected);
    }
    println!("{n} x {n} product is right on {}", queue.device());
    Ok(())
}
