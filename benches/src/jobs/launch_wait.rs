//! The cost of a round trip: `size` kernels of one store each, with a wait after every one.

use sycl::prelude::*;

use super::launch::{Launch, mark};
use crate::Result;
use crate::job::{Job, Outcome, Plan};
use crate::timing::time;

pub(super) struct LaunchWait;

impl Job for LaunchWait {
    const NAME: &str = "launch_wait";
    const CUDA_SOURCE: &str = include_str!("launch_wait.cu");
    const ON_GPU: Plan = Plan { size: 2000, launches: 2000 };
    const ON_CPU: Plan = Self::ON_GPU;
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
