//! Closures that can be passed to a kernel.

use std::fmt;
use std::marker::PhantomData;

use crate::argument::{KernelArg, Sealed};
use crate::data::{DeviceCopy, shape_of};
use crate::kernel::operator::Operator;
use crate::kernel::work_item::WorkItem;
use crate::runtime::binder::Binder;

/// A closure that holds no host pointer, made by [`device_fn!`](crate::device_fn). A work-item
/// receives the closure itself.
///
/// ```
/// # use sycl::prelude::*;
/// fn map<F>(queue: &Queue, data: &Buffer<i32>, f: DeviceFn<F>) -> sycl::Result<Event>
/// where
///     F: Fn(i32) -> i32 + Copy + Send + Sync + 'static,
/// {
///     queue.parallel_for(data.range(), kernel!([f, x = data.each_mut()] |_: Item| *x = f(*x)))
/// }
///
/// let (queue, data, step) = (Queue::new()?, Buffer::from(vec![1, 2]), 10);
/// map(&queue, &data, device_fn!([step] |x: i32| x + step))?;
/// assert_eq!(data.to_vec()?, [11, 12]);
/// # sycl::Result::Ok(())
/// ```
#[derive(Clone, Copy)]
pub struct DeviceFn<F> {
    closure: F,
}

impl<F: Copy + Send + Sync + 'static> DeviceFn<F> {
    /// Wraps a function, or a closure that captures nothing. Anything else fails the build.
    pub fn new(function: F) -> Self {
        const {
            assert!(
                size_of::<F>() == 0,
                "this closure captures something: use `device_fn!([..] ..)`"
            );
        }
        Self { closure: function }
    }

    /// # Safety
    ///
    /// `close_over` returns a closure over `captures` and nothing else, and each came from [`hold`].
    #[doc(hidden)]
    pub unsafe fn from_parts<C>((captures, close_over): (C, fn(C) -> F)) -> Self {
        Self { closure: close_over(captures) }
    }
}

/// Gives `device_fn!`'s outer closure its type.
pub fn closure_parts<C, F>(captures: C, close_over: fn(C) -> F) -> (C, fn(C) -> F) {
    (captures, close_over)
}

impl<F> fmt::Debug for DeviceFn<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DeviceFn").finish_non_exhaustive()
    }
}

impl<T, F: Fn(T, T) -> T + Copy> Operator<T> for DeviceFn<F> {
    #[inline]
    fn apply(self, a: T, b: T) -> T {
        (self.closure)(a, b)
    }
}

impl<F> Sealed for DeviceFn<F> {}

// SAFETY: the closure holds only `DeviceCopy` values and other such closures.
unsafe impl<F: Copy + Send + Sync + 'static> KernelArg for DeviceFn<F> {
    type InKernel<'item> = F;
    type Signature = fn(&()) -> F;
    type Packed = F;
    type Partial = ();
    const LAYOUT: u64 = shape_of::<F>();

    #[inline]
    fn __pack(&self, _: &mut Binder<'_>) -> F {
        self.closure
    }

    #[inline]
    unsafe fn unpack<'item>(packed: &F, _: *mut (), _: &WorkItem<'item>) -> Self::InKernel<'item> {
        *packed
    }
}

/// What `device_fn!` may capture.
///
/// # Safety
///
/// [`Held`](Self::Held) may be copied to a device.
#[diagnostic::on_unimplemented(
    message = "`device_fn!` cannot capture `{Self}`",
    note = "it can capture `DeviceCopy` values and other `device_fn!` closures; pass accessors to the kernel itself"
)]
pub unsafe trait Capture {
    /// The type whose layout the closure relies on.
    type Checked: DeviceCopy;

    /// What the closure holds.
    type Held;

    /// Turns the capture into what the closure holds.
    fn hold(self) -> Self::Held;
}

/// What a closure keeps for one entry of `device_fn!`'s list.
pub fn hold<C: Capture>(capture: C) -> (C::Held, HostLayout<C::Checked>) {
    (capture.hold(), HostLayout(C::Checked::LAYOUT, PhantomData))
}

/// The host's hash of a capture's layout.
///
/// A closure's type hides its captures from the hash that a launch compares, so the closure carries
/// this and compares it itself.
#[derive(Clone, Copy, Debug)]
pub struct HostLayout<T>(u64, PhantomData<T>);

impl<T: DeviceCopy> HostLayout<T> {
    /// Panics in an image that was compiled for another layout.
    #[inline]
    #[track_caller]
    pub fn confirm(self) {
        assert!(
            self.0 == T::LAYOUT,
            "the device compiler saw other type layouts than the host's did; build again"
        );
    }
}

/// Where `confirm` is found for a capture that [`hold`] has refused, which is error enough.
#[derive(Debug)]
pub struct AlreadyRefused;

impl AlreadyRefused {
    /// It is never compiled into a program.
    pub fn confirm(&self) {}
}

impl<T> std::ops::Deref for HostLayout<T> {
    type Target = AlreadyRefused;

    fn deref(&self) -> &AlreadyRefused {
        &AlreadyRefused
    }
}

// SAFETY: it is `DeviceCopy`.
#[diagnostic::do_not_recommend]
unsafe impl<T: DeviceCopy> Capture for T {
    type Checked = T;
    type Held = T;

    fn hold(self) -> T {
        self
    }
}

// SAFETY: its closure holds only what was captured in the same way.
unsafe impl<F> Capture for DeviceFn<F> {
    // It confirms its own captures.
    type Checked = ();
    type Held = F;

    fn hold(self) -> F {
        self.closure
    }
}
