//! A kernel's entry in an image for the CPU device.
//!
//! It is one lane's code. The device compiler gives the chunk's shape as constants, and widens it.

use std::mem::MaybeUninit;
use std::ptr;

use super::abi::{Progress, Share};
use super::entry::{Block, Body};
use super::intrinsics::sycl_intrinsic_item_slot;
use super::plain_form::{MOST_COPIED_BYTES, arguments};
use super::word::Form;
use super::work_item::{Header, WorkItem};
use crate::value::axes::{Axes, linearize, per_axis};

pub(crate) type EnterOnHost = unsafe fn(
    *const u8,
    *const Share,
    *mut Progress,
    *mut u8,
    usize,
    usize,
    usize,
    usize,
    usize,
    usize,
);

/// One work-item's place in a chunk.
#[derive(Clone, Copy)]
pub(crate) struct Lane {
    pub(crate) column: usize,
    pub(crate) row: usize,
    pub(crate) columns: usize,
    pub(crate) rows: usize,
    /// Whether the chunk takes work-items by rank, as one row. If not, its rectangle tiles the group.
    pub(crate) is_ragged: bool,
}

impl Lane {
    /// Its position in a group of `extent`, in the chunk with that number.
    #[inline]
    pub(crate) fn local_id(self, chunk: usize, extent: Axes, dimensions: usize) -> Axes {
        let along = |tile: usize, size: usize, own| tile.wrapping_mul(size).wrapping_add(own);
        if self.is_ragged || dimensions == 1 {
            return Carrier::new(extent, dimensions).carry([
                along(chunk, self.columns, self.column),
                0,
                0,
            ]);
        }
        let tiles = |extent: usize, size: usize| (extent as u32 / (size as u32).max(1)).max(1);
        let (across, down) = (tiles(extent[0], self.columns), tiles(extent[1], self.rows));
        let (x, rest) = (chunk as u32 % across, chunk as u32 / across);
        let (y, z) = if dimensions == 2 { (rest, 0) } else { (rest % down, rest / down) };
        [
            along(x as usize, self.columns, self.column),
            along(y as usize, self.rows, self.row),
            z as usize,
        ]
    }
}

/// Brings a position whose x is too far, by less than 1,024, back into an extent. No lane has to divide.
#[derive(Clone, Copy)]
struct Carrier {
    extent: Axes,
    /// Each is exact for as long as a value times the extent is below 2²¹.
    reciprocals: [u32; 2],
    dimensions: usize,
}

impl Carrier {
    #[inline]
    fn new(extent: Axes, dimensions: usize) -> Self {
        let reciprocal = |extent: usize| (1 << 21) / (extent as u32).max(1) + 1;
        Self { extent, reciprocals: [reciprocal(extent[0]), reciprocal(extent[1])], dimensions }
    }

    #[inline]
    fn split(self, value: usize, axis: usize) -> (usize, usize) {
        let extent = self.extent[axis];
        let few = (value as u32).wrapping_mul(self.reciprocals[axis]) >> 21;
        let (quotient, passed) = match extent >= 1024 {
            true if value >= extent => (1, extent),
            true => (0, 0),
            false => (few as usize, few.wrapping_mul(extent as u32) as usize),
        };
        (quotient, value.wrapping_sub(passed))
    }

    #[inline]
    fn carry(self, [x, y, z]: Axes) -> Axes {
        if self.dimensions == 1 {
            return [x, 0, 0];
        }
        let (rows, x) = self.split(x, 0);
        if self.dimensions == 2 {
            return [x, y.wrapping_add(rows), 0];
        }
        let (planes, y) = self.split(y.wrapping_add(rows), 1);
        [x, y, z.wrapping_add(planes)]
    }
}

/// # Safety
///
/// It runs in an image, once for each work-item of a chunk of `share`, on a block packed for this kernel
/// and launch. `local_memory` is the group's.
#[allow(clippy::too_many_arguments, reason = "the compiler gives each its own meaning")]
pub(super) unsafe fn enter_on_host<K: Body>(
    block: *const u8,
    share: *const Share,
    progress: *mut Progress,
    local_memory: *mut u8,
    chunk: usize,
    column: usize,
    row: usize,
    columns: usize,
    rows: usize,
    is_ragged: usize,
) {
    let lane = Lane { column, row, columns, rows, is_ragged: is_ragged != 0 };
    // SAFETY: the caller's promise.
    unsafe {
        let header = &*block.add(Block::<K::Packed>::HEADER_OFFSET).cast::<Header>();
        let item = WorkItem {
            form: Form::Image,
            dimensions: K::DIMENSIONS,
            header,
            position: [0; 3],
            local_id: [0; 3],
            local_range: [1; 3],
            group_id: [0; 3],
            local_memory,
            runner: None,
        };
        if const { K::GROUPED } {
            run_in_group::<K>(block, &*share, lane, chunk, item);
        } else if const { K::REDUCES && size_of::<K::Partial>() <= MOST_COPIED_BYTES } {
            let partial = partial::<K>(&*share, column).cast::<MaybeUninit<K::Partial>>();
            let mut copy = partial.read();
            run_in_range::<K>(block, &*share, progress, lane, copy.as_mut_ptr(), item);
            partial.write(copy);
        } else {
            run_in_range::<K>(block, &*share, progress, lane, partial::<K>(&*share, column), item);
        }
    }
}

#[inline]
fn partial<K: Body>(share: &Share, index: usize) -> *mut K::Partial {
    match const { K::REDUCES } {
        true => share.partials.cast::<K::Partial>().wrapping_add(index),
        false => ptr::dangling_mut(),
    }
}

#[inline]
unsafe fn run_in_group<K: Body>(
    block: *const u8,
    share: &Share,
    lane: Lane,
    chunk: usize,
    mut item: WorkItem<'_>,
) {
    let extent = K::attributes().required_size.unwrap_or(share.local_range);
    // No group is larger, which spares the vectors 64-bit multiplications.
    item.local_range = per_axis(|a| if a < K::DIMENSIONS { extent[a] as u16 as usize } else { 1 });
    item.local_id = lane.local_id(chunk, item.local_range, K::DIMENSIONS);
    item.group_id = per_axis(|a| if a < K::DIMENSIONS { share.first[a] } else { 0 });
    item.position = per_axis(|a| {
        item.group_id[a].wrapping_mul(item.local_range[a]).wrapping_add(item.local_id[a])
    });
    let partial = partial::<K>(
        share,
        if K::REDUCES { linearize(item.local_id, item.local_range) } else { 0 },
    );
    // SAFETY: the slot is this lane's, and is cleared while the item still lives. No other lane or call
    // has this position or this rank's reducers; the caller's promise covers the rest.
    unsafe {
        *sycl_intrinsic_item_slot() = (&raw const item).cast();
        K::run(&arguments::<K>(block), partial, &item);
        *sycl_intrinsic_item_slot() = ptr::null();
    }
}

/// Runs this lane's work-item of each chunk.
#[inline]
unsafe fn run_in_range<K: Body>(
    block: *const u8,
    share: &Share,
    progress: *mut Progress,
    lane: Lane,
    partial: *mut K::Partial,
    mut item: WorkItem<'_>,
) {
    let carrier = Carrier::new(item.header.range, K::DIMENSIONS);
    let advance = |[x, y, z]: Axes, by: usize| match (lane.is_ragged, [x.wrapping_add(by), y, z]) {
        (true, beyond) => carrier.carry(beyond),
        (false, within) => within,
    };
    let (mut first, mut round) =
        (per_axis(|a| if a < K::DIMENSIONS { share.first[a] } else { 0 }), 0usize);
    loop {
        item.position = advance(first, lane.column);
        // SAFETY: the caller's promise, by which there is at least one round, and no other lane or call
        // has this position.
        unsafe {
            (&raw mut (*progress).round).write_volatile(round);
            K::run(&arguments::<K>(block), partial, &item);
        }
        (first, round) = (advance(first, lane.columns), round.wrapping_add(1));
        if K::IS_SINGLE || round == share.rounds {
            return;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Carrier;
    use crate::value::axes::delinearize;

    #[test]
    fn carrying_agrees_with_division_as_far_as_any_chunk_or_group_reaches() {
        for width in (1..=1030).chain([1 << 21, (1 << 32) + 5]) {
            let extent = [width, 3, usize::MAX];
            // A chunk of a plain range starts anywhere in a row, and a group's ranks start at zero.
            for x in (width - 1..width + 64).chain(0..1024) {
                assert_eq!(
                    Carrier::new(extent, 3).carry([x, 2, 0]),
                    delinearize(2 * width + x, extent),
                    "{x} of {width}"
                );
            }
        }
    }
}
