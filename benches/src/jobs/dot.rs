//! A dot product of `size` floats: a grid-stride loop, then a tree in local memory.

use sycl::prelude::*;

use crate::Result;
use crate::inputs::{small, smalls};
use crate::job::{Job, Outcome, Plan};
use crate::timing::time;

const GROUP: usize = 256;
/// As many as an NVIDIA multiprocessor holds at once.
const GROUPS_PER_UNIT: usize = 8;

#[sycl::kernel(reqd_work_group_size(GROUP), fma)]
fn dot(it: NdItem, a: &[f32], b: &[f32], sum: Option<&mut f32>, #[local] tree: Tile<f32, GROUP>) {
    let mut mine = 0.0;
    for i in (it.global_id()[0]..a.len()).step_by(it.global_range()[0]) {
        mine += a[i] * b[i];
    }
    let me = it.local_id()[0];
    tree.set(me, mine);
    let mut half = GROUP / 2;
    while half > 0 {
        it.barrier();
        if me < half {
            tree.set(me, tree.get(me) + tree.get(me + half));
        }
        half /= 2;
    }
    if let Some(sum) = sum {
        *sum = tree.get(0);
    }
}

pub(super) struct Dot;

impl Job for Dot {
    const NAME: &str = "dot";
    const CUDA_SOURCE: &str = include_str!("dot.cu");
    const ON_GPU: Plan = Plan { size: 1 << 28, launches: 20 };
    const ON_CPU: Plan = Plan { size: 1 << 23, launches: 1 };
    /// One group's sum.
    type Output = f32;

    fn run(queue: &Queue, Plan { size, launches }: Plan) -> sycl::Result<Outcome<f32>> {
        let units = queue.device().get_info::<info::device::MaxComputeUnits>()?;
        let groups = units as usize * GROUPS_PER_UNIT;
        let (a, b) = (Buffer::from(smalls(1, size)), Buffer::from(smalls(2, size)));
        let sums = Buffer::zeroed(groups)?;
        let range = NdRange::new(groups * GROUP, GROUP);
        let microseconds = time(queue, launches, |_| {
            queue.parallel_for(range, dot(a.read(), b.read(), sums.per_group_mut()))
        })?;
        Ok(Outcome { microseconds, output: sums.to_vec()? })
    }

    fn check(size: usize, output: &[f32]) -> Result<()> {
        let found: f64 = output.iter().copied().map(f64::from).sum();
        let expected: i64 = (0..size).map(|at| small(1, at) as i64 * small(2, at) as i64).sum();
        if found != expected as f64 {
            return Err(format!("the sum is {found}, not {expected}").into());
        }
        Ok(())
    }
}
