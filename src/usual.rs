//! The argument that each parameter of a named kernel is usually given.
//!
//! An image is for a kernel together with its accessors, which the launching crate chooses. With these,
//! a library can make the images for its public kernels itself, and its users need no macro.

use std::convert::Infallible;
use std::marker::PhantomData;

use crate::accessor::{ChunksMut, EachMut, Padded, PerGroupMut, Read, ReadWrite, TilesMut};
use crate::argument::{KernelArg, Sealed};
use crate::data::DeviceCopy;
use crate::kernel::shared::Shared;
use crate::kernel::view::{View, ViewMut};
use crate::kernel::work_item::WorkItem;
use crate::launchable::Kernel;
use crate::local::Local;
use crate::runtime::binder::Binder;

/// A parameter's type, under a launch of `D` dimensions. A few can also be given an argument that
/// goes by work-group, which `BY_GROUP` picks.
pub trait Parameter<const D: usize, const BY_GROUP: bool> {
    /// What the host passes.
    type Argument;
}

macro_rules! parameters {
    ($([$($generics:tt)*] $parameter:ty, $by_group:tt => $argument:ty;)*) => {$(
        impl<const D: usize, $($generics)*> Parameter<D, $by_group> for $parameter {
            type Argument = $argument;
        }
    )*};
}

parameters! {
    [T] &[T], false => Read<T>;
    [T, const E: usize] View<'_, T, E>, false => Read<T, E>;
    [T] &mut T, false => EachMut<T, D>;
    [T] &mut [T], false => ChunksMut<T>;
    [T, const E: usize] ViewMut<'_, T, E>, false => TilesMut<T, E>;
    [T, const E: usize] Shared<'_, T, E>, false => ReadWrite<T, E>;
    [T, const E: usize] Shared<'_, T, E>, true => Local<T, E>;
    [T] Option<&mut T>, false => Padded<T, D>;
    [T] Option<&mut T>, true => PerGroupMut<T, D>;
    [T] Option<&[T]>, false => Option<Read<T>>;
    [P: Parameter<D, false>, const N: usize] [P; N], false => [P::Argument; N];
}

/// Gives the argument for a parameter of the type `P`, in code that is compiled but never run.
///
/// A value takes the inherent `argument`. Anything else falls back to [`UsualAccessor`], and then to
/// [`Unusual`].
#[derive(Debug)]
pub struct Usual<P, const D: usize, const BY_GROUP: bool>(pub PhantomData<P>);

/// If rustc saw that it never returns, it would make no code for what follows.
#[inline(never)]
fn conjure<A>() -> A {
    unreachable!("nothing calls a kernel's usual launches")
}

impl<T: DeviceCopy, const D: usize> Usual<T, D, false> {
    /// The value itself.
    pub fn argument(self) -> T {
        conjure()
    }
}

/// The first fallback of [`Usual::argument`].
pub trait UsualAccessor<A>: Sized {
    /// The accessor.
    fn argument(self) -> A {
        conjure()
    }
}

impl<P, const D: usize, const BY_GROUP: bool> UsualAccessor<P::Argument> for Usual<P, D, BY_GROUP> where
    P: Parameter<D, BY_GROUP, Argument: KernelArg>
{
}

/// The last fallback of [`Usual::argument`].
pub trait Unusual: Sized {
    /// It cannot return, so that rustc makes no code for the launch.
    fn argument<Signature>(self) -> Unknown<Signature> {
        conjure()
    }
}

impl<P, const D: usize, const BY_GROUP: bool> Unusual for &Usual<P, D, BY_GROUP> {}

/// An argument for any parameter, of which there is no value.
#[derive(Debug)]
pub struct Unknown<Signature>(pub Infallible, PhantomData<Signature>);

impl<Signature> Sealed for Unknown<Signature> {}

// SAFETY: nothing is ever packed, so no work-item receives anything.
unsafe impl<Signature: 'static> KernelArg for Unknown<Signature> {
    type InKernel<'item> = Infallible;
    type Signature = Signature;
    type Packed = Infallible;
    type Partial = ();
    const LAYOUT: u64 = 0;

    fn __pack(&self, _: &mut Binder<'_>) -> Infallible {
        self.0
    }

    unsafe fn unpack<'item>(
        packed: &Infallible,
        _: *mut (),
        _: &WorkItem<'item>,
    ) -> Self::InKernel<'item> {
        *packed
    }
}

/// Makes rustc emit what a launch of `kernel` would.
pub fn instantiate(kernel: impl Kernel) {
    std::hint::black_box(kernel.__descriptor());
}
