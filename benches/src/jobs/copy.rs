//! BabelStream's copy of `size` floats: memory bandwidth, from a one-line kernel.

use sycl::prelude::*;

use crate::Result;
use crate::check::expect_all;
use crate::inputs::{small, smalls};
use crate::job::{InOpenCl, Job, Outcome, Plan};
use crate::peers::opencl::Program;
use crate::timing::time;

pub(super) struct Copy;

impl Job for Copy {
    const WORK: &str = "2²⁷ floats";
    const WORK_ON_CPU: &str = "2²⁵ floats";
    const ON_GPU: Plan = Plan { size: 1 << 27, launches: 25 };
    const ON_CPU: Plan = Plan { size: 1 << 25, launches: 2 };
    const IN_TESTS: Plan = Plan { size: 1001, launches: 1 };
    type Output = f32;

    fn run(queue: &Queue, Plan { size, launches }: Plan) -> sycl::Result<Outcome<f32>> {
        let a = Buffer::<f32>::zeroed(size)?;
        let b = Buffer::from(smalls(1, size));
        let microseconds = time(queue, launches, |_| {
            let copy = kernel!([a = a.each_mut(), b = b.read()] |i: Item| *a = b[i]);
            queue.parallel_for(size, copy)
        })?;
        Ok(Outcome { microseconds, output: a.to_vec()? })
    }

    fn check(size: usize, output: &[f32]) -> Result<()> {
        expect_all(output, size, |at| small(1, at))
    }
}

impl InOpenCl for Copy {
    fn in_opencl(cl: &Program, Plan { size, launches }: Plan) -> Result<Outcome<f32>> {
        let (a, b) = (cl.zeroed(size)?, cl.uploaded(smalls(1, size))?);
        let kernel = cl.kernel(c"copy", cl.each(size), &[&a, &b])?;
        let microseconds = cl.time(launches, |_| kernel.enqueue())?;
        Ok(Outcome { microseconds, output: cl.read(&a)? })
    }
}
