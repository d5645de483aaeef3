//! A kernel's entry on a device.

use std::mem::MaybeUninit;
use std::panic::Location;
use std::ptr;
use std::sync::atomic::{AtomicU32, Ordering};

use super::entry::Body;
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
    // SAFETY: every block starts with a header; the caller's promise.
    unsafe {
        let header = &*block.cast::<Header>();
        if const { K::REDUCES } {
            run_and_reduce::<K>(block, header);
        } else {
            run_work_item::<K>(block, header, header.launch.first_group, ptr::dangling_mut());
        }
    }
}

/// Reads one of the hardware's registers, for the axes that the kernel uses.
#[inline]
fn hardware<K: Body>(read: impl Fn(u32) -> u32, unused: usize) -> Axes {
    per_axis(|a| if a < K::DIMENSIONS { read(a as u32) as usize } else { unused })
}

/// Runs this thread's work-item, if it has one, in the grid that starts at `first_group`.
#[inline]
unsafe fn run_work_item<K: Body>(
    block: *const u8,
    header: &Header,
    first_group: Axes,
    partial: *mut K::Partial,
) {
    let local_id = hardware::<K>(sycl_intrinsic_local_id, 0);
    let local_range = hardware::<K>(sycl_intrinsic_local_range, 1);
    let in_grid = hardware::<K>(sycl_intrinsic_group_id, 0);
    let group_id = per_axis(|a| if a < K::DIMENSIONS { first_group[a] + in_grid[a] } else { 0 });
    let position = per_axis(|a| group_id[a] * local_range[a] + local_id[a]);
    let is_padding = |a: usize| match K::GROUPED {
        _ if a >= K::DIMENSIONS => false,
        true => K::REDUCES && group_id[a] >= header.group_range[a],
        false => position[a] >= header.range[a],
    };
    if is_padding(0) || is_padding(1) || is_padding(2) {
        return;
    }
    let item = WorkItem {
        form: Form::Image,
        dimensions: K::DIMENSIONS,
        header,
        position,
        local_id,
        local_range,
        group_id,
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

        let (mut next, mut number) = (Some([0; 3]), 0u32);
        while let Some(first_group) = next {
            sycl_intrinsic_grid_slot().write_volatile(number);
            run_work_item::<K>(block, header, first_group, partial);
            if const { K::GROUPED } {
                // The next group has the same local memory.
                team.barrier();
            }
            next = grid_after::<K>(first_group, grid, header.group_range);
            number = number.wrapping_add(1);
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

/// The first group of the next grid, x varying fastest.
#[inline]
fn grid_after<K: Body>([x, y, z]: Axes, grid: Axes, groups: Axes) -> Option<Axes> {
    let [right, below, behind] = per_axis(|a| [x, y, z][a].wrapping_add(grid[a]));
    if right < groups[0] {
        Some([right, y, z])
    } else if K::DIMENSIONS > 1 && below < groups[1] {
        Some([0, below, z])
    } else if K::DIMENSIONS > 2 && behind < groups[2] {
        Some([0, 0, behind])
    } else {
        None
    }
}
