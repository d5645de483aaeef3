//! A kernel together with its arguments, as the macros make it.

use std::marker::PhantomData;
use std::mem::{self, ManuallyDrop};
use std::{fmt, ptr};

use crate::argument::{KernelArg, Sealed};
use crate::backend::ArgumentBlock;
use crate::data::DeviceCopy;
use crate::kernel::entry::{Attributes, Body, Descriptor};
use crate::kernel::item::{Item, NdItem};
use crate::kernel::reducer::Step;
use crate::kernel::work_item::WorkItem;
use crate::runtime::binder::Binder;
use crate::runtime::shape::Shape;
use crate::value::axes::to_axes;
use crate::value::closed::Closed;
use crate::value::range::{NdRange, Region};
use crate::value::rect::Rect;

/// A kernel with its arguments, ready to launch: what [`kernel!`](crate::prelude::kernel) and a
/// [`#[sycl::kernel]`](macro@crate::kernel) function return. A reference to one can be launched many
/// times.
///
/// ```
/// # use sycl::prelude::*;
/// # let queue = Queue::new()?;
/// fn doubling(data: &Buffer<i32>) -> impl Kernel<Space = sycl::Region> {
///     kernel!([x = data.each_mut()] |_: Item| *x *= 2)
/// }
///
/// let data = Buffer::from([1, 2]);
/// let double = doubling(&data);
/// queue.parallel_for(2, &double)?;
/// queue.parallel_for(2, &double)?;
/// assert_eq!(data.to_vec()?, [4, 8]);
/// # sycl::Result::Ok(())
/// ```
#[must_use = "a kernel runs only when it is given to a queue"]
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a kernel",
    label = "not a kernel",
    note = "wrap a closure in `kernel!([..] ..)`, or call a `#[sycl::kernel]` function with its arguments"
)]
pub trait Kernel: Closed {
    /// What it is launched over: a [`Region`] if it takes an [`Item`], an [`NdRange`] if it takes an
    /// [`NdItem`], and [`SingleTask`] if it takes neither.
    type Space: Space;

    #[doc(hidden)]
    fn __descriptor(&self) -> Descriptor;

    #[doc(hidden)]
    fn __pack(&self, binder: &mut Binder<'_>, block: &mut ArgumentBlock);
}

impl<K: Kernel> Closed for &K {}

impl<K: Kernel> Kernel for &K {
    type Space = K::Space;

    fn __descriptor(&self) -> Descriptor {
        K::__descriptor(self)
    }

    fn __pack(&self, binder: &mut Binder<'_>, block: &mut ArgumentBlock) {
        K::__pack(self, binder, block);
    }
}

/// The [`Kernel::Space`] of a kernel that runs once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SingleTask;

/// An index space, and the item that its work-items receive.
pub trait Space: 'static {
    const DIMENSIONS: usize;
    const GROUPED: bool;
    const IS_SINGLE: bool = false;
    type Item<'item>;

    fn shape(self) -> Shape;
    fn item<'item>(item: &WorkItem<'item>) -> Self::Item<'item>;
}

impl Space for SingleTask {
    const DIMENSIONS: usize = 1;
    const GROUPED: bool = false;
    const IS_SINGLE: bool = true;
    type Item<'item> = ();

    fn shape(self) -> Shape {
        Region::from(1).shape()
    }

    #[inline]
    fn item<'item>(_: &WorkItem<'item>) -> Self::Item<'item> {}
}

impl<const D: usize> Space for Region<D> {
    const DIMENSIONS: usize = D;
    const GROUPED: bool = false;
    type Item<'item> = Item<D>;

    fn shape(self) -> Shape {
        let ids = Rect::new(to_axes(self.start, 0), to_axes(self.end, 1));
        Shape { dimensions: D, ids, local_range: None }
    }

    #[inline]
    fn item<'item>(item: &WorkItem<'item>) -> Self::Item<'item> {
        Item::of(item)
    }
}

impl<const D: usize> Space for NdRange<D> {
    const DIMENSIONS: usize = D;
    const GROUPED: bool = true;
    type Item<'item> = NdItem<'item, D>;

    fn shape(self) -> Shape {
        let ids = Rect::whole(to_axes(self.global_range().0, 1));
        Shape { dimensions: D, ids, local_range: Some(to_axes(self.local_range().0, 1)) }
    }

    #[inline]
    fn item<'item>(item: &WorkItem<'item>) -> NdItem<'item, D> {
        NdItem::of(item)
    }
}

/// The one implementation of [`Kernel`]. Its type names the body and the attributes, both closures
/// that capture nothing, so that a device can run it from the type alone.
#[must_use = "a kernel runs only when it is given to a queue"]
pub struct Launchable<S, A, F, N> {
    arguments: A,
    body: F,
    rest: PhantomData<(S, N)>,
}

impl<S: Space> Launchable<S, (), (), ()> {
    /// Joins a body to its arguments. `attributes` returns a constant.
    pub fn new<A, F, N>(arguments: A, body: F, attributes: N) -> Launchable<S, A, F, N>
    where
        A: KernelArg,
        F: for<'item> Fn(S::Item<'item>, A::InKernel<'item>) + Copy + Send + Sync + 'static,
        N: Fn() -> &'static Attributes + Copy + Send + Sync + 'static,
    {
        const { assert!(size_of::<F>() == 0 && size_of::<N>() == 0, "a kernel cannot capture") };
        let _ = attributes;
        Launchable { arguments, body, rest: PhantomData }
    }
}

impl<S, A, F: Copy, N> Launchable<S, A, F, N> {
    /// The macros coerce this to `fn`, which refuses an unlisted capture under `cargo check`.
    #[doc(hidden)]
    pub fn __body(&self) -> F {
        self.body
    }
}

impl<S, A: Clone, F: Copy, N> Clone for Launchable<S, A, F, N> {
    fn clone(&self) -> Self {
        Self { arguments: self.arguments.clone(), body: self.body, rest: PhantomData }
    }
}

impl<S, A, F, N> fmt::Debug for Launchable<S, A, F, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Kernel").finish_non_exhaustive()
    }
}

impl<S, A, F, N> Closed for Launchable<S, A, F, N> {}

impl<S: Space, A, F, N> Kernel for Launchable<S, A, F, N>
where
    A: KernelArg,
    F: for<'item> Fn(S::Item<'item>, A::InKernel<'item>) + 'static,
    N: Fn() -> &'static Attributes + 'static,
{
    type Space = S;

    fn __descriptor(&self) -> Descriptor {
        Descriptor::of::<Self>()
    }

    fn __pack(&self, binder: &mut Binder<'_>, block: &mut ArgumentBlock) {
        block.set_arguments(self.arguments.__pack(binder));
    }
}

impl<S: Space, A, F, N> Body for Launchable<S, A, F, N>
where
    A: KernelArg,
    F: for<'item> Fn(S::Item<'item>, A::InKernel<'item>) + 'static,
    N: Fn() -> &'static Attributes + 'static,
{
    const DIMENSIONS: usize = S::DIMENSIONS;
    const GROUPED: bool = S::GROUPED;
    const IS_SINGLE: bool = S::IS_SINGLE;
    const LAYOUT: u64 = A::LAYOUT;
    type Packed = A::Packed;
    type Partial = A::Partial;

    #[inline]
    fn attributes() -> &'static Attributes {
        // SAFETY: a `Body` is reached only from a value, and `new` saw that `N` is empty and `Copy`.
        (unsafe { &*ptr::dangling::<N>() })()
    }

    // Otherwise a lightly optimised build pays for a call in every work-item.
    #[inline(always)]
    unsafe fn run(arguments: &A::Packed, partial: *mut A::Partial, item: &WorkItem<'_>) {
        // SAFETY: `F` is as `N` above, and `Sync`; the caller's promise is the one `unpack` needs.
        unsafe { (*ptr::dangling::<F>())(S::item(item), A::unpack(arguments, partial, item)) }
    }

    #[inline]
    unsafe fn step(arguments: &A::Packed, partial: *mut A::Partial, step: &mut impl Step) {
        // SAFETY: the caller's promise.
        unsafe { A::step(arguments, partial, step) }
    }
}

/// One entry of `kernel!`'s list.
///
/// A value takes the inherent `argument`, whose result is known even while the value is an untyped
/// literal. Anything else falls back to [`ListedArgument`].
#[derive(Debug)]
pub struct Listed<A>(pub A);

impl<T: DeviceCopy> Listed<T> {
    /// The value, as an argument.
    pub fn argument(self) -> Value<T> {
        Value(self.0)
    }
}

/// The fallback of [`Listed::argument`].
pub trait ListedArgument<A> {
    /// The argument itself.
    fn argument(self) -> A
    where
        A: KernelArg;
}

impl<A> ListedArgument<A> for Listed<A> {
    fn argument(self) -> A {
        self.0
    }
}

/// A value that is passed by copy.
#[derive(Clone, Copy, Debug)]
pub struct Value<T>(T);

impl<T> Sealed for Value<T> {}

// SAFETY: the value is `DeviceCopy`, so a copy shares nothing.
unsafe impl<T: DeviceCopy> KernelArg for Value<T> {
    type InKernel<'item> = T;
    type Signature = fn(&()) -> T;
    type Packed = T;
    type Partial = ();
    const LAYOUT: u64 = T::LAYOUT;

    #[inline]
    fn __pack(&self, _: &mut Binder<'_>) -> T {
        self.0
    }

    #[inline]
    unsafe fn unpack<'item>(packed: &T, _: *mut (), _: &WorkItem<'item>) -> Self::InKernel<'item> {
        *packed
    }
}

/// An argument of a named kernel, whose type is known only through its `Signature`.
#[derive(Debug)]
pub struct Named<A>(pub A);

/// What a work-item gets for a [`Named`] argument.
#[allow(missing_debug_implementations, reason = "it exists only inside a macro's expansion")]
pub struct Received<'item, A: KernelArg>(ManuallyDrop<A::InKernel<'item>>);

impl<'item, A: KernelArg> Received<'item, A> {
    /// The argument, as the parameter's declared type.
    #[inline]
    pub fn get<Parameter>(self) -> Parameter
    where
        A::Signature: FnOnce(&'item ()) -> Parameter,
    {
        // SAFETY: by `KernelArg`'s contract, the bound says that `Parameter` is `InKernel<'item>`.
        unsafe { mem::transmute_copy(&self.0) }
    }
}

impl<A> Sealed for Named<A> {}

// SAFETY: it is the argument inside.
unsafe impl<A: KernelArg> KernelArg for Named<A> {
    type InKernel<'item> = Received<'item, A>;
    type Signature = for<'item> fn(&'item ()) -> Received<'item, A>;
    type Packed = A::Packed;
    type Partial = A::Partial;
    const LAYOUT: u64 = A::LAYOUT;

    #[inline]
    fn __pack(&self, binder: &mut Binder<'_>) -> A::Packed {
        self.0.__pack(binder)
    }

    #[inline]
    unsafe fn unpack<'item>(
        packed: &A::Packed,
        partial: *mut A::Partial,
        item: &WorkItem<'item>,
    ) -> Received<'item, A> {
        // SAFETY: the caller's promise.
        Received(ManuallyDrop::new(unsafe { A::unpack(packed, partial, item) }))
    }

    #[inline]
    unsafe fn step(packed: &A::Packed, partial: *mut A::Partial, step: &mut impl Step) {
        // SAFETY: the caller's promise.
        unsafe { A::step(packed, partial, step) }
    }
}
