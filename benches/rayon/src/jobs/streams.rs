//! BabelStream's four loops over arrays.

use rayon::prelude::*;

use super::CHUNK;
use crate::harness::{Outcome, Request};
use crate::inputs::smalls;

const SCALAR: f32 = 0.25;

pub(super) fn copy(request: Request) -> Outcome {
    let b = smalls(1, request.size());
    request.time(b.len(), |a: &mut [f32]| {
        a.par_chunks_mut(CHUNK).zip(b.par_chunks(CHUNK)).for_each(|(a, b)| a.copy_from_slice(b));
    })
}

pub(super) fn mul(request: Request) -> Outcome {
    let b = smalls(1, request.size());
    request.time(b.len(), |a: &mut [f32]| {
        a.par_chunks_mut(CHUNK).zip(b.par_chunks(CHUNK)).for_each(|(a, b)| {
            a.iter_mut().zip(b).for_each(|(a, b)| *a = SCALAR * b);
        });
    })
}

pub(super) fn add(request: Request) -> Outcome {
    combine(request, |b, c| b + c)
}

pub(super) fn triad(request: Request) -> Outcome {
    combine(request, |b, c| SCALAR.mul_add(c, b))
}

fn combine(request: Request, element: impl Fn(f32, f32) -> f32 + Sync) -> Outcome {
    let (b, c) = (smalls(1, request.size()), smalls(2, request.size()));
    request.time(b.len(), |a: &mut [f32]| {
        let chunks = (a.par_chunks_mut(CHUNK), b.par_chunks(CHUNK), c.par_chunks(CHUNK));
        chunks.into_par_iter().for_each(|(a, b, c)| {
            a.iter_mut().zip(b).zip(c).for_each(|((a, &b), &c)| *a = element(b, c));
        });
    })
}
