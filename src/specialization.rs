//! Specialization constants (SYCL 2020, 4.9.5).

use std::sync::atomic::AtomicU8;
use std::{fmt, ptr};

use crate::argument::{KernelArg, Sealed};
use crate::data::DeviceCopy;
use crate::kernel::work_item::WorkItem;
use crate::runtime::binder::Binder;
use crate::runtime::specializations::Specializations;

/// Names a value that a command group or a kernel bundle can set. Declare it as a `static`, and pass a
/// reference to it as an argument: the work-item gets the value.
///
/// ```
/// use sycl::prelude::*;
///
/// static STEP: SpecializationId<i32> = SpecializationId::new(1);
///
/// let (queue, data) = (Queue::new()?, Buffer::from([0]));
/// let advance = kernel!([step = &STEP, x = data.each_mut()] || *x += step);
/// queue.single_task(&advance)?;
/// queue.submit(|h| {
///     h.set_specialization_constant(&STEP, 10)?;
///     h.single_task(&advance);
///     Ok(())
/// })?;
/// assert_eq!(data.to_vec()?, [11]);
/// # sycl::Result::Ok(())
/// ```
///
/// The value travels with the launch, and no image is compiled for it. For that, use a const generic.
pub struct SpecializationId<T> {
    default: T,
    /// Gives it an address of its own, and keeps a `const`, which has none, from being `'static`.
    _identity: AtomicU8,
}

impl<T: DeviceCopy> SpecializationId<T> {
    /// `default` is the value wherever no other is set.
    pub const fn new(default: T) -> Self {
        Self { default, _identity: AtomicU8::new(0) }
    }

    pub(crate) fn key(&'static self) -> usize {
        ptr::from_ref(self).addr()
    }

    pub(crate) fn value_in(&'static self, values: &Specializations) -> T {
        values.get(self.key()).unwrap_or(self.default)
    }
}

impl<T: fmt::Debug> fmt::Debug for SpecializationId<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SpecializationId").field("default", &self.default).finish()
    }
}

impl<T> Sealed for &'static SpecializationId<T> {}

// SAFETY: only the value is packed, and it is `DeviceCopy`.
#[diagnostic::do_not_recommend]
unsafe impl<T: DeviceCopy> KernelArg for &'static SpecializationId<T> {
    type InKernel<'item> = T;
    type Signature = fn(&()) -> T;
    type Packed = T;
    type Partial = ();
    const LAYOUT: u64 = T::LAYOUT;

    #[inline]
    fn pack(&self, binder: &mut Binder<'_>) -> T {
        binder.specializations.map_or(self.default, |values| self.value_in(values))
    }

    #[inline]
    unsafe fn unpack<'item>(packed: &T, _: *mut (), _: &WorkItem<'item>) -> Self::InKernel<'item> {
        *packed
    }
}
