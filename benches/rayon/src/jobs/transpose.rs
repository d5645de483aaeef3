//! The transpose of a square matrix, through 32 x 32 tiles on the stack.

use rayon::prelude::*;

use crate::harness::{Outcome, Request};
use crate::inputs::unit;
use crate::threads::tabulate;

const TILE: usize = 32;

pub(super) fn transpose(request: Request) -> Outcome {
    let n = request.size();
    let from = tabulate(n * n, |at| unit(1, at));
    request.time(n * n, |to: &mut [f32]| {
        to.par_chunks_mut(TILE * n).enumerate().for_each(|(band, to)| {
            let mut tile = [[0.0; TILE]; TILE];
            for top in (0..n).step_by(TILE) {
                for (y, row) in tile.iter_mut().enumerate() {
                    row.copy_from_slice(&from[(top + y) * n + band * TILE..][..TILE]);
                }
                for x in 0..TILE {
                    let to = &mut to[x * n + top..][..TILE];
                    to.iter_mut().zip(&tile).for_each(|(to, row)| *to = row[x]);
                }
            }
        });
    })
}
