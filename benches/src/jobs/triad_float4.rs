//! The one-line triad again, against a peer that is tuned by hand to move 16 bytes at a time.

use sycl::prelude::*;

use super::triad::Triad;
use crate::Result;
use crate::job::{Job, Outcome, Plan, Target};

pub(super) struct TriadFloat4;

impl Job for TriadFloat4 {
    const WORK: &str = Triad::WORK;
    const WORK_ON_CPU: &str = Triad::WORK_ON_CPU;
    const TARGET: Target = Target::own("hand-tuned float4", 1.05);
    const ON_GPU: Plan = Triad::ON_GPU;
    const ON_CPU: Plan = Triad::ON_CPU;
    const IN_TESTS: Plan = Triad::IN_TESTS;
    type Output = f32;

    fn run(queue: &Queue, plan: Plan) -> sycl::Result<Outcome<f32>> {
        Triad::run(queue, plan)
    }

    fn check(size: usize, output: &[f32]) -> Result<()> {
        Triad::check(size, output)
    }
}
