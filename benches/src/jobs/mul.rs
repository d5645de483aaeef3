//! BabelStream's product of `size` floats and a scalar.

use sycl::prelude::*;

use crate::Result;
use crate::check::expect_all;
use crate::inputs::{small, smalls};
use crate::job::{InOpenCl, Job, Outcome, Plan};
use crate::peers::opencl::Program;
use crate::timing::time;

pub(super) struct Mul;

impl Job for Mul {
    const WORK: &str = "2²⁷ floats";
    const WORK_ON_CPU: &str = "2²⁵ floats";
    const ON_GPU: Plan = Plan { size: 1 << 27, launches: 25 };
    const ON_CPU: Plan = Plan { size: 1 << 25, launches: 2 };
    const IN_TESTS: Plan = Plan { size: 1001, launches: 1 };
    type Output = f32;

    fn run(queue: &Queue, Plan { size, launches }: Plan) -> sycl::Result<Outcome<f32>> {
        let a = Buffer::<f32>::zeroed(size)?;
        let b = Buffer::from(smalls(1, size));
        let s = 0.25f32;
        let microseconds = time(queue, launches, |_| {
            let mul = kernel!([s, a = a.each_mut(), b = b.read()] |i: Item| *a = s * b[i]);
            queue.parallel_for(size, mul)
        })?;
        Ok(Outcome { microseconds, output: a.to_vec()? })
    }

    fn check(size: usize, output: &[f32]) -> Result<()> {
        expect_all(output, size, |at| small(1, at) / 4.0)
    }
}

impl InOpenCl for Mul {
    fn in_opencl(cl: &Program, Plan { size, launches }: Plan) -> Result<Outcome<f32>> {
        let (a, b) = (cl.zeroed(size)?, cl.uploaded(smalls(1, size))?);
        let kernel = cl.kernel(c"mul", cl.each(size), &[&a, &b, &0.25f32])?;
        let microseconds = cl.time(launches, |_| kernel.enqueue())?;
        Ok(Outcome { microseconds, output: cl.read(&a)? })
    }
}
