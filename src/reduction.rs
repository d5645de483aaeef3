//! Arguments that combine a value from every work-item (SYCL 2020, 4.9.2).

use std::fmt;
use std::marker::PhantomData;

use crate::argument::{KernelArg, Sealed};
use crate::device_fn::Capture;
use crate::kernel::entry::mix;
use crate::kernel::group::GroupValue;
use crate::kernel::operator::{Identity, Operator};
use crate::kernel::reducer::{Reducer, Step, Target, row_bytes};
use crate::kernel::work_item::WorkItem;
use crate::runtime::area::{Area, Mode};
use crate::runtime::binder::Binder;
use crate::window::{Invariant, Window};

/// An [`Operator`] that can be sent to a device: a standard one, a [`DeviceFn`](crate::DeviceFn), or a
/// [`DeviceCopy`](crate::DeviceCopy) type of your own.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot reduce `{T}` on a device",
    note = "use a standard operator such as `Plus`, or wrap a closure in `device_fn!([] |a: {T}, b: {T}| ..)`"
)]
pub trait DeviceOperator<T>: Operator<T> + KernelArg + Capture {}

#[diagnostic::do_not_recommend]
impl<T, Op: Operator<T> + KernelArg + Capture> DeviceOperator<T> for Op {}

/// Combines, into the one element of `result`, its old value and all that the work-items give their
/// [`Reducer`]s.
///
/// The operator must be associative and commutative, and needs no identity. The result stays on the
/// device, as any launch's output does, and the same launch gives the same bits every run there.
///
/// ```
/// use sycl::prelude::*;
///
/// let x = Buffer::from([3, 1, 4, 1, 5]);
/// let (sum, most) = (Buffer::from([100]), Buffer::from([100]));
/// Queue::new()?.parallel_for(x.range(), kernel!([
///     x = x.read(),
///     sum = reduction(&sum, Plus),
///     most = reduction(&most, Maximum).initialize_to_identity(),
/// ] |i: Item| {
///     *sum += x[i];
///     most.combine(x[i]);
/// }))?;
/// assert_eq!((sum.host_read()?[0], most.host_read()?[0]), (114, 5));
/// # sycl::Result::Ok(())
/// ```
///
/// A launch returns [`Errc::Invalid`](crate::Errc::Invalid) unless `result` has exactly one element.
pub fn reduction<T: GroupValue, Op: DeviceOperator<T>>(
    result: &Window<T>,
    operator: Op,
) -> Reduction<T, Op> {
    Reduction { result: result.area.clone(), initial: None, operator, element: PhantomData }
}

/// Reduces each of the `N` elements of `results` on its own. A work-item gets `&mut [Reducer; N]`.
///
/// ```
/// # use sycl::prelude::*;
/// let counts = Buffer::from([0; 3]);
/// let counts_mod_3 = kernel!([counts = array_reduction::<3, _, _>(&counts, Plus)] |i: Item| {
///     counts[i.id()[0] % 3] += 1;
/// });
/// Queue::new()?.parallel_for(10, counts_mod_3)?;
/// assert_eq!(counts.to_vec()?, [4, 3, 3]);
/// # sycl::Result::Ok(())
/// ```
///
/// A GPU gives each thread all `N` reducers, so atomics suit a large histogram better. A launch
/// returns [`Errc::Invalid`](crate::Errc::Invalid) unless `results` has exactly `N` elements.
pub fn array_reduction<const N: usize, T: GroupValue, Op: DeviceOperator<T>>(
    results: &Window<T>,
    operator: Op,
) -> ArrayReduction<N, T, Op> {
    ArrayReduction { result: results.area.clone(), initial: None, operator, element: PhantomData }
}

macro_rules! reductions {
    ($($(#[$doc:meta])* $name:ident<$($length:ident)?> => $reducers:ty, $count:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Clone)]
        #[must_use = "a reduction does nothing until it is passed to a kernel"]
        pub struct $name<$(const $length: usize,)? T, Op> {
            result: Area,
            initial: Option<T>,
            operator: Op,
            element: Invariant<T>,
        }

        impl<$(const $length: usize,)? T, Op> $name<$($length,)? T, Op> {
            /// Starts from `value` in place of the old contents, which are then not moved, and pass on
            /// no failure. It takes part once.
            pub fn initialize_to(self, value: T) -> Self {
                Self { initial: Some(value), ..self }
            }

            /// As [`initialize_to`](Self::initialize_to), with the operator's identity.
            pub fn initialize_to_identity(self) -> Self
            where
                T: Identity<Op>,
            {
                self.initialize_to(T::IDENTITY)
            }
        }

        impl<$(const $length: usize,)? T, Op> fmt::Debug for $name<$($length,)? T, Op> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let buffer = self.result.storage.id;
                f.debug_struct(stringify!($name)).field("buffer", &buffer).finish_non_exhaustive()
            }
        }

        impl<$(const $length: usize,)? T, Op> Sealed for $name<$($length,)? T, Op> {}

        // SAFETY: a work-item gets only reducers that are its own, and the operator holds no host
        // pointer. The elements are written by the steps, while no work-item can reach them.
        unsafe impl<$(const $length: usize,)? T: GroupValue, Op: DeviceOperator<T>> KernelArg
            for $name<$($length,)? T, Op>
        {
            type InKernel<'item> = &'item mut $reducers;
            type Signature = for<'item> fn(&'item ()) -> &'item mut $reducers;
            type Packed = Target<T, Op>;
            type Partial = $reducers;
            const LAYOUT: u64 = mix(T::LAYOUT, &[Op::LAYOUT, $count as u64]);

            #[inline]
            fn __pack(&self, binder: &mut Binder<'_>) -> Target<T, Op> {
                let mode = if self.initial.is_some() { Mode::Discard } else { Mode::ReadWrite };
                let first = binder.bind_reduction(&self.result, mode, $count, row_bytes::<T>($count));
                Target { first, initial: self.initial, operator: self.operator }
            }

            #[inline]
            unsafe fn unpack<'item>(
                _: &Target<T, Op>,
                partial: *mut $reducers,
                _: &WorkItem<'item>,
            ) -> Self::InKernel<'item> {
                // SAFETY: the caller's promise.
                unsafe { &mut *partial }
            }

            #[inline]
            unsafe fn step(target: &Target<T, Op>, partial: *mut $reducers, step: &mut impl Step) {
                // SAFETY: the binder saw that there are so many elements; the caller's promise.
                unsafe { step.apply(target, partial.cast(), $count) }
            }
        }
    )*};
}

reductions! {
    /// The argument that [`reduction`] makes.
    Reduction<> => Reducer<T, Op>, 1;
    /// The argument that [`array_reduction`] makes.
    ArrayReduction<N> => [Reducer<T, Op>; N], N;
}
