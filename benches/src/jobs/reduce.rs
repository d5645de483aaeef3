//! The sum of `size` floats, by the library's algorithm.

use sycl::prelude::*;

use crate::Result;
use crate::check::expect_all;
use crate::inputs::small;
use crate::job::{Job, Outcome, Plan, Target};
use crate::threads::{in_parts, tabulate};
use crate::timing::time;

/// Its mean is zero, so partial sums stay small enough to be exact in any order.
fn centred(at: usize) -> f32 {
    small(1, at) + 0.5
}

pub(super) struct Reduce;

impl Job for Reduce {
    const WORK: &str = "2²⁸ floats";
    const WORK_ON_CPU: &str = "2²³ floats";
    const TARGET: Target = Target::own("CUB", 1.05);
    const ON_GPU: Plan = Plan { size: 1 << 28, launches: 25 };
    const ON_CPU: Plan = Plan { size: 1 << 23, launches: 1 };
    const IN_TESTS: Plan = Plan { size: 10_007, launches: 1 };
    type Output = f32;

    fn run(queue: &Queue, Plan { size, launches }: Plan) -> sycl::Result<Outcome<f32>> {
        let (x, sum) = (Buffer::from(tabulate(size, centred)), Buffer::from([0.0]));
        let microseconds =
            time(queue, launches, |_| sycl::algorithms::reduce(queue, &x, &sum, 0.0, Plus))?;
        Ok(Outcome { microseconds, output: sum.to_vec()? })
    }

    fn check(size: usize, output: &[f32]) -> Result<()> {
        let parts = in_parts(size, |part| part.map(|at| f64::from(centred(at))).sum::<f64>());
        expect_all(output, 1, |_| parts.iter().sum::<f64>() as f32)
    }
}
