//! A dot product.

use rayon::prelude::*;

use super::CHUNK;
use crate::harness::{Outcome, Request};
use crate::inputs::{small, smalls};
use crate::threads::tabulate;

/// LLVM may not reorder one sum of floats, but it can keep several in vectors.
const SUMS: usize = 64;

fn serial_dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<SUMS>(), b.as_chunks::<SUMS>());
    let mut sums = [0.0; SUMS];
    for (a, b) in a.iter().zip(b) {
        for ((sum, a), &b) in sums.iter_mut().zip(a).zip(b) {
            *sum = a.mul_add(b, *sum);
        }
    }
    a_rest.iter().zip(b_rest).fold(sums.iter().sum(), |sum, (a, &b)| a.mul_add(b, sum))
}

pub(super) fn dot(request: Request) -> Outcome {
    let (a, b) = (smalls(1, request.size()), tabulate(request.size(), |at| small(2, at) + 0.5));
    request.time(1, |sum: &mut [f32]| {
        sum[0] = a.par_chunks(CHUNK).zip(b.par_chunks(CHUNK)).map(|(a, b)| serial_dot(a, b)).sum();
    })
}
