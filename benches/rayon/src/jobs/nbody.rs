//! The pull of bodies on one another, each summed in the order of the bodies.

use rayon::prelude::*;

use crate::harness::{Outcome, Request};
use crate::inputs::unit;
use crate::threads::tabulate;

const SOFTENING: f32 = 0.01;

/// Its three coordinates, and its mass.
type Body = [f32; 4];

fn acceleration(me: Body, bodies: &[Body]) -> [f32; 3] {
    bodies.iter().fold([0.0; 3], |[ax, ay, az], other| {
        let [x, y, z] = [other[0] - me[0], other[1] - me[1], other[2] - me[2]];
        let inverse = 1.0 / (z.mul_add(z, x.mul_add(x, y * y)) + SOFTENING).sqrt();
        let pull = other[3] * inverse * inverse * inverse;
        [pull.mul_add(x, ax), pull.mul_add(y, ay), pull.mul_add(z, az)]
    })
}

pub(super) fn nbody(request: Request) -> Outcome {
    let bodies = tabulate(request.size(), |at| [1, 2, 3, 4].map(|seed| unit(seed, at)));
    request.time(bodies.len(), |accelerations: &mut [[f32; 3]]| {
        let pairs = accelerations.par_iter_mut().zip(&bodies);
        pairs.for_each(|(result, &me)| *result = acceleration(me, &bodies));
    })
}
