//! The cost of a launch: `size` kernels of one store each on an in-order queue, then one wait.

use sycl::SingleTask;
use sycl::prelude::*;

use crate::Result;
use crate::check::expect_all;
use crate::job::{InOpenCl, Job, Outcome, Plan, Target};
use crate::peers::opencl::{Grid, Program};
use crate::timing::time;

/// Each launch has a slot of its own, so that a lost one shows.
pub(super) fn marking(slots: &Buffer<u32>, at: usize) -> impl Kernel<Space = SingleTask> + use<> {
    kernel!([at, slots = slots.read_write()] || slots.set(at, at as u32 + 1))
}

pub(super) fn mark(queue: &Queue, slots: &Buffer<u32>, at: usize) -> sycl::Result<Event> {
    queue.single_task(marking(slots, at))
}

/// `then` follows each launch.
pub(super) fn mark_in_opencl(
    cl: &Program,
    plan: Plan,
    then: impl Fn() -> Result<()>,
) -> Result<Outcome<u32>> {
    let slots = cl.zeroed(plan.size)?;
    let kernel = cl.kernel(c"mark", Grid::in_groups([1], [1]), &[&slots])?;
    let microseconds = cl.time(plan.launches, |at| {
        kernel.set(1, at as u32)?;
        kernel.enqueue()?;
        then()
    })?;
    Ok(Outcome { microseconds, output: cl.read(&slots)? })
}

pub(super) struct Launch;

impl Job for Launch {
    const WORK: &str = "2,000 kernels of one store, then one wait";
    const TARGET: Target = Target::own("CUDA C++", 1.10);
    const AGAINST_DPCPP: Target = Target::own("DPC++", 0.50);
    const ROUNDS: usize = 5;
    const ON_GPU: Plan = Plan { size: 2000, launches: 2000 };
    const ON_CPU: Plan = Self::ON_GPU;
    const IN_TESTS: Plan = Plan { size: 10, launches: 10 };
    type Output = u32;

    fn run(queue: &Queue, Plan { size, launches }: Plan) -> sycl::Result<Outcome<u32>> {
        let slots = Buffer::zeroed(size)?;
        let microseconds = time(queue, launches, |at| mark(queue, &slots, at))?;
        Ok(Outcome { microseconds, output: slots.to_vec()? })
    }

    fn check(size: usize, output: &[u32]) -> Result<()> {
        expect_all(output, size, |at| at as u32 + 1)
    }
}

impl InOpenCl for Launch {
    const AGAINST_OPENCL: Target = Target::OPENCL_OUTSIDE_SUITE;

    fn in_opencl(cl: &Program, plan: Plan) -> Result<Outcome<u32>> {
        mark_in_opencl(cl, plan, || Ok(()))
    }
}
