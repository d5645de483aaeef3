//! The transpose of a square matrix of side `size`, through 32 x 32 tiles of local memory.

use sycl::prelude::*;

use crate::Result;
use crate::check::expect_all;
use crate::inputs::unit;
use crate::job::{InOpenCl, Job, Outcome, Plan};
use crate::peers::opencl::{Grid, Program};
use crate::threads::tabulate;
use crate::timing::time;

const TILE: usize = 32;
/// The rows of a tile that a group moves at once.
const ROWS: usize = 8;

/// The tile's extra column spreads each of its columns over the memory's banks.
#[sycl::kernel(reqd_work_group_size(ROWS, TILE))]
fn transpose(
    it: NdItem<2>,
    from: View<f32, 2>,
    to: Shared<f32, 2>,
    #[local] tile: Tile<f32, TILE, { TILE + 1 }>,
) {
    let [y, x] = it.local_id().into();
    let (top, left) = (it.group_id()[0] * TILE, it.group_id()[1] * TILE);
    for j in (0..TILE).step_by(ROWS) {
        tile.set([y + j, x], from[[top + y + j, left + x]]);
    }
    it.barrier();
    for j in (0..TILE).step_by(ROWS) {
        to.set([left + y + j, top + x], tile.get([x, y + j]));
    }
}

pub(super) struct Transpose;

impl Job for Transpose {
    const WORK: &str = "8192 × 8192, in tiles of 32 × 32";
    const WORK_ON_CPU: &str = "4096 × 4096, in tiles of 32 × 32";
    const ON_GPU: Plan = Plan { size: 8192, launches: 40 };
    const ON_CPU: Plan = Plan { size: 4096, launches: 1 };
    const IN_TESTS: Plan = Plan { size: 64, launches: 1 };
    type Output = f32;

    fn run(queue: &Queue, Plan { size: n, launches }: Plan) -> sycl::Result<Outcome<f32>> {
        let from = Buffer::from_vec(tabulate(n * n, |at| unit(1, at)), [n, n])?;
        let to = Buffer::zeroed([n, n])?;
        let range = NdRange::new([n / TILE * ROWS, n], [ROWS, TILE]);
        let microseconds = time(queue, launches, |_| {
            queue.parallel_for(range, transpose(from.read(), to.read_write()))
        })?;
        Ok(Outcome { microseconds, output: to.to_vec()? })
    }

    fn check(n: usize, output: &[f32]) -> Result<()> {
        expect_all(output, n * n, |at| unit(1, at % n * n + at / n))
    }
}

impl InOpenCl for Transpose {
    fn in_opencl(cl: &Program, Plan { size: n, launches }: Plan) -> Result<Outcome<f32>> {
        let (from, to) = (cl.uploaded(tabulate(n * n, |at| unit(1, at)))?, cl.zeroed(n * n)?);
        let grid = Grid::in_groups([n, n / TILE * ROWS], [TILE, ROWS]);
        let kernel = cl.kernel(c"transpose", grid, &[&from, &to, &n])?;
        let microseconds = cl.time(launches, |_| kernel.enqueue())?;
        Ok(Outcome { microseconds, output: cl.read(&to)? })
    }
}
