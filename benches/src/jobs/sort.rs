//! A sort of `size` random integers, by the library's algorithm. Both sides sort in place, so each
//! launch starts with a copy of the unsorted keys, which is timed too.

use sycl::prelude::*;

use crate::Result;
use crate::check::expect_length;
use crate::inputs::hash;
use crate::job::{Job, Outcome, Plan, Target};
use crate::threads::{in_parts, tabulate};
use crate::timing::time;

/// The same for any order of the same keys, and almost surely not for other keys.
fn fingerprint(size: usize, key: impl Fn(usize) -> u32 + Sync) -> u64 {
    let mixed = |at| (u64::from(key(at)) ^ 0x9e37_79b9_7f4a_7c15).wrapping_pow(3).rotate_left(29);
    let parts = in_parts(size, |part| part.map(mixed).fold(0, u64::wrapping_add));
    parts.into_iter().fold(0, u64::wrapping_add)
}

pub(super) struct Sort;

impl Job for Sort {
    const WORK: &str = "2²⁸ integers, copied first";
    const WORK_ON_CPU: &str = "2²⁴ integers, copied first";
    const TARGET: Target = Target::own("CUB", 1.30);
    const AGAINST_RAYON: Option<Target> = Some(Target::own("`par_sort_unstable`", 0.70));
    const ON_GPU: Plan = Plan { size: 1 << 28, launches: 4 };
    const ON_CPU: Plan = Plan { size: 1 << 24, launches: 1 };
    const IN_TESTS: Plan = Plan { size: 10_007, launches: 1 };
    type Output = u32;

    fn run(queue: &Queue, Plan { size, launches }: Plan) -> sycl::Result<Outcome<u32>> {
        let (unsorted, keys) =
            (Buffer::from(tabulate(size, |at| hash(1, at))), Buffer::zeroed(size)?);
        let microseconds = time(queue, launches, |_| {
            queue.copy(&unsorted, &keys)?;
            sycl::algorithms::sort(queue, &keys)
        })?;
        Ok(Outcome { microseconds, output: keys.to_vec()? })
    }

    fn check(size: usize, output: &[u32]) -> Result<()> {
        expect_length(output, size)?;
        let falls =
            in_parts(size, |mut part| part.find(|&at| at > 0 && output[at - 1] > output[at]));
        if let Some(at) = falls.into_iter().flatten().next() {
            return Err(format!("element {at} is less than the one before it").into());
        }
        if fingerprint(size, |at| output[at]) != fingerprint(size, |at| hash(1, at)) {
            return Err("it is in order, but does not have the input's keys".into());
        }
        Ok(())
    }
}
