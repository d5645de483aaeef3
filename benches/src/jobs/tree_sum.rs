//! The sum of each 256 of `size` floats, by a tree in local memory with a barrier at each level.

use sycl::prelude::*;

use super::sub_group_sum::SubGroupSum;
use crate::Result;
use crate::inputs::smalls;
use crate::job::{InOpenCl, Job, Outcome, Plan};
use crate::peers::opencl::Program;
use crate::timing::time;

const GROUP: usize = 256;

#[sycl::kernel(reqd_work_group_size(GROUP))]
fn sum(it: NdItem, x: &[f32], total: Option<&mut f32>, #[local] tree: Tile<f32, GROUP>) {
    let me = it.local_id()[0];
    tree.set(me, x[it]);
    let mut half = GROUP / 2;
    while half > 0 {
        it.barrier();
        if me < half {
            tree.set(me, tree.get(me) + tree.get(me + half));
        }
        half /= 2;
    }
    if let Some(total) = total {
        *total = tree.get(0);
    }
}

pub(super) struct TreeSum;

impl Job for TreeSum {
    const WORK: &str = "2²⁷ floats, in groups of 256";
    const WORK_ON_CPU: &str = "2²⁴ floats, in groups of 256";
    const ON_GPU: Plan = Plan { size: 1 << 27, launches: 20 };
    const ON_CPU: Plan = Plan { size: 1 << 24, launches: 1 };
    const IN_TESTS: Plan = Plan { size: 4 * GROUP, launches: 1 };
    type Output = f32;

    fn run(queue: &Queue, Plan { size, launches }: Plan) -> sycl::Result<Outcome<f32>> {
        let x = Buffer::from(smalls(1, size));
        let totals = Buffer::zeroed(size / GROUP)?;
        let microseconds = time(queue, launches, |_| {
            queue.parallel_for(NdRange::new(size, GROUP), sum(x.read(), totals.per_group_mut()))
        })?;
        Ok(Outcome { microseconds, output: totals.to_vec()? })
    }

    fn check(size: usize, output: &[f32]) -> Result<()> {
        SubGroupSum::check(size, output)
    }
}

impl InOpenCl for TreeSum {
    fn in_opencl(cl: &Program, plan: Plan) -> Result<Outcome<f32>> {
        // Only the kernel differs.
        SubGroupSum::in_opencl(cl, plan)
    }
}
