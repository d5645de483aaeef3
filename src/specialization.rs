//! Specialization constants (SYCL 2020, 4.9.5).

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::sync::atomic::AtomicU8;
use std::{fmt, ptr};

use crate::argument::{KernelArg, Sealed};
use crate::data::DeviceCopy;
use crate::kernel::intrinsics::sycl_intrinsic_constant;
use crate::kernel::word::Form;
use crate::kernel::work_item::WorkItem;
use crate::runtime::binder::Binder;
use crate::runtime::specializations::Specializations;
use crate::window::Invariant;

/// A larger constant only travels with the launch.
const MOST_FOLDED_BYTES: usize = 64;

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
/// On NVIDIA's GPUs, OpenCL and Level Zero, a value of up to 64 bytes is folded into the kernel's code,
/// which the driver compiles again at the first launch with it. That is done for a kernel's first 16 sets
/// of values. Later ones, and all on other devices, travel with the launch as any argument does.
pub struct SpecializationId<T> {
    default: T,
    /// Gives it an address of its own, and keeps a `const`, which has none, from being `'static`.
    _identity: AtomicU8,
    /// A value that is set is found by its type, so there must be only one.
    _type: Invariant<T>,
}

impl<T: DeviceCopy> SpecializationId<T> {
    /// `default` is the value wherever no other is set.
    pub const fn new(default: T) -> Self {
        Self { default, _identity: AtomicU8::new(0), _type: PhantomData }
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
    fn __pack(&self, binder: &mut Binder<'_>) -> T {
        binder.specializations.map_or(self.default, |values| self.value_in(values))
    }

    #[inline]
    unsafe fn unpack<'item>(
        packed: &T,
        _: *mut (),
        item: &WorkItem<'item>,
    ) -> Self::InKernel<'item> {
        if const { size_of::<T>() <= MOST_FOLDED_BYTES } && matches!(item.form, Form::Image) {
            let (first, mut at) = (ptr::from_ref(packed).cast::<MaybeUninit<u8>>(), 0);
            while at < const { size_of::<T>() } {
                // SAFETY: the value has this byte.
                sycl_intrinsic_constant(unsafe { first.add(at).read() });
                at = at.wrapping_add(1);
            }
        }
        *packed
    }
}
