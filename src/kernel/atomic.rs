//! Atomic operations on one element (SYCL 2020, 4.15.3).

use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;
use std::sync::atomic::{self, Ordering};

use super::checks::{self, Effect};
use super::ordering::{MemoryOrder, MemoryScope};
use crate::data::Pod;

/// A type that has atomic operations: the 32-bit and 64-bit integers and floats.
pub trait AtomicElement: Pod + sealed::Operations {}

/// An [`AtomicElement`] that also has bitwise operations.
pub trait AtomicInteger: AtomicElement + sealed::BitOperations {}

mod sealed {
    use std::sync::atomic::Ordering;

    pub trait Operations: Sized {
        type Atomic: 'static;
        fn atomic_load(at: &Self::Atomic, order: Ordering) -> Self;
        fn atomic_store(at: &Self::Atomic, value: Self, order: Ordering);
        fn swap(at: &Self::Atomic, value: Self, order: Ordering) -> Self;
        fn compare_exchange(
            at: &Self::Atomic,
            values: [Self; 2],
            orders: [Ordering; 2],
        ) -> Result<Self, Self>;
        fn fetch_add(at: &Self::Atomic, value: Self, order: Ordering) -> Self;
        fn fetch_sub(at: &Self::Atomic, value: Self, order: Ordering) -> Self;
        fn fetch_min(at: &Self::Atomic, value: Self, order: Ordering) -> Self;
        fn fetch_max(at: &Self::Atomic, value: Self, order: Ordering) -> Self;
    }

    pub trait BitOperations: Operations {
        fn fetch_and(at: &Self::Atomic, value: Self, order: Ordering) -> Self;
        fn fetch_or(at: &Self::Atomic, value: Self, order: Ordering) -> Self;
        fn fetch_xor(at: &Self::Atomic, value: Self, order: Ordering) -> Self;
    }
}

/// The operations that move bits, given conversions to and from the atomic's integer.
macro_rules! moves {
    ($atomic:ident, $to_bits:path, $from_bits:path) => {
        type Atomic = atomic::$atomic;

        #[inline]
        fn atomic_load(at: &Self::Atomic, order: Ordering) -> Self {
            $from_bits(at.load(order))
        }

        #[inline]
        fn atomic_store(at: &Self::Atomic, value: Self, order: Ordering) {
            at.store($to_bits(value), order);
        }

        #[inline]
        fn swap(at: &Self::Atomic, value: Self, order: Ordering) -> Self {
            $from_bits(at.swap($to_bits(value), order))
        }

        #[inline]
        fn compare_exchange(
            at: &Self::Atomic,
            [expected, new]: [Self; 2],
            [success, failure]: [Ordering; 2],
        ) -> Result<Self, Self> {
            let result = at.compare_exchange($to_bits(expected), $to_bits(new), success, failure);
            result.map($from_bits).map_err($from_bits)
        }
    };
}

macro_rules! integers {
    ($($type:ty: $atomic:ident),*) => {$(
        impl AtomicElement for $type {}
        impl AtomicInteger for $type {}

        impl sealed::Operations for $type {
            moves!($atomic, std::convert::identity, std::convert::identity);
            integers!(@native fetch_add fetch_sub fetch_min fetch_max);
        }

        impl sealed::BitOperations for $type {
            integers!(@native fetch_and fetch_or fetch_xor);
        }
    )*};
    (@native $($method:ident)*) => {$(
        #[inline]
        fn $method(at: &Self::Atomic, value: Self, order: Ordering) -> Self {
            at.$method(value, order)
        }
    )*};
}
integers! {
    i32: AtomicI32, u32: AtomicU32, i64: AtomicI64, u64: AtomicU64,
    isize: AtomicIsize, usize: AtomicUsize
}

// NVIDIA's own atomic addition flushes subnormals, which Rust's `+` does not; hence the loop.
macro_rules! floats {
    ($($type:ty: $atomic:ident),*) => {$(
        impl AtomicElement for $type {}

        impl sealed::Operations for $type {
            moves!($atomic, Self::to_bits, Self::from_bits);
            floats!(@retried fetch_add std::ops::Add::add, fetch_sub std::ops::Sub::sub);
            floats!(@retried fetch_min Self::min, fetch_max Self::max);
        }
    )*};
    (@retried $($method:ident $combine:path),*) => {$(
        #[inline]
        fn $method(at: &Self::Atomic, value: Self, order: Ordering) -> Self {
            let update = |bits| Some($combine(Self::from_bits(bits), value).to_bits());
            let (Ok(old) | Err(old)) = at.fetch_update(order, Ordering::Relaxed, update);
            Self::from_bits(old)
        }
    )*};
}
floats!(f32: AtomicU32, f64: AtomicU64);

/// One element of [`Shared`](crate::Shared) memory, for atomic operations: SYCL's `atomic_ref`.
///
/// Integer arithmetic wraps. Every `fetch_` method returns the old value. The scope is the device,
/// unless [`scope`](Self::scope) gives another.
///
/// ```
/// # use sycl::prelude::*;
/// # let queue = Queue::new()?;
/// let counts = Buffer::from([0u32; 3]);
/// queue.parallel_for(10, kernel!([counts = counts.read_write()] |i: Item| {
///     counts.atomic(i.id() % 3).fetch_add(1, MemoryOrder::Relaxed);
/// }))?;
/// assert_eq!(counts.to_vec()?, [4, 3, 3]);
/// # sycl::Result::Ok(())
/// ```
pub struct AtomicRef<'item, T: AtomicElement> {
    atomic: &'item T::Atomic,
    scope: MemoryScope,
    borrow: PhantomData<&'item Cell<T>>,
}

// The derive would ask for `T::Atomic: Copy`, which no atomic is.
impl<T: AtomicElement> Clone for AtomicRef<'_, T> {
    #[inline]
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: AtomicElement> Copy for AtomicRef<'_, T> {}

macro_rules! updates {
    ($($(#[$doc:meta])* $method:ident)*) => {$(
        $(#[$doc])*
        #[inline]
        #[track_caller]
        pub fn $method(self, value: T, order: MemoryOrder) -> T {
            self.check(Effect::Update, order.for_update());
            self.scope.around(order.for_update(), |order| T::$method(self.atomic, value, order))
        }
    )*};
}

impl<T: AtomicElement> AtomicRef<'_, T> {
    /// # Safety
    ///
    /// For the result's lifetime `element` is valid, and is reached only as one word of its size.
    #[inline]
    pub(crate) unsafe fn new(element: *mut T) -> Self {
        const {
            assert!(
                align_of::<T>() == align_of::<T::Atomic>(),
                "this target does not align 64-bit numbers as atomics need; use 32-bit ones"
            );
        }
        // SAFETY: the atomic has the element's size and alignment, and the caller's promise.
        let atomic = unsafe { &*element.cast() };
        Self { atomic, scope: MemoryScope::Device, borrow: PhantomData }
    }

    /// The same element, for operations that need to be ordered only within `scope`.
    #[inline]
    #[must_use]
    pub fn scope(self, scope: MemoryScope) -> Self {
        Self { scope, ..self }
    }

    /// What `effect` points to is a `T`.
    #[inline]
    #[track_caller]
    fn check(self, effect: Effect, order: Ordering) {
        // SAFETY: both are words of the atomic's size and alignment.
        unsafe { checks::atomic(self.atomic, effect, order, self.scope) };
    }

    /// Reads the element.
    #[inline]
    #[track_caller]
    pub fn load(self, order: MemoryOrder) -> T {
        self.check(Effect::Load, order.for_load());
        self.scope.around(order.for_load(), |order| T::atomic_load(self.atomic, order))
    }

    /// Writes the element.
    #[inline]
    #[track_caller]
    pub fn store(self, value: T, order: MemoryOrder) {
        self.check(Effect::Store, order.for_store());
        self.scope.around(order.for_store(), |order| T::atomic_store(self.atomic, value, order));
    }

    /// Writes the element and returns what it held.
    #[inline]
    #[track_caller]
    pub fn exchange(self, value: T, order: MemoryOrder) -> T {
        self.check(Effect::Update, order.for_update());
        self.scope.around(order.for_update(), |order| T::swap(self.atomic, value, order))
    }

    /// Writes `new` if the element has the bits of `expected`.
    ///
    /// It returns what the element held: as `Ok` if it was written, otherwise as `Err`.
    #[inline]
    #[track_caller]
    pub fn compare_exchange(
        self,
        expected: T,
        new: T,
        success: MemoryOrder,
        failure: MemoryOrder,
    ) -> Result<T, T> {
        let effect = Effect::CompareExchange((&raw const expected).cast(), failure.for_load());
        self.check(effect, success.for_update());
        // Fences cannot depend on the outcome, so success is made as strong as failure.
        let failure = failure.for_load();
        let success = match (success.for_update(), failure) {
            (_, Ordering::SeqCst) => Ordering::SeqCst,
            (Ordering::Relaxed, _) => failure,
            (Ordering::Release, Ordering::Acquire) => Ordering::AcqRel,
            (success, _) => success,
        };
        self.scope.around(success, |success| {
            let failure = if success == Ordering::Relaxed { success } else { failure };
            T::compare_exchange(self.atomic, [expected, new], [success, failure])
        })
    }

    updates! {
        /// Adds `value`.
        fetch_add
        /// Subtracts `value`.
        fetch_sub
        /// Keeps the lesser of the element and `value`.
        fetch_min
        /// Keeps the greater of the element and `value`.
        fetch_max
    }
}

impl<T: AtomicInteger> AtomicRef<'_, T> {
    updates! {
        /// Clears the bits that `value` lacks.
        fetch_and
        /// Sets the bits of `value`.
        fetch_or
        /// Flips the bits of `value`.
        fetch_xor
    }
}

impl<T: AtomicElement> fmt::Debug for AtomicRef<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AtomicRef").field("scope", &self.scope).finish_non_exhaustive()
    }
}
