//! A row of partial results of a launch's reductions.

use std::alloc::{self, Layout};
use std::ptr;

use crate::backend::{Address, Launch};
use crate::kernel::plain_form::PlainReductions;
use crate::value::error::{Result, error};

/// It has no memory if the kernel has no reductions, and then its methods do nothing.
pub(super) struct Partials {
    row: Option<(&'static PlainReductions, Layout)>,
    first: Address,
    count: usize,
}

impl Partials {
    pub(super) const NONE: Self = Self { row: None, first: Address(ptr::dangling_mut()), count: 0 };

    /// Room for `count` of them, which is not zero.
    pub(super) fn new(launch: &Launch, count: usize) -> Result<Self> {
        let Some(reductions) = launch.kernel.reductions else { return Ok(Self::NONE) };
        let bytes = reductions.layout.size().saturating_mul(count);
        let allocate = |layout| {
            // SAFETY: a kernel that reduces has a partial result of some size.
            let first = Address(unsafe { alloc::alloc(layout) });
            (!first.0.is_null()).then(|| Self { row: Some((reductions, layout)), first, count })
        };
        Layout::from_size_align(bytes, reductions.layout.align())
            .ok()
            .and_then(allocate)
            .ok_or_else(|| {
                error!(
                    MemoryAllocation,
                    "the host cannot allocate {bytes} bytes for the reductions of kernel `{}`; \
                     reduce fewer elements at once",
                    launch.kernel.attributes.source.name
                )
            })
    }

    fn stride(&self) -> usize {
        self.row.map_or(0, |(reductions, _)| reductions.layout.size())
    }

    pub(super) fn at(&self, index: usize) -> *mut u8 {
        self.first.plus(index * self.stride()).0
    }

    /// Makes them all empty.
    ///
    /// # Safety
    ///
    /// For this and the other methods, `launch` is the one that they were made for and is running, and
    /// nobody else is using those that the method reaches.
    pub(super) unsafe fn start(&self, launch: &Launch) {
        let Some((reductions, _)) = self.row else { return };
        // SAFETY: the caller's promise.
        (0..self.count)
            .for_each(|at| unsafe { (reductions.start)(launch.block.as_ptr(), self.at(at)) });
    }

    /// Combines them all into the first, in pairs, which keeps rounding errors small. It may panic.
    unsafe fn merge(&self, launch: &Launch) {
        let Some((reductions, _)) = self.row else { return };
        for distance in (0..).map(|level| 1 << level).take_while(|&distance| distance < self.count)
        {
            for at in (0..self.count - distance).step_by(2 * distance) {
                // SAFETY: both are in the row; the caller's promise.
                unsafe {
                    (reductions.merge)(
                        launch.block.as_ptr(),
                        self.at(at),
                        distance * self.stride(),
                    );
                }
            }
        }
    }

    /// Combines them all, and moves the outcome to `to`, which is in another row of the launch.
    pub(super) unsafe fn merge_into(&self, launch: &Launch, to: *mut u8) {
        // SAFETY: the caller's promise.
        unsafe {
            self.merge(launch);
            ptr::copy_nonoverlapping(self.first.0, to, self.stride());
        }
    }

    /// Combines them all, and writes the launch's results.
    pub(super) unsafe fn commit(&self, launch: &Launch) {
        let Some((reductions, _)) = self.row else { return };
        // SAFETY: the caller's promise.
        unsafe {
            self.merge(launch);
            (reductions.commit)(launch.block.as_ptr(), self.first.0);
        }
    }
}

impl Drop for Partials {
    fn drop(&mut self) {
        if let Some((_, layout)) = self.row {
            // SAFETY: `new` allocated it so, and reducers are made of `Copy` values.
            unsafe { alloc::dealloc(self.first.0, layout) };
        }
    }
}
