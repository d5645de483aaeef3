//! The pull of `size` bodies on one another: arithmetic, with an exact square root and division.

use sycl::prelude::*;

use crate::Result;
use crate::check::expect_length;
use crate::inputs::{sample, unit};
use crate::job::{InOpenCl, Job, Outcome, Plan, Target};
use crate::peers::opencl::{Grid, Program};
use crate::timing::time;

/// Added to each squared distance, so that a body's pull on itself is zero and not NaN.
const SOFTENING: f32 = 0.01;

/// Aligned as `float4` is, so that one instruction loads it.
#[derive(Clone, Copy, DeviceCopy)]
#[repr(C, align(16))]
struct Body {
    x: f32,
    y: f32,
    z: f32,
    mass: f32,
}

fn body(at: usize) -> Body {
    Body { x: unit(1, at), y: unit(2, at), z: unit(3, at), mass: unit(4, at) }
}

#[sycl::kernel(work_group_size_hint(256), fma)]
fn accelerate(i: Item, bodies: &[Body], acceleration: &mut [f32; 3]) {
    let me = bodies[i];
    let [mut ax, mut ay, mut az] = [0.0; 3];
    for &other in bodies {
        let [x, y, z] = [other.x - me.x, other.y - me.y, other.z - me.z];
        let inverse = 1.0 / (x * x + y * y + z * z + SOFTENING).sqrt();
        let pull = other.mass * inverse * inverse * inverse;
        ax += pull * x;
        ay += pull * y;
        az += pull * z;
    }
    *acceleration = [ax, ay, az];
}

pub(super) struct Nbody;

impl Job for Nbody {
    const WORK: &str = "131,072 bodies";
    const WORK_ON_CPU: &str = "8,192 bodies";
    const AGAINST_RAYON: Option<Target> = Some(Target::RAYON_COMPUTE_BOUND);
    const ON_GPU: Plan = Plan { size: 131_072, launches: 1 };
    const ON_CPU: Plan = Plan { size: 8192, launches: 1 };
    const IN_TESTS: Plan = Plan { size: 67, launches: 1 };
    type Output = [f32; 3];

    fn run(queue: &Queue, Plan { size, launches }: Plan) -> sycl::Result<Outcome<[f32; 3]>> {
        let bodies: Buffer<Body> = (0..size).map(body).collect();
        let accelerations = Buffer::<[f32; 3]>::zeroed(size)?;
        let microseconds = time(queue, launches, |_| {
            queue.parallel_for(size, accelerate(bodies.read(), accelerations.each_mut()))
        })?;
        Ok(Outcome { microseconds, output: accelerations.to_vec()? })
    }

    fn check(size: usize, output: &[[f32; 3]]) -> Result<()> {
        expect_length(output, size)?;
        let widen = |Body { x, y, z, mass }| ([x, y, z].map(f64::from), f64::from(mass));
        let bodies: Vec<_> = (0..size).map(body).map(widen).collect();
        for at in sample(size, 128) {
            for axis in 0..3 {
                let (mut expected, mut magnitude) = (0.0, 0.0);
                for (position, mass) in &bodies {
                    let apart = [0, 1, 2].map(|d| position[d] - bodies[at].0[d]);
                    let square = apart.iter().map(|d| d * d).sum::<f64>() + f64::from(SOFTENING);
                    let term = mass * apart[axis] / (square * square.sqrt());
                    expected += term;
                    magnitude += term.abs();
                }
                // The terms cancel, so rounding is measured against their magnitudes.
                let found = output[at][axis];
                if found.is_nan() || (f64::from(found) - expected).abs() > 1e-4 * magnitude {
                    return Err(format!("body {at}, axis {axis}: {found}, not {expected}").into());
                }
            }
        }
        Ok(())
    }
}

impl InOpenCl for Nbody {
    fn in_opencl(cl: &Program, Plan { size, launches }: Plan) -> Result<Outcome<[f32; 3]>> {
        let bodies = (0..size).map(body).map(|Body { x, y, z, mass }| [x, y, z, mass]);
        let (bodies, accelerations) = (cl.uploaded(bodies.collect())?, cl.zeroed(size)?);
        let grid = Grid::in_groups([size], [256]);
        let kernel = cl.kernel(c"accelerate", grid, &[&bodies, &accelerations, &size])?;
        let microseconds = cl.time(launches, |_| kernel.enqueue())?;
        Ok(Outcome { microseconds, output: cl.read(&accelerations)? })
    }
}
