//! What a kernel can be given, and the containers that are arguments if their contents are.

use std::{array, mem};

use crate::data::name_hash;
use crate::kernel::entry::mix;
use crate::kernel::intrinsics::sycl_intrinsic_unroll;
use crate::kernel::reducer::Step;
use crate::kernel::word::Form;
use crate::kernel::work_item::WorkItem;
use crate::runtime::binder::Binder;

/// Of an array's accessors. Lattice-Boltzmann methods have up to 27.
const MOST_UNROLLED: usize = 32;

/// Keeps traits to this crate and its derives.
pub trait Sealed {}

/// Something that the host passes to a kernel. Each work-item receives an
/// [`InKernel`](Self::InKernel) for it.
///
/// | The host passes | A work-item gets |
/// |---|---|
/// | a [`DeviceCopy`](crate::DeviceCopy) value | a copy |
/// | an [accessor](crate::accessor) | a reference, a view or [`Shared`](crate::Shared) memory |
/// | a [`Local`](crate::Local) | [`Shared`](crate::Shared) local memory |
/// | a [`reduction`](crate::reduction) | `&mut` [`Reducer`](crate::Reducer), or an array of them |
/// | [`Usm::ptr`](crate::Usm::ptr) | a [`DevicePtr`](crate::DevicePtr) |
/// | a reference to a [`SpecializationId`](crate::SpecializationId) | its value |
/// | a [`DeviceFn`](crate::DeviceFn) | the closure |
/// | an array, tuple or `Option` of arguments, or a struct that derives [`KernelArgs`](crate::KernelArgs) | the same, field by field |
///
/// # Safety
///
/// The trait is sealed. What `unpack` returns must be sound to hold while every other work-item of
/// the launch holds its own, given what `__pack` declared, and `Signature` must be
/// `for<'item> fn(&'item ()) -> InKernel<'item>`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed to a kernel",
    label = "not a kernel argument",
    note = "pass a buffer through an accessor, such as `x = x.read()` or `y = y.each_mut()`",
    note = "a value must be `DeviceCopy`, which rules out references and anything on the host's heap"
)]
pub unsafe trait KernelArg: Sealed + 'static {
    /// What a work-item receives. It cannot outlive the work-item.
    type InKernel<'item>;

    /// Lets a named kernel require a parameter's type without spelling out its lifetime.
    #[doc(hidden)]
    type Signature;

    /// What travels in the argument block.
    #[doc(hidden)]
    type Packed: Copy;

    /// Room for its reducers. It has no bytes unless there are some.
    #[doc(hidden)]
    type Partial;

    /// A hash of the layout of the types that host and device must agree on.
    #[doc(hidden)]
    const LAYOUT: u64;

    /// Declares what the launch needs, and makes the argument's part of the block.
    #[doc(hidden)]
    fn __pack(&self, binder: &mut Binder<'_>) -> Self::Packed;

    /// # Safety
    ///
    /// `packed` was made for the running launch that `item` belongs to, whose binder accepted every
    /// argument, and this is the only call for that work-item. `partial` is aligned, has been
    /// started, and is that work-item's alone for `'item`.
    #[doc(hidden)]
    unsafe fn unpack<'item>(
        packed: &Self::Packed,
        partial: *mut Self::Partial,
        item: &WorkItem<'item>,
    ) -> Self::InKernel<'item>;

    /// Applies `step` to each reduction in the argument.
    ///
    /// # Safety
    ///
    /// As for [`Step::apply`].
    #[doc(hidden)]
    #[inline]
    unsafe fn step(_packed: &Self::Packed, _partial: *mut Self::Partial, _step: &mut impl Step) {}
}

impl<A: KernelArg> Sealed for Option<A> {}

// SAFETY: it is the argument inside, or nothing.
unsafe impl<A: KernelArg> KernelArg for Option<A> {
    type InKernel<'item> = Option<A::InKernel<'item>>;
    type Signature = for<'item> fn(&'item ()) -> Self::InKernel<'item>;
    type Packed = Option<A::Packed>;
    type Partial = A::Partial;
    const LAYOUT: u64 = mix(A::LAYOUT, &[name_hash("Option"), size_of::<Self>() as u64]);

    #[inline]
    fn __pack(&self, binder: &mut Binder<'_>) -> Self::Packed {
        self.as_ref().map(|argument| argument.__pack(binder))
    }

    #[inline]
    unsafe fn unpack<'item>(
        packed: &Self::Packed,
        partial: *mut Self::Partial,
        item: &WorkItem<'item>,
    ) -> Self::InKernel<'item> {
        // SAFETY: the caller's promise covers the contents.
        packed.as_ref().map(|packed| unsafe { A::unpack(packed, partial, item) })
    }

    #[inline]
    unsafe fn step(packed: &Self::Packed, partial: *mut A::Partial, step: &mut impl Step) {
        if let Some(packed) = packed {
            // SAFETY: the caller's promise covers the contents.
            unsafe { A::step(packed, partial, step) }
        }
    }
}

impl<A: Sealed, const N: usize> Sealed for [A; N] {}

// SAFETY: each element is packed and unpacked as an argument of its own.
unsafe impl<A: KernelArg, const N: usize> KernelArg for [A; N] {
    type InKernel<'item> = [A::InKernel<'item>; N];
    type Signature = for<'item> fn(&'item ()) -> Self::InKernel<'item>;
    type Packed = [A::Packed; N];
    type Partial = [A::Partial; N];
    const LAYOUT: u64 = mix(A::LAYOUT, &[N as u64]);

    #[inline]
    fn __pack(&self, binder: &mut Binder<'_>) -> Self::Packed {
        self.each_ref().map(|argument| argument.__pack(binder))
    }

    #[inline]
    unsafe fn unpack<'item>(
        packed: &Self::Packed,
        partial: *mut Self::Partial,
        item: &WorkItem<'item>,
    ) -> Self::InKernel<'item> {
        array::from_fn(|at| {
            // Accessors that stayed in memory would hide which addresses are neighbours.
            if const { mem::needs_drop::<A>() && N > 1 && N <= MOST_UNROLLED }
                && let Form::Image = item.form
            {
                sycl_intrinsic_unroll();
            }
            // SAFETY: the caller's promise covers each element.
            unsafe { A::unpack(&packed[at], partial.cast::<A::Partial>().add(at), item) }
        })
    }

    #[inline]
    unsafe fn step(packed: &Self::Packed, partial: *mut Self::Partial, step: &mut impl Step) {
        if const { size_of::<A::Partial>() > 0 } {
            for (at, packed) in packed.iter().enumerate() {
                // SAFETY: the caller's promise covers each element.
                unsafe { A::step(packed, partial.cast::<A::Partial>().add(at), step) }
            }
        }
    }
}

/// Calls `$implement` with the type parameters and field numbers of each tuple that is supported.
macro_rules! for_each_tuple {
    ($implement:ident) => {
        $implement!();
        $implement!(A 0);
        $implement!(A 0, B 1);
        $implement!(A 0, B 1, C 2);
        $implement!(A 0, B 1, C 2, D 3);
        $implement!(A 0, B 1, C 2, D 3, E 4);
        $implement!(A 0, B 1, C 2, D 3, E 4, F 5);
        $implement!(A 0, B 1, C 2, D 3, E 4, F 5, G 6);
        $implement!(A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7);
        $implement!(A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8);
        $implement!(A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8, J 9);
        $implement!(A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8, J 9, K 10);
        $implement!(A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8, J 9, K 10, L 11);
    };
}
pub(crate) use for_each_tuple;

macro_rules! tuple_argument {
    ($($type:ident $field:tt),*) => {
        impl<$($type: Sealed),*> Sealed for ($($type,)*) {}

        #[allow(unused_variables, unused_unsafe, clippy::unused_unit, reason = "the empty tuple")]
        // SAFETY: each field is packed and unpacked as an argument of its own.
        unsafe impl<$($type: KernelArg),*> KernelArg for ($($type,)*) {
            type InKernel<'item> = ($($type::InKernel<'item>,)*);
            type Signature = for<'item> fn(&'item ()) -> Self::InKernel<'item>;
            type Packed = ($($type::Packed,)*);
            type Partial = ($($type::Partial,)*);
            const LAYOUT: u64 = mix(0, &[$($type::LAYOUT),*]);

            #[inline]
            fn __pack(&self, binder: &mut Binder<'_>) -> Self::Packed {
                ($(self.$field.__pack(binder),)*)
            }

            #[inline]
            unsafe fn unpack<'item>(
                packed: &Self::Packed,
                partial: *mut Self::Partial,
                item: &WorkItem<'item>,
            ) -> Self::InKernel<'item> {
                // SAFETY: the caller's promise covers each field.
                unsafe { ($($type::unpack(&packed.$field, &raw mut (*partial).$field, item),)*) }
            }

            #[inline]
            unsafe fn step(packed: &Self::Packed, partial: *mut Self::Partial, step: &mut impl Step) {
                // SAFETY: the caller's promise covers each field.
                unsafe { $($type::step(&packed.$field, &raw mut (*partial).$field, step);)* }
            }
        }
    };
}
for_each_tuple!(tuple_argument);
