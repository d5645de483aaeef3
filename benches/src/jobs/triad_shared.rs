//! The triad with all three buffers as `Shared` memory, which is the checking device's worst case.

use sycl::prelude::*;

use super::triad::Triad;
use crate::Result;
use crate::inputs::smalls;
use crate::job::{Job, Outcome, Plan, Target};
use crate::timing::time;

pub(super) struct TriadShared;

impl Job for TriadShared {
    const WORK: &str = Triad::WORK;
    const WORK_ON_CPU: &str = Triad::WORK_ON_CPU;
    const AGAINST_RAYON: Option<Target> = None;
    const ON_GPU: Plan = Triad::ON_GPU;
    const ON_CPU: Plan = Triad::ON_CPU;
    const IN_TESTS: Plan = Triad::IN_TESTS;
    type Output = f32;

    fn run(queue: &Queue, Plan { size, launches }: Plan) -> sycl::Result<Outcome<f32>> {
        let a = Buffer::<f32>::zeroed(size)?;
        let (b, c) = (Buffer::from(smalls(1, size)), Buffer::from(smalls(2, size)));
        let microseconds = time(queue, launches, |_| {
            let triad = kernel!([a = a.read_write(), b = b.read_write(), c = c.read_write()] |i: Item| {
                a.set(i, b.get(i) + 0.25 * c.get(i))
            });
            queue.parallel_for(size, triad)
        })?;
        Ok(Outcome { microseconds, output: a.to_vec()? })
    }

    fn check(size: usize, output: &[f32]) -> Result<()> {
        Triad::check(size, output)
    }
}
