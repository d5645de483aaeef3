//! Raw addresses of unified shared memory (SYCL 2020, 4.8).

use std::marker::PhantomData;
use std::panic::Location;
use std::{fmt, ptr};

use super::atomic::{AtomicElement, AtomicRef};
use super::checks;

/// An address in a [`Usm`](crate::Usm) allocation. It is [`Pod`](crate::Pod), so one allocation can
/// point into another.
///
/// [`Usm::ptr`](crate::Usm::ptr) has an example.
///
/// # Safety of access
///
/// Following one is `unsafe`. The address must be of a `T` in an allocation whose
/// [`ptr()`](crate::Usm::ptr) is among the running launch's arguments, and the usual rules for raw
/// pointers hold, data races included.
#[repr(transparent)]
pub struct DevicePtr<T> {
    address: usize,
    element: PhantomData<fn() -> T>,
}

impl<T> DevicePtr<T> {
    /// The pointer to nothing.
    pub const NULL: Self = Self { address: 0, element: PhantomData };

    /// Wraps a raw pointer.
    #[inline]
    pub fn new(pointer: *mut T) -> Self {
        Self { address: pointer.expose_provenance(), element: PhantomData }
    }

    /// The raw pointer.
    #[inline]
    pub fn as_ptr(self) -> *mut T {
        ptr::with_exposed_provenance_mut(self.address)
    }

    /// Whether it is [`NULL`](Self::NULL).
    #[inline]
    pub fn is_null(self) -> bool {
        self.address == 0
    }

    /// The address `count` elements further on, or further back if that is negative.
    #[inline]
    pub fn offset(self, count: isize) -> Self {
        let bytes = count.wrapping_mul(size_of::<T>().cast_signed());
        Self { address: self.address.wrapping_add_signed(bytes), element: PhantomData }
    }

    /// Reads the element `index` places on.
    ///
    /// # Safety
    ///
    /// See [the type](Self#safety-of-access).
    #[inline]
    #[track_caller]
    pub unsafe fn read(self, index: usize) -> T {
        checks::follow(self.as_ptr(), index);
        checks::read(self.as_ptr().wrapping_add(index), Location::caller());
        // SAFETY: the caller's promise.
        unsafe { self.as_ptr().add(index).read() }
    }

    /// Writes the element `index` places on.
    ///
    /// # Safety
    ///
    /// See [the type](Self#safety-of-access).
    #[inline]
    #[track_caller]
    pub unsafe fn write(self, index: usize, value: T) {
        checks::follow(self.as_ptr(), index);
        checks::write(self.as_ptr().wrapping_add(index), Location::caller());
        // SAFETY: the caller's promise.
        unsafe { self.as_ptr().add(index).write(value) }
    }

    /// The element `index` places on, for atomic operations.
    ///
    /// # Safety
    ///
    /// See [the type](Self#safety-of-access). The result is not used after the work-item has ended.
    #[inline]
    #[track_caller]
    pub unsafe fn atomic<'item>(self, index: usize) -> AtomicRef<'item, T>
    where
        T: AtomicElement,
    {
        checks::follow(self.as_ptr(), index);
        // SAFETY: the caller's promise.
        unsafe { AtomicRef::new(self.as_ptr().add(index)) }
    }
}

impl<T> Clone for DevicePtr<T> {
    #[inline]
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for DevicePtr<T> {}

impl<T> PartialEq for DevicePtr<T> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.address == other.address
    }
}

impl<T> Eq for DevicePtr<T> {}

impl<T> fmt::Debug for DevicePtr<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "DevicePtr({:#x})", self.address)
    }
}
