//! The types that can live on a device.

mod foreign;
mod vectors;

use std::marker::PhantomData;
use std::num::{NonZero, Saturating, Wrapping};
use std::{array, ops};

#[cfg(feature = "bytemuck")]
pub use self::foreign::Bits;
use crate::argument::{KernelArg, for_each_tuple};
use crate::kernel::entry::mix;
use crate::kernel::operator;
use crate::kernel::ordering::{MemoryOrder, MemoryScope};
use crate::kernel::pointer::DevicePtr;
use crate::kernel::word::Form;
use crate::value::range::{Id, NdRange, Range};

/// A value that means the same on a device, because it holds no host pointer.
///
/// Buffer elements and by-value kernel arguments are `DeviceCopy`. Derive it for your own structs
/// and enums, and wrap another crate's type in [`Opaque`].
///
/// ```
/// use sycl::prelude::*;
///
/// #[derive(Clone, Copy, DeviceCopy)]
/// enum Boundary {
///     Open,
///     Wall { friction: f32 },
/// }
/// ```
///
/// # Safety
///
/// The type holds no reference, pointer or function pointer that safe code could follow.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be copied to a device",
    label = "not `DeviceCopy`",
    note = "references, pointers and anything on the host's heap cannot be; for your own types, add `#[derive(Clone, Copy, DeviceCopy)]`"
)]
pub unsafe trait DeviceCopy:
    Copy
    + Send
    + Sync
    + for<'item> KernelArg<InKernel<'item> = Self>
    + KernelArg<Signature = fn(&()) -> Self>
{
}

/// A [`DeviceCopy`] type whose fields accept any bits, so that a race or unwritten memory yields a
/// valid value. Padding is allowed.
///
/// [`Shared`](crate::Shared) memory and `no_init` need it. The derive implies [`DeviceCopy`]'s
/// requirements but not its derive: write `#[derive(Clone, Copy, DeviceCopy, Pod)]`.
///
/// ```
/// # use sycl::prelude::*;
/// #[derive(Clone, Copy, Debug, PartialEq, DeviceCopy, Pod)]
/// struct Particle {
///     position: [f32; 2],
///     kind: u8,
/// }
///
/// let particles = Buffer::<Particle>::zeroed(8)?;
/// assert_eq!(particles.host_read()?[7], Particle { position: [0.0; 2], kind: 0 });
/// # sycl::Result::Ok(())
/// ```
///
/// # Safety
///
/// Any initialised bits in the fields are a valid value, and `__load` and `__store` reach each field as
/// its own type does.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not accept every bit pattern",
    label = "not `Pod`",
    note = "`bool`, `char`, enums and `Option` do not; for a struct of numbers, add `#[derive(Pod)]`"
)]
pub unsafe trait Pod: DeviceCopy {
    /// Its size, less any padding.
    #[doc(hidden)]
    const FIELD_BYTES: usize;

    /// # Safety
    ///
    /// `from` is valid and aligned, and whoever else reaches it does so through this trait.
    #[doc(hidden)]
    unsafe fn __load(from: *const Self, form: Form) -> Self;

    /// # Safety
    ///
    /// As for `__load`.
    #[doc(hidden)]
    unsafe fn __store(self, to: *mut Self, form: Form);
}

/// Makes a type an argument that each work-item gets a copy of. `$layout` is a slice of `u64`.
/// The caller writes the `unsafe`, with which it vouches that the type is [`DeviceCopy`].
#[doc(hidden)]
#[macro_export]
macro_rules! __by_value {
    ($unsafe:tt [$($generics:tt)*] $type:ty [$($bounds:tt)*] $layout:expr) => {
        impl<$($generics)*> $crate::__private::Sealed for $type where $($bounds)* {}

        // SAFETY: the type is `DeviceCopy`, so a copy shares nothing.
        $unsafe impl<$($generics)*> $crate::KernelArg for $type where $($bounds)* {
            type InKernel<'item> = Self;
            type Signature = fn(&()) -> Self;
            type Packed = Self;
            type Partial = ();
            const LAYOUT: u64 = $crate::__private::mix($crate::__private::shape_of::<Self>(), $layout);

            #[inline]
            fn __pack(&self, _: &mut $crate::__private::Binder<'_>) -> Self {
                *self
            }

            #[inline]
            unsafe fn unpack<'item>(
                packed: &Self,
                _: *mut (),
                _: &$crate::__private::WorkItem<'item>,
            ) -> Self::InKernel<'item> {
                *packed
            }
        }
    };
}

/// A hash of a type's size and alignment.
pub const fn shape_of<T>() -> u64 {
    (size_of::<T>() as u64) << 8 | align_of::<T>().ilog2() as u64
}

/// A hash of the layout of a field, which must be [`DeviceCopy`].
pub const fn layout_of<T: DeviceCopy>() -> u64 {
    T::LAYOUT
}

/// Tells apart types of one shape, such as `bool` and `u8`.
pub(crate) const fn name_hash(name: &str) -> u64 {
    let (mut hash, mut letters) = (0, name.as_bytes());
    while let [letter, rest @ ..] = letters {
        (hash, letters) = (mix(hash, &[*letter as u64]), rest);
    }
    hash
}

/// Implements [`DeviceCopy`] for types that hold no pointer.
macro_rules! device_copy {
    ($([$($generics:tt)*] $type:ty $(where [$($bounds:tt)*])?),* $(,)?) => {$(
        $crate::__by_value!(
            unsafe [$($generics)*] $type [$($($bounds)*)?] &[$crate::data::name_hash(stringify!($type))]
        );
        // SAFETY: the macro's user lists only types that hold no pointer.
        unsafe impl<$($generics)*> $crate::DeviceCopy for $type $(where $($bounds)*)? {}
    )*};
}

/// Implements [`DeviceCopy`] and [`Pod`] for types that also have no padding and accept any bits.
macro_rules! pod_without_padding {
    ($([$($generics:tt)*] $type:ty $(where [$($bounds:tt)*])?),* $(,)?) => {$(
        device_copy!([$($generics)*] $type $(where [$($bounds)*])?);

        // SAFETY: the macro's user lists only types that accept any bits.
        unsafe impl<$($generics)*> $crate::Pod for $type $(where $($bounds)*)? {
            const FIELD_BYTES: usize = size_of::<Self>();

            #[inline]
            unsafe fn __load(from: *const Self, form: $crate::kernel::word::Form) -> Self {
                // SAFETY: the type has no padding, and the caller's promise.
                unsafe { $crate::kernel::word::load_words(from, form) }
            }

            #[inline]
            unsafe fn __store(self, to: *mut Self, form: $crate::kernel::word::Form) {
                // SAFETY: as for `__load`.
                unsafe { $crate::kernel::word::store_words(self, to, form) }
            }
        }
    )*};
}
#[allow(unused_imports, reason = "only optional features use them")]
use {device_copy, pod_without_padding};

macro_rules! integers {
    ($($type:ty),*) => {$(
        pod_without_padding!([] $type, [] Wrapping<$type>, [] Saturating<$type>);
        device_copy!([] NonZero<$type>);
    )*};
}
integers!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);
pod_without_padding! {
    [] f32, [] f64,
    [const D: usize] Id<D>, [const D: usize] Range<D>,
    [T: ?Sized + Send + Sync + 'static] PhantomData<T>,
    [T: 'static] DevicePtr<T>,
}
device_copy! {
    [] bool, [] char, [] std::cmp::Ordering, [] MemoryOrder, [const D: usize] NdRange<D>,
    [T: Copy + Send + Sync + 'static] Opaque<T>, [] MemoryScope,
    [] operator::Plus, [] operator::Multiplies, [] operator::Minimum, [] operator::Maximum,
    [] operator::BitAnd, [] operator::BitOr, [] operator::BitXor,
    [] operator::LogicalAnd, [] operator::LogicalOr,
}

// SAFETY: it holds what `T` holds.
unsafe impl<T: DeviceCopy> DeviceCopy for Option<T> {}

// SAFETY: it holds what `T` holds.
unsafe impl<T: DeviceCopy, const N: usize> DeviceCopy for [T; N] {}

// SAFETY: each element accepts any bits and is reached as a `T`.
unsafe impl<T: Pod, const N: usize> Pod for [T; N] {
    const FIELD_BYTES: usize = N * T::FIELD_BYTES;

    #[inline]
    unsafe fn __load(from: *const Self, form: Form) -> Self {
        // SAFETY: the elements are inside the array, which the caller vouches for.
        array::from_fn(|at| unsafe { T::__load(from.cast::<T>().add(at), form) })
    }

    #[inline]
    unsafe fn __store(self, to: *mut Self, form: Form) {
        for (at, element) in self.iter().enumerate() {
            // SAFETY: as for `__load`.
            unsafe { element.__store(to.cast::<T>().add(at), form) };
        }
    }
}

macro_rules! tuple_data {
    ($($type:ident $field:tt),*) => {
        // SAFETY: it holds what its fields hold.
        unsafe impl<$($type: DeviceCopy),*> DeviceCopy for ($($type,)*) {}

        #[allow(unused_variables, unused_unsafe, clippy::unused_unit, reason = "the empty tuple")]
        // SAFETY: each field accepts any bits and is reached as its own type.
        unsafe impl<$($type: Pod),*> Pod for ($($type,)*) {
            const FIELD_BYTES: usize = 0 $(+ $type::FIELD_BYTES)*;

            #[inline]
            unsafe fn __load(from: *const Self, form: Form) -> Self {
                // SAFETY: the fields are inside the tuple, which the caller vouches for.
                unsafe { ($($type::__load(&raw const (*from).$field, form),)*) }
            }

            #[inline]
            unsafe fn __store(self, to: *mut Self, form: Form) {
                // SAFETY: as for `__load`.
                unsafe { $(self.$field.__store(&raw mut (*to).$field, form);)* }
            }
        }
    };
}
for_each_tuple!(tuple_data);

/// Another crate's `Copy` type, which you vouch can go to a device. It dereferences to the value.
///
/// ```
/// # use sycl::prelude::*;
/// # let queue = Queue::new()?;
/// use std::time::Duration;
///
/// // SAFETY: a `Duration` holds only numbers.
/// let step = unsafe { sycl::Opaque::new(Duration::from_secs(2)) };
/// let millis = Buffer::from([0]);
/// queue.single_task(kernel!([step, millis = millis.each_mut()] || *millis = step.as_millis()))?;
/// assert_eq!(millis.to_vec()?, [2000]);
/// # sycl::Result::Ok(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Opaque<T>(T);

impl<T> Opaque<T> {
    /// Wraps a value.
    ///
    /// # Safety
    ///
    /// No value of type `T` holds a reference, pointer or function pointer that safe code could
    /// follow.
    #[inline]
    pub const unsafe fn new(value: T) -> Self {
        Self(value)
    }
}

impl<T> ops::Deref for Opaque<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> ops::DerefMut for Opaque<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}
