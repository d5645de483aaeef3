//! BabelStream's dot product of `size` floats, as a one-line reduction.

use sycl::prelude::*;

use crate::Result;
use crate::check::expect_all;
use crate::inputs::{small, smalls};
use crate::job::{InOpenCl, Job, Outcome, Plan};
use crate::peers::opencl::{Grid, Program};
use crate::threads::{in_parts, tabulate};
use crate::timing::time;

/// Its mean is zero, so partial sums stay small enough to be exact in any order.
fn centred(at: usize) -> f32 {
    small(2, at) + 0.5
}

pub(super) struct Dot;

impl Job for Dot {
    const WORK: &str = "2²⁷ floats";
    const WORK_ON_CPU: &str = "2²⁵ floats";
    const ON_GPU: Plan = Plan { size: 1 << 27, launches: 25 };
    const ON_CPU: Plan = Plan { size: 1 << 25, launches: 2 };
    const IN_TESTS: Plan = Plan { size: 10_007, launches: 1 };
    type Output = f32;

    fn run(queue: &Queue, Plan { size, launches }: Plan) -> sycl::Result<Outcome<f32>> {
        let (a, b) = (Buffer::from(smalls(1, size)), Buffer::from(tabulate(size, centred)));
        let sum = Buffer::from([0.0f32]);
        let microseconds = time(queue, launches, |_| {
            let sum = reduction(&sum, Plus).initialize_to_identity();
            let dot =
                kernel!(#[fma] [a = a.read(), b = b.read(), sum] |i: Item| *sum += a[i] * b[i]);
            queue.parallel_for(size, dot)
        })?;
        Ok(Outcome { microseconds, output: sum.to_vec()? })
    }

    fn check(size: usize, output: &[f32]) -> Result<()> {
        let product = |at| f64::from(small(1, at)) * f64::from(centred(at));
        let sum: f64 = in_parts(size, |part| part.map(product).sum::<f64>()).iter().sum();
        expect_all(output, 1, |_| sum as f32)
    }
}

impl InOpenCl for Dot {
    fn in_opencl(cl: &Program, Plan { size, launches }: Plan) -> Result<Outcome<f32>> {
        const GROUP: usize = 256;
        const GROUPS_PER_UNIT: usize = 8;
        let groups = cl.device().compute_units * GROUPS_PER_UNIT;
        let (name, group) = if cl.device().is_gpu { (c"strided", GROUP) } else { (c"chunked", 1) };
        let (a, b) = (cl.uploaded(smalls(1, size))?, cl.uploaded(tabulate(size, centred))?);
        let (partials, sum) = (cl.zeroed::<f32>(groups)?, cl.zeroed(1)?);
        let grid = Grid::in_groups([groups * group], [group]);
        let products = cl.kernel(name, grid, &[&a, &b, &partials, &size])?;
        let grid = Grid::in_groups([GROUP], [GROUP]);
        let total = cl.kernel(c"total", grid, &[&partials, &sum, &groups])?;
        let microseconds = cl.time(launches, |_| {
            products.enqueue()?;
            total.enqueue()
        })?;
        Ok(Outcome { microseconds, output: cl.read(&sum)? })
    }
}
