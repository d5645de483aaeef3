//! Lets a generic kernel take any operator.

use crate::argument::{KernelArg, Sealed};
use crate::device_fn::Capture;
use crate::kernel::work_item::WorkItem;
use crate::runtime::binder::Binder;

/// An operator that a work-item receives as it is. Passed bare, a [`DeviceFn`](crate::DeviceFn) would
/// arrive as its closure, of which generic code knows nothing.
pub(super) struct Sent<Op>(pub(super) Op);

impl<Op> Sealed for Sent<Op> {}

// SAFETY: what `device_fn!` may capture holds no host pointer, so a copy shares nothing.
unsafe impl<Op: Copy + KernelArg + Capture> KernelArg for Sent<Op> {
    type InKernel<'item> = Op;
    type Signature = fn(&()) -> Op;
    type Packed = Op;
    type Partial = ();
    const LAYOUT: u64 = Op::LAYOUT;

    #[inline]
    fn __pack(&self, _: &mut Binder<'_>) -> Op {
        self.0
    }

    #[inline]
    unsafe fn unpack<'item>(packed: &Op, _: *mut (), _: &WorkItem<'item>) -> Self::InKernel<'item> {
        *packed
    }
}
