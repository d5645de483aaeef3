//! What a kernel tells the checking device. The device compiler takes all of it out of an image.

use std::cell::Cell;
use std::panic::Location;
use std::ptr::NonNull;
use std::sync::atomic::Ordering;

use super::entry::mix;
use super::group::team::Team;
use super::group::value::{GroupValue, map_words};
use super::intrinsics::{Site, sycl_intrinsic_check};
use super::ordering::MemoryScope;
use super::word::Form;

/// The device compiler knows it by its path. It is no atomic, so that a loop can test it once.
static mut IS_CHECKING: bool = false;

/// # Safety
///
/// No kernel has been launched on the CPU device, nor is one being launched.
pub(crate) unsafe fn turn_on() {
    // SAFETY: only a running kernel reads it.
    unsafe { IS_CHECKING = true };
}

#[inline(always)]
fn is_on() -> bool {
    // SAFETY: only what a kernel was given leads here, so `turn_on` is not running.
    unsafe { IS_CHECKING }
}

#[inline]
pub(super) fn read<T>(from: *const T, site: Site) {
    if is_on() {
        // SAFETY: the step is not atomic.
        unsafe { sycl_intrinsic_check(&Step::Read(Bytes::of(from)), site) };
    }
}

#[inline]
pub(super) fn write<T>(to: *const T, site: Site) {
    if is_on() {
        // SAFETY: the step is not atomic.
        unsafe { sycl_intrinsic_check(&Step::Write(Bytes::of(to)), site) };
    }
}

/// # Safety
///
/// `word`, and what `effect` may point to, are aligned words of one size that can be read.
#[inline]
#[track_caller]
pub(super) unsafe fn atomic<T>(
    word: *const T,
    effect: Effect,
    order: Ordering,
    scope: MemoryScope,
) {
    if is_on() {
        // SAFETY: the caller's promise.
        unsafe {
            sycl_intrinsic_check(
                &Step::Atomic(Bytes::of(word), effect, order, scope),
                Location::caller(),
            )
        };
    }
}

/// Any thread can make a fence at any time, so this does not look at the static.
#[inline]
pub(super) fn fence(order: Ordering, scope: MemoryScope) {
    // SAFETY: the step is not atomic.
    unsafe { sycl_intrinsic_check(&Step::Fence(order, scope), Location::caller()) };
}

#[inline]
#[track_caller]
pub(super) fn spin() {
    if is_on() {
        // SAFETY: the step is not atomic.
        unsafe { sycl_intrinsic_check(&Step::Spin, Location::caller()) };
    }
}

#[inline]
#[track_caller]
pub(super) fn follow<T>(first: *const T, index: usize) {
    if is_on() {
        let step = Step::Follow { first: Bytes::of(first), index, alignment: align_of::<T>() };
        // SAFETY: the step is not atomic.
        unsafe { sycl_intrinsic_check(&step, Location::caller()) };
    }
}

/// Says that the whole of `team` must pass the same as `name`.
#[inline]
pub(super) fn agree<T: Team>(team: T, name: &'static str, argument: impl FnOnce() -> Argument) {
    if is_on() {
        let step = Step::Pass { is_in_sub_group: T::IS_SUB_GROUP, name, argument: argument() };
        // SAFETY: the step is not atomic.
        unsafe { sycl_intrinsic_check(&step, team.seat().site) };
    }
}

/// Some memory, by its address and size.
#[derive(Clone, Copy)]
pub(crate) struct Bytes(pub(crate) *const u8, pub(crate) usize);

impl Bytes {
    #[inline]
    fn of<T>(value: *const T) -> Self {
        Self(value.cast(), size_of::<T>())
    }
}

/// What a work-item is about to do.
#[derive(Clone, Copy)]
pub(crate) enum Step {
    Read(Bytes),
    Write(Bytes),
    Atomic(Bytes, Effect, Ordering, MemoryScope),
    Fence(Ordering, MemoryScope),
    Spin,
    /// Going from a `DevicePtr` to the element so many on, which needs that alignment.
    Follow {
        first: Bytes,
        index: usize,
        alignment: usize,
    },
    /// Passing an argument, by that name, in which all of a group or a sub-group must agree.
    Pass {
        is_in_sub_group: bool,
        name: &'static str,
        argument: Argument,
    },
}

#[derive(Clone, Copy)]
pub(crate) enum Effect {
    Load,
    Store,
    Update,
    /// With the bits that it expects, and its order if it fails.
    CompareExchange(*const u8, Ordering),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Argument {
    Number(usize),
    Address(usize),
    Hash(u64),
}

impl Argument {
    #[inline]
    pub(super) fn of<T: GroupValue>(value: T) -> Self {
        let mut hash = 0;
        map_words(value.into_carrier(), Form::Plain, |word| {
            hash = mix(hash, &[word.into()]);
            word
        });
        Self::Hash(hash)
    }
}

/// Whoever checks the running launch.
pub(crate) trait Inspector {
    /// It unwinds if the step is a mistake.
    ///
    /// # Safety
    ///
    /// An atomic step's addresses are of one aligned word each, which can be read.
    unsafe fn inspect(&self, step: &Step, site: Site);

    /// Whether the launch has printed what it has to already.
    fn is_muted(&self) -> bool;
}

thread_local! {
    /// That of the work-item whose code this thread is running.
    static INSPECTOR: Cell<Option<NonNull<dyn Inspector>>> = const { Cell::new(None) };
}

/// Runs `body` with `inspector`, and then goes back to the one before.
pub(crate) fn under<R>(inspector: Option<&dyn Inspector>, body: impl FnOnce() -> R) -> R {
    struct Restore(Option<NonNull<dyn Inspector>>);
    impl Drop for Restore {
        fn drop(&mut self) {
            INSPECTOR.set(self.0);
        }
    }
    // SAFETY: only the lifetime changes, and the pointer is gone when this returns.
    let pointer: Option<NonNull<dyn Inspector>> = unsafe { std::mem::transmute(inspector) };
    let _restore = Restore(INSPECTOR.replace(pointer));
    body()
}

pub(super) fn with_inspector<R>(call: impl FnOnce(&dyn Inspector) -> R) -> Option<R> {
    // SAFETY: `under` is borrowing it further up this stack. A fiber clears it before it pauses.
    INSPECTOR.get().map(|inspector| call(unsafe { inspector.as_ref() }))
}
