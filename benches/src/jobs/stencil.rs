//! One step of heat diffusion inside a square of side `size`: a five-point stencil.

use sycl::prelude::*;

use crate::Result;
use crate::check::expect_all;
use crate::inputs::{small, smalls};
use crate::job::{InOpenCl, Job, Outcome, Plan};
use crate::peers::opencl::Program;
use crate::timing::time;

#[sycl::kernel(fma)]
fn diffuse(i: Item<2>, rate: f32, old: View<f32, 2>, new: &mut f32) {
    let [y, x] = i.id().into();
    let around = old[[y - 1, x]] + old[[y + 1, x]] + old[[y, x - 1]] + old[[y, x + 1]];
    *new = old[[y, x]] + rate * (around - 4.0 * old[[y, x]]);
}

pub(super) struct Stencil;

impl Job for Stencil {
    const WORK: &str = "8192 × 8192, five points";
    const WORK_ON_CPU: &str = "4096 × 4096, five points";
    const ON_GPU: Plan = Plan { size: 8192, launches: 40 };
    const ON_CPU: Plan = Plan { size: 4096, launches: 4 };
    const IN_TESTS: Plan = Plan { size: 37, launches: 1 };
    type Output = f32;

    fn run(queue: &Queue, Plan { size: n, launches }: Plan) -> sycl::Result<Outcome<f32>> {
        let old = Buffer::from_vec(smalls(1, n * n), [n, n])?;
        let new = Buffer::zeroed([n, n])?;
        let microseconds = time(queue, launches, |_| {
            queue.parallel_for([1..n - 1, 1..n - 1], diffuse(0.125, old.read(), new.each_mut()))
        })?;
        Ok(Outcome { microseconds, output: new.to_vec()? })
    }

    fn check(n: usize, output: &[f32]) -> Result<()> {
        expect_all(output, n * n, |at| {
            if [at / n, at % n].iter().any(|&place| place == 0 || place == n - 1) {
                return 0.0;
            }
            let around: f32 = [at - n, at - 1, at + 1, at + n].map(|it| small(1, it)).iter().sum();
            small(1, at) / 2.0 + around / 8.0
        })
    }
}

impl InOpenCl for Stencil {
    fn in_opencl(cl: &Program, Plan { size: n, launches }: Plan) -> Result<Outcome<f32>> {
        let (old, new) = (cl.uploaded(smalls(1, n * n))?, cl.zeroed(n * n)?);
        let grid = cl.plain([n, n], [64, 4]);
        let kernel = cl.kernel(c"diffuse", grid, &[&old, &new, &0.125f32, &n])?;
        let microseconds = cl.time(launches, |_| kernel.enqueue())?;
        Ok(Outcome { microseconds, output: cl.read(&new)? })
    }
}
