//! The sum of each 256 of `size` floats: a reduction in every sub-group, then one of their results.

use sycl::prelude::*;

use crate::Result;
use crate::check::expect_all;
use crate::inputs::{small, smalls};
use crate::job::{InOpenCl, Job, Outcome, Plan};
use crate::peers::opencl::{Grid, Program};
use crate::timing::time;

const GROUP: usize = 256;
const LANES: usize = 32;
const SUB_GROUPS: usize = GROUP / LANES;

#[sycl::kernel(reqd_work_group_size(GROUP), reqd_sub_group_size(LANES))]
fn sum(it: NdItem, x: &[f32], total: Option<&mut f32>, #[local] partials: Tile<f32, SUB_GROUPS>) {
    let sub_group = it.sub_group();
    let partial = reduce_over_group(sub_group, x[it], Plus);
    if sub_group.leader() {
        partials.set(sub_group.group_linear_id(), partial);
    }
    it.barrier();
    if sub_group.group_linear_id() == 0 {
        let lane = sub_group.local_linear_id();
        let partial = if lane < SUB_GROUPS { partials.get(lane) } else { 0.0 };
        let sum = reduce_over_group(sub_group, partial, Plus);
        if let Some(total) = total {
            *total = sum;
        }
    }
}

pub(super) struct SubGroupSum;

impl Job for SubGroupSum {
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
        expect_all(output, size / GROUP, |at| (0..GROUP).map(|k| small(1, at * GROUP + k)).sum())
    }
}

impl InOpenCl for SubGroupSum {
    fn in_opencl(cl: &Program, Plan { size, launches }: Plan) -> Result<Outcome<f32>> {
        let (x, totals) = (cl.uploaded(smalls(1, size))?, cl.zeroed(size / GROUP)?);
        let kernel = cl.kernel(c"sum", Grid::in_groups([size], [GROUP]), &[&x, &totals])?;
        let microseconds = cl.time(launches, |_| kernel.enqueue())?;
        Ok(Outcome { microseconds, output: cl.read(&totals)? })
    }
}
