//! STREAM's triad over `size` floats: memory bandwidth, from a one-line kernel.

use sycl::prelude::*;

use crate::Result;
use crate::inputs::{small, smalls};
use crate::job::{Job, Outcome, Plan, expect_elements};
use crate::timing::time;

pub(super) struct Triad;

impl Job for Triad {
    const NAME: &str = "triad";
    const CUDA_SOURCE: &str = include_str!("triad.cu");
    const ON_GPU: Plan = Plan { size: 1 << 28, launches: 20 };
    const ON_CPU: Plan = Plan { size: 1 << 25, launches: 2 };
    type Output = f32;

    fn run(queue: &Queue, Plan { size, launches }: Plan) -> sycl::Result<Outcome<f32>> {
        let a = Buffer::<f32>::zeroed(size)?;
        let (b, c) = (Buffer::from(smalls(1, size)), Buffer::from(smalls(2, size)));
        let s = 0.25f32;
        let microseconds = time(queue, launches, |_| {
            queue.parallel_for(
                size,
                kernel!(#[fma] [s, a = a.each_mut(), b = b.read(), c = c.read()] |i: Item| {
                    *a = b[i] + s * c[i]
                }),
            )
        })?;
        Ok(Outcome { microseconds, output: a.to_vec()? })
    }

    fn check(size: usize, output: &[f32]) -> Result<()> {
        expect_elements(output, size, 0..size, |at| small(1, at) + small(2, at) / 4.0)
    }
}
