//! A kernel as functions on the host. Each takes the argument block first.

use std::alloc::Layout;
use std::cell::Cell;
use std::mem::MaybeUninit;
use std::{ops, ptr};

use super::entry::{Block, Body};
use super::reducer::{Commit, Initialize, Merge, Start};
use super::word::Form;
use super::work_item::WorkItem;
use crate::value::axes::delinearize;

/// A copy of this many bytes of reducers can stay in registers. A larger one would only fill the stack.
pub(super) const MOST_COPIED_BYTES: usize = 256;

/// Runs the work-items of a plain range with these ranks, noting the rank of one that panics. They
/// all contribute to one partial result.
pub(crate) type RunRange = unsafe fn(*const u8, *mut u8, ops::Range<usize>, &Cell<usize>);
/// Runs one work-item of a group, with its partial result.
pub(crate) type RunItem = unsafe fn(*const u8, *mut u8, &WorkItem<'_>);

#[derive(Clone, Copy, Debug)]
pub(crate) enum PlainForm {
    /// The kernel cannot see its groups, so the range may be divided in any way.
    Range(RunRange),
    Groups(RunItem),
}

impl PlainForm {
    #[inline]
    pub(super) fn of<K: Body>() -> Self {
        if const { K::GROUPED } { Self::Groups(run_item::<K>) } else { Self::Range(run_range::<K>) }
    }
}

/// What can be done to a kernel's partial results, each of which covers all its reductions.
#[derive(Debug)]
pub(crate) struct PlainReductions {
    pub(crate) layout: Layout,
    pub(crate) start: unsafe fn(*const u8, *mut u8),
    /// Takes in the one that lies this many bytes further on in the same allocation.
    pub(crate) merge: unsafe fn(*const u8, *mut u8, usize),
    /// Writes the results.
    pub(crate) commit: unsafe fn(*const u8, *mut u8),
}

impl PlainReductions {
    pub(super) const fn of<K: Body>() -> Self {
        // Each closure's caller gives this kernel's block for a running launch, and partial results
        // of this layout that are its own.
        Self {
            layout: Layout::new::<K::Partial>(),
            // SAFETY: see above.
            start: |block, partial| unsafe {
                K::step(&arguments::<K>(block), partial.cast(), &mut Start);
            },
            // SAFETY: see above.
            merge: |block, partial, distance| unsafe {
                K::step(&arguments::<K>(block), partial.cast(), &mut Merge(distance));
            },
            // SAFETY: see above.
            commit: |block, partial| unsafe {
                K::step(&arguments::<K>(block), partial.cast(), &mut Initialize);
                K::step(&arguments::<K>(block), partial.cast(), &mut Commit);
            },
        }
    }
}

/// # Safety
///
/// `block` was packed for this kernel.
#[inline(always)]
pub(super) unsafe fn arguments<K: Body>(block: *const u8) -> K::Packed {
    // SAFETY: the caller's promise.
    unsafe { (*block.cast::<Block<K::Packed>>()).arguments }
}

/// # Safety
///
/// `block` was packed for this kernel and a running launch, whose `ranks` nobody else runs. If the
/// kernel reduces, `partial` has been started and is the caller's.
unsafe fn run_range<K: Body>(
    block: *const u8,
    partial: *mut u8,
    ranks: ops::Range<usize>,
    blame: &Cell<usize>,
) {
    // SAFETY: the caller's promise.
    unsafe {
        if const { !K::REDUCES } {
            run_ranks::<K>(block, ptr::dangling_mut(), ranks, blame);
        } else if const { size_of::<K::Partial>() <= MOST_COPIED_BYTES } {
            let partial = partial.cast::<MaybeUninit<K::Partial>>();
            let mut copy = partial.read();
            run_ranks::<K>(block, copy.as_mut_ptr(), ranks, blame);
            partial.write(copy);
        } else {
            run_ranks::<K>(block, partial.cast(), ranks, blame);
        }
    }
}

/// # Safety
///
/// As for [`run_range`].
#[inline(always)]
unsafe fn run_ranks<K: Body>(
    block: *const u8,
    partial: *mut K::Partial,
    ranks: ops::Range<usize>,
    blame: &Cell<usize>,
) {
    /// Publishes the rank when the loop is left, so that the loop itself stores nothing.
    struct Cursor<'a>(usize, &'a Cell<usize>);
    impl Drop for Cursor<'_> {
        #[inline]
        fn drop(&mut self) {
            self.1.set(self.0);
        }
    }
    // SAFETY: the caller's promise.
    let Block { header, arguments } = unsafe { block.cast::<Block<K::Packed>>().read() };
    let mut cursor = Cursor(ranks.start, blame);
    let [mut first, mut y, mut z] = match K::DIMENSIONS {
        1 => [ranks.start, 0, 0],
        _ => delinearize(ranks.start, header.range),
    };
    while cursor.0 < ranks.end {
        for x in first..first + (header.range[0] - first).min(ranks.end - cursor.0) {
            let item = WorkItem {
                form: Form::Plain,
                dimensions: K::DIMENSIONS,
                header: &header,
                position: [x, y, z],
                local_id: [0; 3],
                local_range: [1; 3],
                group_id: [0; 3],
                local_memory: ptr::null_mut(),
                runner: None,
            };
            // SAFETY: the caller's promise; each rank is visited once.
            unsafe { K::run(&arguments, partial, &item) };
            cursor.0 += 1;
        }
        (first, y, z) = if y + 1 < header.range[1] { (0, y + 1, z) } else { (0, 0, z + 1) };
    }
}

/// # Safety
///
/// As for [`Body::run`], with `block` holding the arguments.
unsafe fn run_item<K: Body>(block: *const u8, partial: *mut u8, item: &WorkItem<'_>) {
    // Constants in place of what the caller set, so that the optimiser can use them.
    let item = WorkItem { form: Form::Plain, dimensions: K::DIMENSIONS, ..*item };
    let partial = if const { K::REDUCES } { partial.cast() } else { ptr::dangling_mut() };
    // SAFETY: the caller's promise.
    unsafe { K::run(&arguments::<K>(block), partial, &item) }
}
