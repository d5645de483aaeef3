//! The memory that a group's work-items share: local memory, and what collectives pass values through.

use std::cell::{Cell, RefCell};
use std::ops;

use super::{MAX_GROUP_SIZE, SUB_GROUP_SIZES};
use crate::backend::Launch;
use crate::kernel::work_item::LOCAL_MEMORY_ALIGNMENT;

#[derive(Clone)]
#[repr(C, align(256))]
struct Line(Cell<[u8; LOCAL_MEMORY_ALIGNMENT]>);
const _: () = assert!(align_of::<Line>() == LOCAL_MEMORY_ALIGNMENT);

/// Initialised bytes, aligned as local memory is.
pub(super) struct LocalMemory(Vec<Line>);

impl LocalMemory {
    pub(super) fn new(bytes: usize) -> Self {
        Self(vec![Line(Cell::new([0; _])); bytes.div_ceil(LOCAL_MEMORY_ALIGNMENT)])
    }

    pub(super) fn start(&self) -> *mut u8 {
        self.0.as_ptr().cast_mut().cast()
    }
}

pub(super) struct GroupMemory {
    local: LocalMemory,
    /// By the size of a slot. None is freed, as a work-item may still be reading it.
    scratch: RefCell<Vec<(usize, LocalMemory)>>,
    /// The word that each work-item brings to its sub-group's next meeting.
    pub(super) posted: Vec<Cell<u32>>,
    /// Those of the last meeting. They stay until all its members have come to the next.
    pub(super) delivered: Vec<Cell<u32>>,
}

impl GroupMemory {
    pub(super) fn new(launch: &Launch) -> Self {
        let posted = vec![Cell::new(0); launch.group_size.iter().product()];
        let local = LocalMemory::new(launch.local_bytes);
        Self { local, scratch: RefCell::default(), delivered: posted.clone(), posted }
    }

    pub(super) fn local(&self) -> *mut u8 {
        self.local.start()
    }

    pub(super) fn scratch(&self, slot_bytes: usize) -> *mut u8 {
        let mut scratch = self.scratch.borrow_mut();
        let at = scratch.iter().position(|(size, _)| *size == slot_bytes).unwrap_or_else(|| {
            scratch.push((
                slot_bytes,
                LocalMemory::new(slot_bytes * (MAX_GROUP_SIZE / SUB_GROUP_SIZES[0])),
            ));
            scratch.len() - 1
        });
        scratch[at].1.start()
    }

    pub(super) fn deliver(&self, ranks: ops::Range<usize>) {
        ranks.for_each(|rank| self.delivered[rank].set(self.posted[rank].get()));
    }
}
