//! One kernel of pure arithmetic, over rows far shorter than a vector and over a single row.

use sycl::prelude::*;

use crate::Result;
use crate::check::expect_elements;
use crate::inputs::{sample, unit};
use crate::threads::tabulate;
use crate::timing::time;

pub(super) const ROWS: usize = 1 << 18;
pub(super) const ROW: usize = 3;
pub(super) const ITEMS: usize = ROWS * ROW;

/// The logistic map. It is chaotic, so only the very same operations give the same result.
fn orbit(start: f32) -> f32 {
    (0..200).fold(start, |x, _| 3.9 * x * (1.0 - x))
}

fn starts() -> Vec<f32> {
    tabulate(ITEMS, |at| unit(1, at))
}

pub(super) fn time_in_rows(queue: &Queue) -> Result<f64> {
    let (starts, ends) = (Buffer::from_vec(starts(), [ROWS, ROW])?, Buffer::zeroed([ROWS, ROW])?);
    let microseconds = time(queue, 1, |_| {
        let follow = kernel!([starts = starts.read(), end = ends.each_mut()] |i: Item<2>| {
            *end = orbit(starts[i])
        });
        queue.parallel_for([ROWS, ROW], follow)
    })?;
    check(&ends.to_vec()?).map(|()| microseconds)
}

pub(super) fn time_in_one_row(queue: &Queue) -> Result<f64> {
    let (starts, ends) = (Buffer::from(starts()), Buffer::zeroed(ITEMS)?);
    let microseconds = time(queue, 1, |_| {
        let follow = kernel!([starts = starts.read(), end = ends.each_mut()] |i: Item| {
            *end = orbit(starts[i])
        });
        queue.parallel_for(ITEMS, follow)
    })?;
    check(&ends.to_vec()?).map(|()| microseconds)
}

fn check(ends: &[f32]) -> Result<()> {
    expect_elements(ends, ITEMS, sample(ITEMS, 4096), |at| orbit(unit(1, at)))
}
