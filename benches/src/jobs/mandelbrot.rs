//! Escape times over a square of side `size`: a loop that work-items leave at different times.

use sycl::prelude::*;

use crate::Result;
use crate::check::expect_length;
use crate::inputs::sample;
use crate::job::{InOpenCl, Job, Outcome, Plan, Target};
use crate::peers::opencl::{Grid, Program};
use crate::timing::time;

const ITERATIONS: u32 = 1000;

#[sycl::kernel(work_group_size_hint(16, 16), fma)]
fn escape_time(i: Item<2>, step: f32, count: &mut u32) {
    let [row, col] = i.id().into();
    let (c_re, c_im) = (col as f32 * step - 2.0, row as f32 * step - 1.5);
    let (mut re, mut im, mut n) = (0.0f32, 0.0f32, 0);
    while n < ITERATIONS && re * re + im * im <= 4.0 {
        (re, im) = (re * re - im * im + c_re, 2.0 * re * im + c_im);
        n += 1;
    }
    *count = n;
}

pub(super) struct Mandelbrot;

impl Job for Mandelbrot {
    const WORK: &str = "4096 × 4096";
    const WORK_ON_CPU: &str = "2048 × 2048";
    const AGAINST_RAYON: Option<Target> = Some(Target::RAYON_COMPUTE_BOUND);
    const ON_GPU: Plan = Plan { size: 4096, launches: 15 };
    const ON_CPU: Plan = Plan { size: 2048, launches: 1 };
    const IN_TESTS: Plan = Plan { size: 50, launches: 1 };
    type Output = u32;

    fn run(queue: &Queue, Plan { size, launches }: Plan) -> sycl::Result<Outcome<u32>> {
        let counts = Buffer::<u32, 2>::zeroed([size, size])?;
        let step = 3.0 / size as f32;
        let microseconds = time(queue, launches, |_| {
            queue.parallel_for(counts.range(), escape_time(step, counts.each_mut()))
        })?;
        Ok(Outcome { microseconds, output: counts.to_vec()? })
    }

    fn check(size: usize, output: &[u32]) -> Result<()> {
        const SAMPLES: usize = 20_000;
        expect_length(output, size * size)?;
        let expected = |at: usize| {
            let [x, y] = [at % size, at / size].map(|pixel| 3.0 * pixel as f64 / size as f64);
            let next = |&[a, b]: &[f64; 2]| Some([a * a - b * b + x - 2.0, 2.0 * a * b + y - 1.5]);
            let orbit = std::iter::successors(Some([0.0; 2]), next).take(ITERATIONS as usize);
            orbit.take_while(|[a, b]| a * a + b * b <= 4.0).count() as u32
        };
        // Orbits at the set's edge are chaotic, so rounding alone changes a few in a thousand.
        let wrong = sample(size * size, SAMPLES).filter(|&at| output[at] != expected(at)).count();
        if wrong > SAMPLES / 100 {
            return Err(format!("{wrong} of {SAMPLES} pixels differ from double precision").into());
        }
        Ok(())
    }
}

impl InOpenCl for Mandelbrot {
    fn in_opencl(cl: &Program, Plan { size, launches }: Plan) -> Result<Outcome<u32>> {
        let (counts, step) = (cl.zeroed(size * size)?, 3.0 / size as f32);
        let grid = Grid::in_groups([size, size], [16, 16]);
        let kernel = cl.kernel(c"escape_time", grid, &[&counts, &step, &size])?;
        let microseconds = cl.time(launches, |_| kernel.enqueue())?;
        Ok(Outcome { microseconds, output: cl.read(&counts)? })
    }
}
