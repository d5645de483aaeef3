//! One of liboffload's queues: an in-order stream of copies, fills and launches.

use std::mem::MaybeUninit;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};
use std::{hint, ptr, thread};

use offload_sys::info;
use offload_sys::raw::{ol_device_handle_t, ol_queue_handle_t};

use super::device::OffloadDevice;
use super::library::{CallError, Handle, ol};
use crate::backend::Address;

/// Waits up to this long spin, which takes a third of the time that sleeping does.
const SPIN_TIME: Duration = Duration::from_micros(500);
const LONGEST_NAP: Duration = Duration::from_millis(1);

/// Paces a loop that polls. It oversleeps by about a hundredth of the time already spent.
pub(super) struct Backoff(Instant);

impl Backoff {
    pub(super) fn new() -> Self {
        Self(Instant::now())
    }

    pub(super) fn is_sleeping(&self) -> bool {
        self.0.elapsed() >= SPIN_TIME
    }

    pub(super) fn pause(&self) {
        if self.is_sleeping() {
            thread::sleep((self.0.elapsed() / 128).min(LONGEST_NAP))
        } else {
            hint::spin_loop()
        }
    }
}

/// Its methods take the device that it was made on.
#[derive(Clone, Copy)]
pub(super) struct RawQueue(pub(super) Handle<ol_queue_handle_t>);

impl RawQueue {
    pub(super) fn new(device: &OffloadDevice) -> Result<Self, CallError> {
        let mut queue = ptr::null_mut();
        // SAFETY: the device is live, and is not the host's label.
        unsafe { ol!(device.offload(), olCreateQueue(device.handle.0, &raw mut queue)) }?;
        Ok(Self(Handle(queue)))
    }

    /// # Safety
    ///
    /// It is idle, has no events, and is not used again.
    pub(super) unsafe fn destroy(self, device: &OffloadDevice) {
        // SAFETY: the caller's promise.
        if let Err(cause) = unsafe { ol!(device.offload(), olDestroyQueue(self.0.0)) } {
            tracing::warn!(%device, %cause, "a queue could not be destroyed");
        }
    }

    /// Whether all its work has finished. An error means that nobody can tell: the device is lost.
    pub(super) fn is_idle(self, device: &OffloadDevice) -> Result<bool, CallError> {
        // SAFETY: the queue is live.
        let answer = unsafe { device.offload().info::<info::queue::Empty>(self.0.0) };
        answer.or_else(|_| self.block(device).map(|()| true))
    }

    /// Waits inside the library, which stalls other threads' calls: a last resort.
    pub(super) fn block(self, device: &OffloadDevice) -> Result<(), CallError> {
        // SAFETY: the queue is live.
        unsafe { ol!(device.offload(), olSyncQueue(self.0.0)) }
            .inspect_err(|_| device.is_lost.store(true, Ordering::Release))
    }

    pub(super) fn drain(self, device: &OffloadDevice) -> Result<(), CallError> {
        let backoff = Backoff::new();
        while !self.is_idle(device)? {
            backoff.pause();
        }
        Ok(())
    }

    /// Each side is an address and the device, or the host's label, that it belongs to.
    ///
    /// # Safety
    ///
    /// Both ranges are device or pinned memory that stays allocated until the copy has finished.
    pub(super) unsafe fn copy(
        self,
        device: &OffloadDevice,
        (from, source): (Address, Handle<ol_device_handle_t>),
        (to, destination): (Address, Handle<ol_device_handle_t>),
        bytes: usize,
    ) -> Result<(), CallError> {
        // SAFETY: the caller's promise.
        unsafe {
            ol!(
                device.offload(),
                olMemcpy(self.0.0, to.0.cast(), destination.0, from.0.cast(), source.0, bytes)
            )
        }
    }

    /// # Safety
    ///
    /// `word` has 1, 2 or 4 bytes, a number that divides `to` and `bytes`. The range is device memory
    /// that stays allocated until the fill has finished.
    pub(super) unsafe fn fill(
        self,
        device: &OffloadDevice,
        to: Address,
        bytes: usize,
        word: &[MaybeUninit<u8>],
    ) -> Result<(), CallError> {
        #[repr(align(4))]
        struct Aligned([MaybeUninit<u8>; 4]);
        let mut pattern = Aligned([MaybeUninit::new(0); 4]);
        pattern.0[..word.len()].copy_from_slice(word);
        // SAFETY: the caller's promise; a word is read during the call.
        unsafe {
            ol!(
                device.offload(),
                olMemFill(self.0.0, to.0.cast(), word.len(), pattern.0.as_ptr().cast(), bytes)
            )
        }?;
        device.note_current();
        Ok(())
    }
}
