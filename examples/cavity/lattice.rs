//! The D2Q9 lattice, with He and Luo's incompressible equilibrium and Ginzburg's two relaxation times.
//!
//! Each cell holds a population of particles for each of nine directions. Only its difference from the
//! fluid at rest is stored, which leaves all the digits of an `f32` to the flow.

use std::array;

use sycl::prelude::*;

use crate::flow::Flow;
use crate::program::Result;
use crate::progress;

/// As `[x, y]`. Opposite directions are as far from either end.
const DIRECTIONS: [[isize; 2]; 9] =
    [[-1, -1], [0, -1], [1, -1], [-1, 0], [0, 0], [1, 0], [-1, 1], [0, 1], [1, 1]];
const WEIGHTS: [f32; 9] =
    [1. / 36., 1. / 9., 1. / 36., 1. / 9., 4. / 9., 1. / 9., 1. / 36., 1. / 9., 1. / 36.];
/// The lid is slow beside sound, which crosses a cell in √3 steps.
const STEPS_PER_CELL: usize = 10;
const LID_SPEED: f32 = 1.0 / STEPS_PER_CELL as f32;
/// How many times the lid may cross the cavity before the flow must be steady.
const MOST_CROSSINGS: usize = 500;

/// How fast the parts of the populations that are even and odd in direction relax.
#[derive(Clone, Copy, DeviceCopy)]
struct Rates {
    even: f32,
    odd: f32,
}

impl Rates {
    fn new(viscosity: f32) -> Self {
        // With this product, a wall lies half-way between two cells whatever the viscosity.
        let (even, product) = (3.0 * viscosity, 3.0 / 16.0);
        Self { even: 1.0 / (even + 0.5), odd: 1.0 / (product / even + 0.5) }
    }
}

/// The density's excess, and the velocity.
fn moments(f: [f32; 9]) -> (f32, [f32; 2]) {
    let (below, above) = (f[0] + f[1] + f[2], f[6] + f[7] + f[8]);
    let (left, right) = (f[0] + f[3] + f[6], f[2] + f[5] + f[8]);
    (below + above + (f[3] + f[4] + f[5]), [right - left, above - below])
}

/// Along one axis, the cell that a population comes from, and whether a wall is there instead.
fn upstream(at: usize, direction: isize, last: usize) -> (usize, bool) {
    match direction {
        1 => (at.max(1) - 1, at == 0),
        -1 => ((at + 1).min(last), at >= last),
        _ => (at, false),
    }
}

/// Each cell takes the populations that move into it, or that a wall bounces back, and they collide.
/// `to` is the cell's own nine.
#[sycl::kernel(fma)]
fn step(item: Item<3>, from: View<f32, 3>, mut to: ViewMut<f32, 3>, rates: Rates) {
    let [_, y, x] = item.id().into();
    let last = item.range()[1] - 1;
    let mut f: [f32; 9] = array::from_fn(|k| {
        let [dx, dy] = DIRECTIONS[k];
        let ((row, hits_y), (column, hits_x)) = (upstream(y, dy, last), upstream(x, dx, last));
        // With no index under a branch, both are proved to be in bounds before the launch.
        let (streamed, bounced) = (&from[[k, row, column]], &from[[8 - k, y, x]]);
        *(if hits_x | hits_y { bounced } else { streamed })
    });
    if y == last {
        f[0] -= 6.0 * WEIGHTS[0] * LID_SPEED;
        f[2] += 6.0 * WEIGHTS[2] * LID_SPEED;
    }

    let (density, [u, v]) = moments(f);
    let isotropic = density - 1.5 * (u * u + v * v);
    for k in 0..4 {
        let along = [-u - v, -v, u - v, -u][k];
        let even = 0.5 * (f[k] + f[8 - k]) - WEIGHTS[k] * (isotropic + 4.5 * along * along);
        let odd = 0.5 * (f[k] - f[8 - k]) - WEIGHTS[k] * 3.0 * along;
        to[[k, 0, 0]] = f[k] - rates.even * even - rates.odd * odd;
        to[[8 - k, 0, 0]] = f[8 - k] - rates.even * even + rates.odd * odd;
    }
    to[[4, 0, 0]] = f[4] - rates.even * (f[4] - WEIGHTS[4] * isotropic);
}

/// Updates each velocity, in lid speeds, and finds the largest change.
#[sycl::kernel]
fn observe(
    item: Item<2>,
    lattice: View<f32, 3>,
    velocity: &mut [f32; 2],
    change: &mut Reducer<f32, Maximum>,
) {
    let [y, x] = item.id().into();
    let now = moments(array::from_fn(|k| lattice[[k, y, x]])).1.map(|it| it / LID_SPEED);
    let distance = (now[0] - velocity[0]).abs() + (now[1] - velocity[1]).abs();
    change.combine(if distance.is_nan() { f32::INFINITY } else { distance });
    *velocity = now;
}

/// Runs from rest until the flow is steady. Returns it, and the number of steps.
pub(crate) fn settle(queue: &Queue, side: usize, reynolds: f32) -> Result<(Flow, usize)> {
    let cells = [side, side];
    let rates = Rates::new(LID_SPEED * side as f32 / reynolds);
    // A plane for each direction, so that neighbouring work-items reach neighbouring elements.
    let (even, odd) = (Buffer::zeroed([9, side, side])?, Buffer::zeroed([9, side, side])?);
    let (velocities, change) = (Buffer::zeroed(cells)?, Buffer::from([0.0]));

    let move_lid_one_cell = queue.record(|recorder| {
        for (from, to) in [(&even, &odd), (&odd, &even)].repeat(STEPS_PER_CELL / 2) {
            recorder
                .parallel_for([1, side, side], step(from.read(), to.tiles_mut([9, 1, 1]), rates))?;
        }
        Ok(())
    })?;

    // What is left of the start decays the more slowly, the higher the Reynolds number.
    let steady = 0.02 / reynolds;
    let bar = progress::bar("Settling", 100);
    for crossings in 1..=MOST_CROSSINGS {
        for _ in 0..side {
            queue.replay(&move_lid_one_cell)?;
        }
        let largest = reduction(&change, Maximum).initialize_to(0.0);
        queue.parallel_for(cells, observe(even.read(), velocities.each_mut(), largest))?;
        let change: f32 = change.host_read()?[0];
        if change <= steady {
            let flow = Flow { side, velocities: velocities.into_vec()? };
            return Ok((flow, crossings * side * STEPS_PER_CELL));
        }
        if change.is_infinite() {
            break;
        }
        bar.set_position((100.0 * change.log(steady)) as u64);
    }
    Err(format!("{side} cells are too few for a stable flow at {reynolds}; raise --size"))?
}
