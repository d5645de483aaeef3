//! The product of two square matrices of side `size`, through 16 x 16 tiles of local memory.

use num_traits::Float;
use sycl::prelude::*;

use crate::Result;
use crate::check::expect_elements;
use crate::inputs::{sample, small, smalls};
use crate::job::{InOpenCl, Job, Outcome, Plan};
use crate::peers::opencl::{Grid, Program};
use crate::timing::time;

#[sycl::kernel(reqd_work_group_size(16, 16), fma)]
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

pub(super) struct Matmul;

impl Job for Matmul {
    const WORK: &str = "4096 × 4096, in tiles of 16 × 16";
    const WORK_ON_CPU: &str = "1024 × 1024, in tiles of 16 × 16";
    const ON_GPU: Plan = Plan { size: 4096, launches: 1 };
    const ON_CPU: Plan = Plan { size: 1024, launches: 1 };
    const IN_TESTS: Plan = Plan { size: 32, launches: 1 };
    type Output = f32;

    fn run(queue: &Queue, Plan { size: n, launches }: Plan) -> sycl::Result<Outcome<f32>> {
        let a = Buffer::from_vec(smalls(1, n * n), [n, n])?;
        let b = Buffer::from_vec(smalls(2, n * n), [n, n])?;
        let c = Buffer::zeroed([n, n])?;
        let range = NdRange::new([n, n], [16, 16]);
        let microseconds = time(queue, launches, |_| {
            queue.parallel_for(range, matmul(a.read(), b.read(), c.each_mut()))
        })?;
        Ok(Outcome { microseconds, output: c.to_vec()? })
    }

    fn check(n: usize, output: &[f32]) -> Result<()> {
        expect_elements(output, n * n, sample(n * n, 4096), |at| {
            (0..n).map(|k| small(1, at / n * n + k) * small(2, k * n + at % n)).sum()
        })
    }
}

impl InOpenCl for Matmul {
    fn in_opencl(cl: &Program, Plan { size: n, launches }: Plan) -> Result<Outcome<f32>> {
        let (a, b) = (cl.uploaded(smalls(1, n * n))?, cl.uploaded(smalls(2, n * n))?);
        let c = cl.zeroed(n * n)?;
        let kernel = cl.kernel(c"matmul", Grid::in_groups([n, n], [16, 16]), &[&a, &b, &c, &n])?;
        let microseconds = cl.time(launches, |_| kernel.enqueue())?;
        Ok(Outcome { microseconds, output: cl.read(&c)? })
    }
}
