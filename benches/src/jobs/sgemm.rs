//! The product of two square `f32` matrices of side `size`, by `sycl::algorithms::matmul`.

use sycl::algorithms::matmul;
use sycl::prelude::*;

use super::matmul::Matmul;
use crate::Result;
use crate::inputs::smalls;
use crate::job::{Job, Outcome, Plan, Target};
use crate::timing::time;

pub(super) struct Sgemm;

impl Job for Sgemm {
    const WORK: &str = "4096 × 4096 `f32`, without TF32";
    const WORK_ON_CPU: &str = "1024 × 1024 `f32`";
    const TARGET: Target = Target::own("cuBLAS", 1.25);
    const LIBRARIES: &[&str] = &["cublas"];
    const ON_GPU: Plan = Plan { size: 4096, launches: 4 };
    const ON_CPU: Plan = Plan { size: 1024, launches: 1 };
    const IN_TESTS: Plan = Plan { size: 32, launches: 1 };
    type Output = f32;

    fn run(queue: &Queue, Plan { size: n, launches }: Plan) -> sycl::Result<Outcome<f32>> {
        let a = Buffer::from_vec(smalls(1, n * n), [n, n])?;
        let b = Buffer::from_vec(smalls(2, n * n), [n, n])?;
        let c = Buffer::zeroed([n, n])?;
        let microseconds = time(queue, launches, |_| matmul(queue, &a, &b, &c))?;
        Ok(Outcome { microseconds, output: c.to_vec()? })
    }

    fn check(n: usize, output: &[f32]) -> Result<()> {
        Matmul::check(n, output)
    }
}
