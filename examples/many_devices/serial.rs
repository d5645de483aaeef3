//! The same scheme on one thread, without the runtime.

use crate::progress;

/// `now` has rows of `width` cells, its frame included.
pub(crate) fn solve(mut now: Vec<f32>, width: usize, rate: f32, steps: u64) -> Vec<f32> {
    let mut next = now.clone();
    let bar = progress::bar("serial check", steps);
    for _ in 0..steps {
        for row in 1..now.len() / width - 1 {
            let [above, here, below] = [row - 1, row, row + 1].map(|r| &now[r * width..][..width]);
            let new = &mut next[row * width..][..width];
            for x in 1..width - 1 {
                let around = above[x] + below[x] + here[x - 1] + here[x + 1];
                new[x] = here[x] + rate * (around - 4.0 * here[x]);
            }
        }
        std::mem::swap(&mut now, &mut next);
        bar.inc(1);
    }
    now
}
