//! A kernel's entry on a device.

use std::mem::MaybeUninit;
use std::panic::Location;
use std::ptr;
use std::sync::atomic::{AtomicU32, Ordering};

use super::entry::{Block, Body};
use super::group::team::{Members, Seat, Team};
use super::intrinsics::*;
use super::plain_form::arguments;
use super::reducer::{Collect, Initialize, Publish, Rows, Start};
use super::word::Form;
use super::work_item::{Header, ReductionHeader, WorkItem};
use crate::value::axes::{Axes, linearize, per_axis};

/// # Safety
///
/// It runs in an image, once for each hardware thread, on a block packed for this kernel and launch.
pub(super) unsafe fn enter_on_device<K: Body>(block: *const u8) {
    // SAFETY: the caller's promise.
    unsafe {
        let header = &*block.add(Block::<K::Packed>::HEADER_OFFSET).cast::<Header>();
        if const { K::REDUCES } {
            return run_and_reduce::<K>(block, header);
        }
        // Its launch is one thread, which is the sooner done for reading nothing of the header.
        if const { K::IS_SINGLE } {
            return run_work_item::<K>(block, header, [0; 3], [0; 3], ptr::dangling_mut());
        }
        let group_id = group_in_grid::<K>(header.launch.first_group);
        let position = marked::<K>(sycl_intrinsic_position, position_in::<K>(group_id));
        if K::GROUPED || is_within::<K>(position, header.range) {
            run_work_item::<K>(block, header, group_id, position, ptr::dangling_mut());
        }
    }
}

/// Reads one of the hardware's registers, for the axes that the kernel uses.
#[inline]
fn hardware<K: Body>(read: impl Fn(u32) -> u32, unused: usize) -> Axes {
    per_axis(|a| if a < K::DIMENSIONS { read(a as u32) as usize } else { unused })
}

/// The same coordinates, in a form that the device compiler can state premises about.
#[inline]
fn marked<K: Body>(mark: impl Fn(u32, usize) -> usize, coordinates: Axes) -> Axes {
    per_axis(|a| if a < K::DIMENSIONS { mark(a as u32, coordinates[a]) } else { 0 })
}

/// The id of this thread's group, in the grid that starts at `first_group`.
#[inline]
fn group_in_grid<K: Body>(first_group: Axes) -> Axes {
    let in_grid = hardware::<K>(sycl_intrinsic_group_id, 0);
    per_axis(|a| if a < K::DIMENSIONS { first_group[a].wrapping_add(in_grid[a]) } else { 0 })
}

/// This thread's position, if its group has that id.
#[inline]
fn position_in<K: Body>(group_id: Axes) -> Axes {
    let local_id = hardware::<K>(sycl_intrinsic_local_id, 0);
    let local_range = hardware::<K>(sycl_intrinsic_local_range, 1);
    per_axis(|a| group_id[a].wrapping_mul(local_range[a]).wrapping_add(local_id[a]))
}

#[inline]
fn is_within<K: Body>(at: Axes, extent: Axes) -> bool {
    let [x, y, z] = per_axis(|a| a >= K::DIMENSIONS || at[a] < extent[a]);
    x && y && z
}

/// `position` has been marked.
#[inline]
unsafe fn run_work_item<K: Body>(
    block: *const u8,
    header: &Header,
    group_id: Axes,
    position: Axes,
    partial: *mut K::Partial,
) {
    let item = WorkItem {
        form: Form::Image,
        dimensions: K::DIMENSIONS,
        header,
        position,
        local_id: hardware::<K>(sycl_intrinsic_local_id, 0),
        local_range: hardware::<K>(sycl_intrinsic_local_range, 1),
        group_id: marked::<K>(sycl_intrinsic_group_position, group_id),
        local_memory: sycl_intrinsic_local_memory(),
        runner: None,
    };
    // SAFETY: the slot is this thread's, and is cleared while the item still lives. No other thread
    // or grid has this position; the caller's promise covers the rest.
    unsafe {
        if const { K::GROUPED } {
            *sycl_intrinsic_item_slot() = (&raw const item).cast();
        }
        K::run(&arguments::<K>(block), partial, &item);
        if const { K::GROUPED } {
            *sycl_intrinsic_item_slot() = ptr::null();
        }
    }
}

/// Runs this thread's work-item in each of the grids that cover the launch's groups.
#[inline]
unsafe fn run_groups<K: Body>(
    block: *const u8,
    header: &Header,
    grid: Axes,
    team: Members,
    partial: *mut K::Partial,
) {
    let (mut next, mut number) = (Some([0; 3]), 0u32);
    while let Some(first_group) = next {
        let group_id = group_in_grid::<K>(first_group);
        if is_within::<K>(group_id, header.group_range) {
            let position = marked::<K>(sycl_intrinsic_position, position_in::<K>(group_id));
            // SAFETY: the slot is this thread's; the caller's promise.
            unsafe {
                sycl_intrinsic_grid_slot().write_volatile(number);
                run_work_item::<K>(block, header, group_id, position, partial);
            }
        }
        // The next group has the same local memory.
        team.barrier();
        let right = first_group[0].wrapping_add(grid[0]);
        next = match right < header.group_range[0] {
            true => Some([right, first_group[1], first_group[2]]),
            false => next_row_of_grids::<K>(first_group, grid, header.group_range),
        };
        number = number.wrapping_add(1);
    }
}

/// As [`run_groups`], for a plain range. A row of grids is a counted loop, which can be unrolled.
#[inline]
unsafe fn run_range<K: Body>(
    block: *const u8,
    header: &Header,
    grid: Axes,
    partial: *mut K::Partial,
) {
    let width = sycl_intrinsic_local_range(0) as usize;
    // No grid or group is empty, which the compiler cannot see.
    let (groups_across, stride) = (grid[0].max(1), grid[0].wrapping_mul(width).max(1));
    let grids_across = header.group_range[0].div_ceil(groups_across) as u32;
    let (mut next, mut first_number) = (Some([0; 3]), 0u32);
    while let Some(first_group) = next {
        let group_id = group_in_grid::<K>(first_group);
        let [x, y, z] = position_in::<K>(group_id);
        let rounds_from = |x: usize| match is_within::<K>([0, y, z], header.range) {
            true => header.range[0].saturating_sub(x).div_ceil(stride),
            false => 0,
        };
        let (mut at, mut round) = (x, 0);
        let mut run_until = |rounds: usize| {
            while round < rounds {
                let position = marked::<K>(sycl_intrinsic_position, [at, y, z]);
                // SAFETY: the slot is this thread's; the caller's promise. A plain range shows no groups.
                unsafe {
                    sycl_intrinsic_grid_slot()
                        .write_volatile(first_number.wrapping_add(round as u32));
                    run_work_item::<K>(block, header, [0; 3], position, partial);
                }
                (at, round) = (at.wrapping_add(stride), round.wrapping_add(1));
            }
        };
        // A CPU's driver vectorises a loop four times better if the whole group runs it equally often.
        if K::DIMENSIONS == 1 && !sycl_intrinsic_is_surely_gpu() {
            let last_in_group = group_id[0].wrapping_add(1).wrapping_mul(width).wrapping_sub(1);
            run_until(rounds_from(last_in_group));
        }
        run_until(rounds_from(x));
        next = next_row_of_grids::<K>(first_group, grid, header.group_range);
        first_number = first_number.wrapping_add(grids_across);
    }
}

/// One grid runs the whole launch, so that a thread gathers many work-items' parts in its registers.
/// Each group then publishes its part, and the last to do so combines them all.
#[inline]
unsafe fn run_and_reduce<K: Body>(block: *const u8, header: &Header) {
    let ReductionHeader { workspace, grid, counter } = header.reduction;
    let (grid, extent) =
        (per_axis(|a| grid[a] as usize), hardware::<K>(sycl_intrinsic_local_range, 1));
    let team = Members(Seat {
        rank: linearize(hardware::<K>(sycl_intrinsic_local_id, 0), extent) as u32,
        size: (extent[0] * extent[1] * extent[2]) as u32,
        form: Form::Image,
        site: Location::caller(),
    });
    let place = linearize(hardware::<K>(sycl_intrinsic_group_id, 0), grid) as u32;
    let groups = (grid[0] * grid[1] * grid[2]) as u32;
    let mut partial = MaybeUninit::<K::Partial>::uninit();
    let partial = partial.as_mut_ptr();

    // SAFETY: the caller's promise, and the runtime's about the workspace. `partial` is this thread's.
    // Each group's release, and the last one's acquire, order the rows and the initial values.
    unsafe {
        let arguments = arguments::<K>(block);
        let arrivals =
            |which: u32| AtomicU32::from_ptr(workspace.cast::<u32>().add(which as usize));
        K::step(&arguments, partial, &mut Start);
        // Nothing has had the chance to panic yet.
        if place == 0 && team.0.rank == 0 {
            arrivals(counter ^ 1).store(0, Ordering::Relaxed);
            K::step(&arguments, partial, &mut Initialize);
        }

        if const { K::GROUPED } {
            run_groups::<K>(block, header, grid, team, partial);
        } else {
            run_range::<K>(block, header, grid, partial);
        }
        sycl_intrinsic_grid_slot().write_volatile(0);

        let rows = Rows { next: workspace.add(8), groups, team };
        K::step(&arguments, partial, &mut Publish(rows, place));
        let is_last =
            team.0.rank == 0 && arrivals(counter).fetch_add(1, Ordering::AcqRel) == groups - 1;
        // Only the leader writes the result, so no other thread's panic can mislead it.
        if team.broadcast(u32::from(is_last), 0) != 0 {
            K::step(&arguments, partial, &mut Collect(rows));
        }
    }
}

/// The first group of the first grid in the next row of them.
#[inline]
fn next_row_of_grids<K: Body>([_, y, z]: Axes, grid: Axes, groups: Axes) -> Option<Axes> {
    let (below, behind) = (y.wrapping_add(grid[1]), z.wrapping_add(grid[2]));
    if K::DIMENSIONS > 1 && below < groups[1] {
        Some([0, below, z])
    } else if K::DIMENSIONS > 2 && behind < groups[2] {
        Some([0, 0, behind])
    } else {
        None
    }
}
