//! Moving parts of a buffer between the host and a device.

use std::sync::Arc;

use super::discovery::DeviceRecord;
use super::storage::{Place, Storage};
use crate::value::clock;
use crate::value::error::Result;
use crate::value::rect::Rect;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Direction {
    Upload,
    Download,
    /// In place of an upload of elements that were never written.
    Zero,
}

pub(super) struct Transfer {
    pub(super) storage: Arc<Storage>,
    pub(super) device: &'static DeviceRecord,
    pub(super) direction: Direction,
    pub(super) rects: Vec<Rect>,
}

impl Transfer {
    /// Moves the elements, and returns when they have arrived.
    ///
    /// # Safety
    ///
    /// Meanwhile nothing writes them at the source or uses them at the destination.
    pub(super) unsafe fn run(&self) -> Result<()> {
        let Self { storage, device, direction, rects } = self;
        let span = tracing::debug_span!(
            "transfer",
            buffer = storage.id,
            %device,
            ?direction,
            bytes = rects.iter().map(Rect::volume).sum::<usize>() * storage.array.element_size,
            start_ns = clock::now(),
            end_ns = tracing::field::Empty,
        )
        .entered();
        let Some(memory) = device.driver.memory() else { return Ok(()) };
        let (host, replica) = (storage.host_address(), storage.address(Place::Device(device))?);
        let runs = &mut rects.iter().flat_map(|rect| storage.byte_runs(rect));
        // SAFETY: the runs lie within both copies, which `storage` keeps alive; the caller's promise.
        let outcome = unsafe {
            match direction {
                Direction::Upload => memory.upload(host, replica, runs),
                Direction::Download => memory.download(replica, host, runs),
                Direction::Zero => memory.zero(replica, runs),
            }
        };
        span.record("end_ns", clock::now());
        outcome
    }
}
