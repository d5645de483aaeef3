//! The running sums of `size` integers, by the library's algorithm.

use sycl::prelude::*;

use crate::Result;
use crate::check::expect_all;
use crate::inputs::hash;
use crate::job::{Job, Outcome, Plan, Target};
use crate::threads::tabulate;
use crate::timing::time;

/// Below 16, so that the sum of 2²⁸ fits.
fn term(at: usize) -> u32 {
    hash(1, at) >> 28
}

pub(super) struct Scan;

impl Job for Scan {
    const WORK: &str = "2²⁸ integers";
    const WORK_ON_CPU: &str = "2²⁴ integers";
    const TARGET: Target = Target::own("CUB", 1.15);
    const AGAINST_RAYON: Option<Target> = Some(Target::own("a serial scan", 1.00));
    const ON_GPU: Plan = Plan { size: 1 << 28, launches: 20 };
    const ON_CPU: Plan = Plan { size: 1 << 24, launches: 2 };
    const IN_TESTS: Plan = Plan { size: 20_011, launches: 1 };
    type Output = u32;

    fn run(queue: &Queue, Plan { size, launches }: Plan) -> sycl::Result<Outcome<u32>> {
        let (x, sums) = (Buffer::from(tabulate(size, term)), Buffer::zeroed(size)?);
        let microseconds =
            time(queue, launches, |_| sycl::algorithms::inclusive_scan(queue, &x, &sums, Plus))?;
        Ok(Outcome { microseconds, output: sums.to_vec()? })
    }

    /// Each sum is right if the one before it is.
    fn check(size: usize, output: &[u32]) -> Result<()> {
        expect_all(output, size, |at| {
            term(at).wrapping_add(if at > 0 { output[at - 1] } else { 0 })
        })
    }
}
