//! The product of two square matrices, through 16 x 16 tiles on the stack.

use std::array;

use rayon::prelude::*;

use crate::harness::{Outcome, Request};
use crate::inputs::smalls;

const TILE: usize = 16;

type Tile = [[f32; TILE]; TILE];

fn tile_at(matrix: &[f32], n: usize, top: usize, left: usize) -> Tile {
    array::from_fn(|y| *matrix[(top + y) * n + left..].first_chunk().unwrap())
}

fn add_product(sums: &mut Tile, a: &Tile, b: &Tile) {
    for (sums, a) in sums.iter_mut().zip(a) {
        let mut row = *sums;
        for (a, b) in a.iter().zip(b) {
            row = array::from_fn(|x| a.mul_add(b[x], row[x]));
        }
        *sums = row;
    }
}

pub(super) fn matmul(request: Request) -> Outcome {
    let n = request.size();
    let (a, b) = (smalls(1, n * n), smalls(2, n * n));
    request.time(n * n, |c: &mut [f32]| {
        c.par_chunks_mut(TILE * n).enumerate().for_each(|(band, c)| {
            for left in (0..n).step_by(TILE) {
                let mut sums = Tile::default();
                for k in (0..n).step_by(TILE) {
                    let tile_a = tile_at(&a, n, band * TILE, k);
                    add_product(&mut sums, &tile_a, &tile_at(&b, n, k, left));
                }
                for (row, sums) in c.chunks_exact_mut(n).zip(&sums) {
                    row[left..left + TILE].copy_from_slice(sums);
                }
            }
        });
    })
}
