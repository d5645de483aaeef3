//! The cost of a recording: `size` kernels of one store each, recorded once and replayed.

use sycl::Mechanism;
use sycl::prelude::*;

use super::launch::{Launch, marking};
use crate::Result;
use crate::job::{Job, Outcome, Plan, Target};
use crate::timing::time;

pub(super) struct Replay;

impl Job for Replay {
    const WORK: &str = "100 recorded kernels of one store";
    const TARGET: Target =
        Target { only_through: Some(Mechanism::Direct), ..Target::own("a CUDA graph", 1.10) };
    const ROUNDS: usize = 3;
    const ON_GPU: Plan = Plan { size: 100, launches: 50 };
    const ON_CPU: Plan = Self::ON_GPU;
    const IN_TESTS: Plan = Plan { size: 10, launches: 2 };
    type Output = u32;

    fn run(queue: &Queue, Plan { size, launches }: Plan) -> sycl::Result<Outcome<u32>> {
        let slots = Buffer::zeroed(size)?;
        let recording =
            queue.record(|r| (0..size).try_for_each(|at| r.single_task(marking(&slots, at))))?;
        let microseconds = time(queue, launches, |_| queue.replay(&recording))?;
        Ok(Outcome { microseconds, output: slots.to_vec()? })
    }

    fn check(size: usize, output: &[u32]) -> Result<()> {
        Launch::check(size, output)
    }
}
