//! How an answer of each type is read. The module is private, which seals its traits.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use crate::raw::{self, Api, ol_result_t};
use crate::{Error, check};

/// The pair of C functions behind a key, for handles of type `H`.
pub trait Query<H> {
    /// Calls `olGet*Info`, whose safety conditions apply.
    unsafe fn get(api: &Api, handle: H, size: usize, value: *mut c_void) -> ol_result_t;

    /// Calls `olGet*InfoSize`, whose safety conditions apply.
    unsafe fn size(api: &Api, handle: H, size: *mut usize) -> ol_result_t;
}

/// The type of an answer.
pub trait Value: Sized {
    /// Runs `Q`, which must answer with this type, on `handle`, which must be live.
    unsafe fn read<H: Copy, Q: Query<H> + ?Sized>(api: &Api, handle: H) -> Result<Self, Error>;
}

/// An answer that Rust lays out as C does, and for which any bits are valid.
trait Plain {}

impl Plain for u8 {}
impl Plain for u32 {}
impl Plain for u64 {}
impl Plain for usize {}
impl<T> Plain for *mut T {}
impl Plain for raw::ol_alloc_type_t {}
impl Plain for raw::ol_device_type_t {}
impl Plain for raw::ol_dimensions_t {}
impl Plain for raw::ol_platform_backend_t {}
impl Plain for raw::ol_symbol_kind_t {}

impl<T: Plain> Value for T {
    #[inline]
    unsafe fn read<H: Copy, Q: Query<H> + ?Sized>(api: &Api, handle: H) -> Result<T, Error> {
        let mut value = MaybeUninit::<T>::zeroed();
        // SAFETY: the handle is live, the library writes at most the size given, and whatever
        // it leaves there is a valid `T`.
        unsafe {
            check(Q::get(api, handle, size_of::<T>(), value.as_mut_ptr().cast()))?;
            Ok(value.assume_init())
        }
    }
}

impl Value for bool {
    #[inline]
    unsafe fn read<H: Copy, Q: Query<H> + ?Sized>(api: &Api, handle: H) -> Result<bool, Error> {
        // SAFETY: C's `bool` is one byte; as a `u8`, it may hold any value.
        unsafe { u8::read::<H, Q>(api, handle) }.map(|byte| byte != 0)
    }
}

impl Value for String {
    unsafe fn read<H: Copy, Q: Query<H> + ?Sized>(api: &Api, handle: H) -> Result<String, Error> {
        let mut size = 0;
        // SAFETY: the handle is live and `size` is writable.
        unsafe { check(Q::size(api, handle, &mut size)) }?;
        let mut bytes = vec![0u8; size];
        // SAFETY: the handle is live and `bytes` has the size given.
        unsafe { check(Q::get(api, handle, size, bytes.as_mut_ptr().cast())) }?;
        let end = bytes.iter().position(|&byte| byte == 0).unwrap_or(size);
        Ok(String::from_utf8_lossy(&bytes[..end]).into_owned())
    }
}
