//! The cost of a round trip: `size` kernels of one store each, with a wait after every one.

use sycl::prelude::*;

use super::launch::{Launch, mark, mark_in_opencl};
use crate::Result;
use crate::job::{InOpenCl, Job, Outcome, Plan, Target};
use crate::peers::opencl::Program;
use crate::timing::time;

pub(super) struct LaunchWait;

impl Job for LaunchWait {
    const WORK: &str = "1,000 kernels of one store, with a wait after each";
    const TARGET: Target = Target::own("CUDA C++", 1.10);
    const AGAINST_DPCPP: Target = Target::own("DPC++", 0.50);
    const ROUNDS: usize = 5;
    const ON_GPU: Plan = Plan { size: 1000, launches: 1000 };
    const ON_CPU: Plan = Self::ON_GPU;
    const IN_TESTS: Plan = Plan { size: 10, launches: 10 };
    type Output = u32;

    fn run(queue: &Queue, Plan { size, launches }: Plan) -> sycl::Result<Outcome<u32>> {
        let slots = Buffer::zeroed(size)?;
        let microseconds = time(queue, launches, |at| mark(queue, &slots, at)?.wait())?;
        Ok(Outcome { microseconds, output: slots.to_vec()? })
    }

    fn check(size: usize, output: &[u32]) -> Result<()> {
        Launch::check(size, output)
    }
}

impl InOpenCl for LaunchWait {
    const AGAINST_OPENCL: Target = Target::OPENCL_OUTSIDE_SUITE;

    fn in_opencl(cl: &Program, plan: Plan) -> Result<Outcome<u32>> {
        mark_in_opencl(cl, plan, || cl.wait())
    }
}
