//! The steps on a driver's queue that streams and transfers share.

use std::mem::MaybeUninit;
use std::sync::atomic::Ordering;

use super::backoff::Backoff;
use super::device::Gpu;
use super::raw::{Called, RawQueue, Strip};
use crate::backend::Address;
use crate::value::error::{Errc, Result};

/// Its methods take the device that it was made on. No copy of it is used after `destroy`.
impl RawQueue {
    pub(super) fn new(device: &Gpu, is_timed: bool) -> Result<Self> {
        device.with_spare_memory(|| device.raw.create_queue(is_timed)).map_err(|cause| {
            cause.during(Errc::Runtime, format_args!("{device} cannot make a queue"))
        })
    }

    /// # Safety
    ///
    /// It is idle, has no events, and is not used again.
    pub(super) unsafe fn destroy(self, device: &Gpu) {
        // SAFETY: the caller's promise.
        if let Err(cause) = unsafe { device.raw.destroy_queue(self) } {
            tracing::warn!(%device, %cause, "a queue could not be destroyed");
        }
    }

    /// Whether all its work has finished. An error means that nobody can tell: the device is lost.
    pub(super) fn is_idle(self, device: &Gpu) -> Called<bool> {
        // SAFETY: the queue is live.
        unsafe { device.raw.is_idle(self) }.or_else(|_| self.block(device).map(|()| true))
    }

    /// Waits inside the driver, which may stall other threads' calls: a last resort.
    pub(super) fn block(self, device: &Gpu) -> Called {
        // SAFETY: the queue is live.
        unsafe { device.raw.block(self) }
            .inspect_err(|_| device.is_lost.store(true, Ordering::Release))
    }

    pub(super) fn drain(self, device: &Gpu) -> Called {
        if device.waits_in_driver {
            return self.block(device);
        }
        let mut backoff = Backoff::default();
        while !self.is_idle(device)? {
            backoff.pause();
        }
        Ok(())
    }

    /// # Safety
    ///
    /// Four divides `to` and `bytes`. The range is device memory that stays allocated until the fill
    /// has finished.
    pub(super) unsafe fn clear_words(self, device: &Gpu, to: Address, bytes: usize) -> Called {
        // SAFETY: the caller's promise.
        unsafe { device.raw.fill(self, &Strip::row(to, to, bytes), &[MaybeUninit::new(0); 4]) }
    }
}
