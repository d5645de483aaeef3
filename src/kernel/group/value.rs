//! What work-items can hand to each other, and how it is cut into words.

use std::mem::{self, MaybeUninit};

use crate::data::{DeviceCopy, Pod};
use crate::kernel::word::Form;

/// What group algorithms and reductions work on: any [`Pod`] type, or `bool`.
///
/// A work-item that has panicked hands over arbitrary bits, which must still be a value.
#[diagnostic::on_unimplemented(
    message = "work-items cannot exchange `{Self}`",
    label = "neither `Pod` nor `bool`",
    note = "for a struct of numbers, add `#[derive(Pod)]`"
)]
pub trait GroupValue: DeviceCopy + PodOrBool {
    #[doc(hidden)]
    type Carrier: Pod;

    #[doc(hidden)]
    fn into_carrier(self) -> Self::Carrier;

    #[doc(hidden)]
    fn from_carrier(carrier: Self::Carrier) -> Self;
}

/// It seals [`GroupValue`].
pub trait PodOrBool {}

#[diagnostic::do_not_recommend]
impl<T: Pod> PodOrBool for T {}

impl PodOrBool for bool {}

#[diagnostic::do_not_recommend]
impl<T: Pod> GroupValue for T {
    type Carrier = T;

    #[inline]
    fn into_carrier(self) -> T {
        self
    }

    #[inline]
    fn from_carrier(carrier: T) -> T {
        carrier
    }
}

impl GroupValue for bool {
    type Carrier = u8;

    #[inline]
    fn into_carrier(self) -> u8 {
        self.into()
    }

    #[inline]
    fn from_carrier(carrier: u8) -> bool {
        carrier != 0
    }
}

/// An `Option<T>` that accepts any bits.
pub(crate) type Maybe<T> = (u32, <T as GroupValue>::Carrier);

#[inline]
pub(crate) fn into_maybe<T: GroupValue>(value: Option<T>) -> Maybe<T> {
    match value {
        Some(value) => (1, value.into_carrier()),
        // SAFETY: both fields accept any bits.
        None => unsafe { mem::zeroed() },
    }
}

#[inline]
pub(crate) fn from_maybe<T: GroupValue>((is_some, carrier): Maybe<T>) -> Option<T> {
    if is_some != 0 { Some(T::from_carrier(carrier)) } else { None }
}

/// Replaces each 32-bit word of `value`. Its padding reads as zeros.
#[inline]
pub(crate) fn map_words<T: Pod>(value: T, form: Form, mut map: impl FnMut(u32) -> u32) -> T {
    #[repr(C, align(4))]
    struct Words<T>(T);

    let mut words = MaybeUninit::<Words<T>>::zeroed();
    let start = words.as_mut_ptr();
    // SAFETY: the memory is ours, aligned for both types and a whole number of words. `__store` writes
    // only fields, so every byte stays initialised, and any bits are a `T`.
    unsafe {
        value.__store(start.cast(), form);
        let mut at = 0;
        while at < const { size_of::<Words<T>>() / 4 } {
            let word = start.cast::<u32>().add(at);
            *word = map(*word);
            at = at.wrapping_add(1);
        }
        T::__load(start.cast(), form)
    }
}
