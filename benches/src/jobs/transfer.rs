//! A `Vec` of `size` words goes to the device, where a kernel changes each, and comes back.

use sycl::prelude::*;

use crate::Result;
use crate::check::expect_all;
use crate::inputs::hash;
use crate::job::{Job, Outcome, Plan, Target};
use crate::threads::tabulate;
use crate::timing::time;

pub(super) struct Transfer;

impl Job for Transfer {
    const WORK: &str = "1 GiB from a `Vec` and back";
    const WORK_ON_CPU: &str = "64 MiB from a `Vec` and back";
    const TARGET: Target = Target::own("pageable `cudaMemcpy`", 1.00);
    const ON_GPU: Plan = Plan { size: 1 << 28, launches: 1 };
    const ON_CPU: Plan = Plan { size: 1 << 24, launches: 1 };
    const IN_TESTS: Plan = Plan { size: 100, launches: 2 };
    type Output = u32;

    fn run(queue: &Queue, Plan { size, launches }: Plan) -> sycl::Result<Outcome<u32>> {
        let (mut words, mut trips) = (tabulate(size, |at| hash(1, at)), 0);
        let microseconds = time(queue, launches, |_| {
            let buffer = Buffer::from(std::mem::take(&mut words));
            let count = kernel!([word = buffer.each_mut()] |_: Item| *word = word.wrapping_add(1));
            queue.parallel_for(size, count)?;
            (words, trips) = (buffer.into_vec()?, trips + 1);
            Ok(())
        })?;
        // Only if every trip arrived does this leave the input plus one.
        words.iter_mut().for_each(|word| *word = word.wrapping_sub(trips - 1));
        Ok(Outcome { microseconds, output: words })
    }

    fn check(size: usize, output: &[u32]) -> Result<()> {
        expect_all(output, size, |at| hash(1, at).wrapping_add(1))
    }
}
