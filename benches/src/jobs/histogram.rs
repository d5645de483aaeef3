//! A histogram of `size` keys: each group counts in local memory, then adds to the global bins.

use sycl::prelude::*;

use crate::Result;
use crate::check::expect_all;
use crate::inputs::hash;
use crate::job::{InOpenCl, Job, Outcome, Plan};
use crate::peers::opencl::{Grid, Program};
use crate::threads::{in_parts, tabulate};
use crate::timing::time;

/// Also the size of a group, whose work-items each look after one bin.
const BINS: usize = 256;
/// As many as an NVIDIA multiprocessor holds at once.
const GROUPS_PER_UNIT: usize = 8;

fn key(at: usize) -> u32 {
    hash(1, at) >> 24
}

#[sycl::kernel(reqd_work_group_size(BINS))]
fn count(it: NdItem, keys: &[u32], totals: Shared<u32>, #[local] bins: Tile<u32, BINS>) {
    let me = it.local_id()[0];
    bins.set(me, 0);
    it.barrier();
    for i in (it.global_id()[0]..keys.len()).step_by(it.global_range()[0]) {
        bins.atomic(keys[i] as usize).fetch_add(1, MemoryOrder::Relaxed);
    }
    it.barrier();
    totals.atomic(me).fetch_add(bins.get(me), MemoryOrder::Relaxed);
}

pub(super) struct Histogram;

impl Job for Histogram {
    const WORK: &str = "2²⁷ keys, 256 bins";
    const WORK_ON_CPU: &str = "2²⁴ keys, 256 bins";
    const ON_GPU: Plan = Plan { size: 1 << 27, launches: 40 };
    const ON_CPU: Plan = Plan { size: 1 << 24, launches: 2 };
    const IN_TESTS: Plan = Plan { size: 10_007, launches: 1 };
    type Output = u32;

    fn run(queue: &Queue, Plan { size, launches }: Plan) -> sycl::Result<Outcome<u32>> {
        let units = queue.device().get_info::<info::device::MaxComputeUnits>()?;
        let range = NdRange::new(units as usize * GROUPS_PER_UNIT * BINS, BINS);
        let keys = Buffer::from(tabulate(size, key));
        let totals = Buffer::<u32>::zeroed(BINS)?;
        let microseconds = time(queue, launches, |_| {
            queue.memset(&totals, 0)?;
            queue.parallel_for(range, count(keys.read(), totals.read_write()))
        })?;
        Ok(Outcome { microseconds, output: totals.to_vec()? })
    }

    fn check(size: usize, output: &[u32]) -> Result<()> {
        let parts = in_parts(size, |part| {
            let mut counts = [0; BINS];
            part.for_each(|at| counts[key(at) as usize] += 1);
            counts
        });
        expect_all(output, BINS, |bin| parts.iter().map(|counts| counts[bin]).sum())
    }
}

impl InOpenCl for Histogram {
    fn in_opencl(cl: &Program, Plan { size, launches }: Plan) -> Result<Outcome<u32>> {
        let grid = Grid::in_groups([cl.device().compute_units * GROUPS_PER_UNIT * BINS], [BINS]);
        let (keys, totals) = (cl.uploaded(tabulate(size, key))?, cl.zeroed(BINS)?);
        let kernel = cl.kernel(c"count", grid, &[&keys, &totals, &size])?;
        let microseconds = cl.time(launches, |_| {
            cl.clear(&totals)?;
            kernel.enqueue()
        })?;
        Ok(Outcome { microseconds, output: cl.read(&totals)? })
    }
}
