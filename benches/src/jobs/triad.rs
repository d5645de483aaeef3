//! BabelStream's triad over `size` floats.

use sycl::prelude::*;

use crate::Result;
use crate::check::expect_all;
use crate::inputs::{small, smalls};
use crate::job::{InOpenCl, Job, Outcome, Plan};
use crate::peers::opencl::Program;
use crate::timing::time;

pub(super) struct Triad;

impl Job for Triad {
    const WORK: &str = "2²⁷ floats";
    const WORK_ON_CPU: &str = "2²⁵ floats";
    const ON_GPU: Plan = Plan { size: 1 << 27, launches: 25 };
    const ON_CPU: Plan = Plan { size: 1 << 25, launches: 2 };
    const IN_TESTS: Plan = Plan { size: 1001, launches: 1 };
    type Output = f32;

    fn run(queue: &Queue, Plan { size, launches }: Plan) -> sycl::Result<Outcome<f32>> {
        let a = Buffer::<f32>::zeroed(size)?;
        let (b, c) = (Buffer::from(smalls(1, size)), Buffer::from(smalls(2, size)));
        let s = 0.25f32;
        let microseconds = time(queue, launches, |_| {
            let triad = kernel!(#[fma] [s, a = a.each_mut(), b = b.read(), c = c.read()] |i: Item| {
                *a = b[i] + s * c[i]
            });
            queue.parallel_for(size, triad)
        })?;
        Ok(Outcome { microseconds, output: a.to_vec()? })
    }

    fn check(size: usize, output: &[f32]) -> Result<()> {
        expect_all(output, size, |at| small(1, at) + small(2, at) / 4.0)
    }
}

impl InOpenCl for Triad {
    fn in_opencl(cl: &Program, Plan { size, launches }: Plan) -> Result<Outcome<f32>> {
        let a = cl.zeroed(size)?;
        let (b, c) = (cl.uploaded(smalls(1, size))?, cl.uploaded(smalls(2, size))?);
        let kernel = cl.kernel(c"triad", cl.each(size), &[&a, &b, &c, &0.25f32])?;
        let microseconds = cl.time(launches, |_| kernel.enqueue())?;
        Ok(Outcome { microseconds, output: cl.read(&a)? })
    }
}
