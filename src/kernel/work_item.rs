//! Everything that is known about a running work-item, from which its item and arguments are made.

use std::fmt;
use std::marker::PhantomData;
use std::ptr;

use super::abi::{LATE_BYTES, LaunchHeader};
use super::intrinsics::GroupRunner;
use super::word::Form;
use crate::value::axes::{Axes, linearize, per_axis};

/// The alignment of a group's local memory, and so the most that an element in it may need.
pub(crate) const LOCAL_MEMORY_ALIGNMENT: usize = 256;

/// The part of every argument block that describes the launch. All of it is in axis order.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Header {
    /// What the device compiler's own code reads. It must come first.
    pub(crate) launch: LaunchHeader,
    pub(crate) reduction: ReductionHeader,
    pub(crate) offset: Axes,
    pub(crate) range: Axes,
    pub(crate) group_range: Axes,
}

const _: () = assert!(std::mem::offset_of!(Header, offset) == LATE_BYTES as usize);

impl Header {
    pub(crate) const EMPTY: Self = Self {
        launch: LaunchHeader::EMPTY,
        offset: [0; 3],
        range: [0; 3],
        group_range: [0; 3],
        reduction: ReductionHeader { workspace: ptr::null_mut(), grid: [0; 3], counter: 0 },
    };
}

/// What an image needs if its kernel reduces.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct ReductionHeader {
    /// Device memory that only this launch is using: two 32-bit counters, and then the rows.
    pub(crate) workspace: *mut u8,
    /// The groups that the hardware runs. They go over the launch's groups, one such grid at a time.
    pub(crate) grid: [u32; 3],
    /// Which counter is this launch's, and zero. It zeroes the other for the next launch.
    pub(crate) counter: u32,
}

/// Ties a value to a work-item, and so to its thread.
pub(crate) type InWorkItem<'item> = PhantomData<&'item *const ()>;

/// One work-item's coordinates and surroundings, in axis order.
pub struct WorkItem<'item> {
    pub(crate) form: Form,
    pub(crate) dimensions: usize,
    pub(crate) header: &'item Header,
    /// The position in the launch's range, counting from its offset.
    pub(crate) position: Axes,
    pub(crate) local_id: Axes,
    pub(crate) local_range: Axes,
    pub(crate) group_id: Axes,
    pub(crate) local_memory: *mut u8,
    /// Only the plain form has one, and only in a work-group.
    pub(crate) runner: Option<&'item dyn GroupRunner>,
}

impl WorkItem<'_> {
    /// `extent` with ones on the unused axes, which lets the optimiser drop them.
    #[inline]
    fn used(&self, extent: Axes) -> Axes {
        per_axis(|a| if a < self.dimensions { extent[a] } else { 1 })
    }

    #[inline]
    pub(crate) fn global_id(&self) -> Axes {
        per_axis(|a| if a < self.dimensions { self.header.offset[a] + self.position[a] } else { 0 })
    }

    /// The id that picks this work-item's share of a buffer with `dimensions`.
    #[inline]
    pub(crate) fn id_in(&self, dimensions: usize) -> Axes {
        match dimensions == self.dimensions {
            true => self.global_id(),
            false => [linearize(self.position, self.used(self.header.range)), 0, 0],
        }
    }

    /// The id that picks this work-group's share of a buffer with `dimensions`.
    #[inline]
    pub(crate) fn group_id_in(&self, dimensions: usize) -> Axes {
        match dimensions == self.dimensions {
            true => self.group_id,
            false => [linearize(self.group_id, self.used(self.header.group_range)), 0, 0],
        }
    }
}

impl fmt::Debug for WorkItem<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WorkItem").field("position", &self.position).finish_non_exhaustive()
    }
}
