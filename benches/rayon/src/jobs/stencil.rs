//! One step of heat diffusion inside a square, a row at a time.

use rayon::prelude::*;

use crate::harness::{Outcome, Request};
use crate::inputs::smalls;

const RATE: f32 = 0.125;

fn diffuse(new: &mut [f32], above: &[f32], row: &[f32], below: &[f32]) {
    let vertical = above[1..].iter().zip(&below[1..]);
    for ((new, (up, down)), [left, old, right]) in
        new[1..].iter_mut().zip(vertical).zip(row.array_windows())
    {
        *new = RATE.mul_add(old.mul_add(-4.0, up + down + left + right), *old);
    }
}

pub(super) fn stencil(request: Request) -> Outcome {
    let n = request.size();
    let old = smalls(1, n * n);
    let row = |y: usize| &old[y * n..][..n];
    request.time(n * n, |new: &mut [f32]| {
        let inner = new[n..n * (n - 1)].par_chunks_mut(n).enumerate();
        inner.for_each(|(y, new)| diffuse(new, row(y), row(y + 1), row(y + 2)));
    })
}
