//! Loads and stores that may race, one machine word at a time.

use std::mem::MaybeUninit;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use super::intrinsics::*;

/// Which form of a kernel is running. It is a constant once the kernel is inlined into its entry.
#[derive(Clone, Copy, Debug)]
pub enum Form {
    /// The Rust function itself, where only atomics may race.
    Plain,
    /// A device's image, where the compiler makes racing accesses harmless.
    Image,
}

/// An integer that one instruction loads or stores.
trait Word: Copy {
    unsafe fn load(from: *const Self, form: Form) -> Self;
    unsafe fn store(self, to: *mut Self, form: Form);
}

macro_rules! words {
    ($($word:ty, $atomic:ty, $load:ident, $store:ident;)*) => {$(
        impl Word for $word {
            #[inline]
            unsafe fn load(from: *const Self, form: Form) -> Self {
                match form {
                    // SAFETY: the caller gives an aligned word that others reach only as this one.
                    Form::Plain => unsafe { <$atomic>::from_ptr(from.cast_mut()) }.load(Relaxed),
                    Form::Image => $load(from),
                }
            }

            #[inline]
            unsafe fn store(self, to: *mut Self, form: Form) {
                match form {
                    // SAFETY: as for `load`.
                    Form::Plain => unsafe { <$atomic>::from_ptr(to) }.store(self, Relaxed),
                    Form::Image => $store(to, self),
                }
            }
        }
    )*};
}
words! {
    u8, AtomicU8, sycl_intrinsic_load_8, sycl_intrinsic_store_8;
    u16, AtomicU16, sycl_intrinsic_load_16, sycl_intrinsic_store_16;
    u32, AtomicU32, sycl_intrinsic_load_32, sycl_intrinsic_store_32;
    u64, AtomicU64, sycl_intrinsic_load_64, sycl_intrinsic_store_64;
}

/// Evaluates `$body` with `$word` as the widest word that `$type`'s alignment allows.
macro_rules! with_word_of {
    ($type:ty, $word:ident => $body:expr) => {
        if const { align_of::<$type>() >= 8 } {
            type $word = u64;
            $body
        } else if const { align_of::<$type>() == 4 } {
            type $word = u32;
            $body
        } else if const { align_of::<$type>() == 2 } {
            type $word = u16;
            $body
        } else {
            type $word = u8;
            $body
        }
    };
}

/// Loads a value that others may be storing.
///
/// # Safety
///
/// `T` has no padding and accepts any bits. `from` is valid and aligned, and every concurrent
/// access to it is through this module with the same `T`, or an atomic of the same width.
#[inline]
pub(crate) unsafe fn load_words<T>(from: *const T, form: Form) -> T {
    let mut value = MaybeUninit::<T>::uninit();
    with_word_of!(T, W => {
        let (from, to) = (from.cast::<W>(), value.as_mut_ptr().cast::<W>());
        for at in 0..const { size_of::<T>() / size_of::<W>() } {
            // SAFETY: a type's size is a multiple of its alignment, so these words are exactly `T`.
            unsafe { to.add(at).write(W::load(from.add(at), form)) };
        }
    });
    // SAFETY: every byte was written, and any bits are a `T`.
    unsafe { value.assume_init() }
}

/// Stores a value that others may be loading or storing.
///
/// # Safety
///
/// As for [`load_words`].
#[inline]
pub(crate) unsafe fn store_words<T>(value: T, to: *mut T, form: Form) {
    with_word_of!(T, W => {
        let (from, to) = ((&raw const value).cast::<W>(), to.cast::<W>());
        for at in 0..const { size_of::<T>() / size_of::<W>() } {
            // SAFETY: these words are exactly `T`, and without padding each is initialised.
            unsafe { from.add(at).read().store(to.add(at), form) };
        }
    });
}
