//! The same scheme on one thread, with neither the runtime nor MPI.

use crate::pond::{Pond, SPEED_SQUARED};
use crate::program::Result;

fn solve(pond: Pond, steps: usize) -> Vec<f32> {
    let Pond { rows, columns } = pond;
    let first = |cell| pond.first_height(cell / columns, cell % columns);
    let mut now = Vec::from_iter((0..rows * columns).map(first));
    let (mut before, bank) = (now.clone(), vec![0.0; columns]);
    for _ in 0..steps {
        let row_of = |row: usize| &now[row * columns..][..columns];
        for (row, heights) in before.chunks_mut(columns).enumerate() {
            let above = if row > 0 { row_of(row - 1) } else { &bank };
            let below = if row + 1 < rows { row_of(row + 1) } else { &bank };
            let here = row_of(row);
            for x in 0..columns {
                let left = if x > 0 { here[x - 1] } else { 0.0 };
                let right = if x + 1 < columns { here[x + 1] } else { 0.0 };
                let curvature = above[x] + below[x] + left + right - 4.0 * here[x];
                heights[x] = 2.0 * here[x] - heights[x] + SPEED_SQUARED * curvature;
            }
        }
        std::mem::swap(&mut now, &mut before);
    }
    now
}

/// Fails unless the ranks' field, and what they reduced it to, have exactly this solver's bits.
pub(crate) fn check(pond: Pond, steps: usize, field: &[f32], checksum: u64, peak: f32) -> Result {
    let expected = solve(pond, steps);
    if let Some(cell) =
        (0..expected.len()).find(|&it| field[it].to_bits() != expected[it].to_bits())
    {
        let (place, found) = ([cell / pond.columns, cell % pond.columns], field[cell]);
        let expected = expected[cell];
        return Err(format!("{place:?} is {found}, but the serial solver has {expected}").into());
    }
    let parts = expected.iter().enumerate().map(|(cell, &height)| Pond::fingerprint(cell, height));
    let serial_checksum = parts.fold(0, |sum, part| sum ^ part);
    let serial_peak = expected.iter().fold(0.0, |peak, height| height.abs().max(peak));
    if (checksum, peak) != (serial_checksum, serial_peak) {
        let expected = format!("{serial_checksum:016x} and {serial_peak}");
        return Err(
            format!("the serial solver's checksum and highest ripple are {expected}").into()
        );
    }
    Ok(())
}
