//! Escape times over a square, a row at a time.

use rayon::prelude::*;

use crate::harness::{Outcome, Request};

const ITERATIONS: u32 = 1000;

fn escape_time(c_re: f32, c_im: f32) -> u32 {
    let (mut re, mut im, mut n) = (0.0f32, 0.0f32, 0);
    while n < ITERATIONS && re.mul_add(re, im * im) <= 4.0 {
        (re, im) = (re.mul_add(re, -(im * im)) + c_re, (2.0 * re).mul_add(im, c_im));
        n += 1;
    }
    n
}

pub(super) fn mandelbrot(request: Request) -> Outcome {
    let size = request.size();
    let step = 3.0 / size as f32;
    request.time(size * size, |counts: &mut [u32]| {
        // Rows differ widely in cost, so each can be stolen.
        counts.par_chunks_mut(size).with_max_len(1).enumerate().for_each(|(row, counts)| {
            let c_im = (row as f32).mul_add(step, -1.5);
            for (col, count) in counts.iter_mut().enumerate() {
                *count = escape_time((col as f32).mul_add(step, -2.0), c_im);
            }
        });
    })
}
