//! A banded sparse matrix of compressed rows, times a vector.

use rayon::prelude::*;

use crate::harness::{Outcome, Request};
use crate::inputs::{hash, smalls};
use crate::threads::tabulate;

pub(super) fn spmv(request: Request) -> Outcome {
    let n = request.size();
    let row_start = |row| if row == 0 { 0 } else { 8 * row as u32 + (hash(3, row) >> 29) };
    let column = |entry| ((entry / 8 + (hash(4, entry) >> 22) as usize) % n) as u32;
    let entries = row_start(n) as usize;
    let (starts, columns) = (tabulate(n + 1, row_start), tabulate(entries, column));
    let (values, x) = (smalls(1, entries), smalls(2, n));
    let (columns, values, x) = (&columns[..], &values[..], &x[..]);
    request.time(n, |y: &mut [f32]| {
        y.par_iter_mut().zip(starts.par_windows(2)).for_each(move |(y, ends)| {
            let row = ends[0] as usize..ends[1] as usize;
            let entries = values[row.clone()].iter().zip(&columns[row]);
            *y = entries.fold(0.0, |sum, (value, &at)| value.mul_add(x[at as usize], sum));
        });
    })
}
