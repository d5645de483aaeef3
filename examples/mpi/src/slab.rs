//! One rank's rows, on its device. Nothing here knows of MPI.

use std::{mem, ops};

use sycl::prelude::*;

use crate::pond::{Pond, SPEED_SQUARED};

/// Leapfrog: `height` goes from the step before `now` to the step after. `now` has one more cell on
/// each side than the launch.
#[sycl::kernel]
fn leap(item: Item<2>, now: View<f32, 2>, height: &mut f32) {
    let [row, column] = item.id().into();
    let (above, below) = (now[[row, column + 1]], now[[row + 2, column + 1]]);
    let (left, right) = (now[[row + 1, column]], now[[row + 1, column + 2]]);
    let centre = now[[row + 1, column + 1]];
    let curvature = above + below + left + right - 4.0 * centre;
    *height = 2.0 * centre - *height + SPEED_SQUARED * curvature;
}

/// Both fields have a frame one cell wide. Its first and last rows are the halos, or the pond's banks.
pub(crate) struct Slab {
    queue: Queue,
    first_cell: usize,
    now: Buffer<f32, 2>,
    before: Buffer<f32, 2>,
}

impl Slab {
    pub(crate) fn new(queue: Queue, pond: Pond, rows: ops::Range<usize>) -> sycl::Result<Self> {
        let now = Buffer::zeroed([rows.len() + 2, pond.columns + 2])?;
        let mut heights = now.host_write()?;
        for (at, row) in rows.clone().enumerate() {
            for column in 0..pond.columns {
                heights[[at + 1, column + 1]] = pond.first_height(row, column);
            }
        }
        drop(heights);
        let before = Buffer::zeroed(now.range())?;
        queue.copy(&now, &before)?;
        Ok(Self { queue, first_cell: rows.start * pond.columns, now, before })
    }

    /// `exchange` fills the halos of the field that it is given, while the device does the interior.
    pub(crate) fn step(
        &mut self,
        exchange: impl FnOnce(&Window<f32, 2>) -> sycl::Result<()>,
    ) -> sycl::Result<()> {
        let rows = self.now.range()[0] - 2;
        let last = (rows - 1).max(1);
        self.advance(1..last)?;
        exchange(&self.now)?;
        self.advance(0..1)?;
        self.advance(last..rows)?;
        mem::swap(&mut self.now, &mut self.before);
        Ok(())
    }

    fn advance(&self, rows: ops::Range<usize>) -> sycl::Result<Event> {
        let width = self.now.range()[1];
        let from = self.now.slice((rows.start..rows.end + 2, ..))?;
        let to = self.before.slice([rows.start + 1..rows.end + 1, 1..width - 1])?;
        self.queue.parallel_for(to.range(), leap(from.read(), to.each_mut()))
    }

    /// The field without its frame.
    pub(crate) fn heights(&self) -> sycl::Result<Window<f32, 2>> {
        let [height, width] = self.now.range().into();
        self.now.slice([1..height - 1, 1..width - 1])
    }

    /// Both are exact, so neither depends on how the pond is divided.
    pub(crate) fn checksum_and_peak(&self) -> sycl::Result<(u64, f32)> {
        let (heights, first_cell) = (self.heights()?, self.first_cell);
        let (checksum, peak) = (Buffer::from([0u64]), Buffer::from([0f32]));
        self.queue.parallel_for(
            heights.range(),
            kernel!([
                first_cell,
                heights = heights.read(),
                checksum = reduction(&checksum, BitXor),
                peak = reduction(&peak, Maximum),
            ] |item: Item<2>| {
                let height = heights[item.id()];
                checksum.combine(Pond::fingerprint(first_cell + item.linear_id(), height));
                peak.combine(height.abs());
            }),
        )?;
        Ok((checksum.host_read()?[0], peak.host_read()?[0]))
    }
}
