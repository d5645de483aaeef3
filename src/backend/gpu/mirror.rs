//! For kernels that cannot reach host memory: the fault record and the output that a stream's launches
//! share in device memory. They are copied back after each launch.

use std::mem::{MaybeUninit, offset_of};

use super::device::Gpu;
use super::fault::Watch;
use super::raw::{Call, Called, Direction, RawQueue, Strip};
use crate::backend::Address;
use crate::kernel::abi::{FaultRecord, Output};

/// What a kernel leaves as the record's serial number if it finds a buffer at another address.
pub(super) const MOVED: u64 = u64::MAX;

const RECORD_BYTES: usize = size_of::<FaultRecord>();

/// Its record is never cleared, since a panic's serial number tells which launch it belongs to.
#[derive(Clone, Copy)]
pub(super) struct Mirror(Address);

impl Mirror {
    /// `None` if the device needs none. It lasts as long as the queue, which is live.
    pub(super) unsafe fn new(device: &Gpu, queue: RawQueue) -> Called<Option<Self>> {
        if device.abilities.reaches_host {
            return Ok(None);
        }
        let bytes = RECORD_BYTES + size_of::<Output>();
        // SAFETY: the caller's promise, and the fills lie within the queue's memory.
        unsafe {
            let mirror = Self(device.with_spare_memory(|| device.raw.attach_memory(queue, bytes))?);
            queue.clear_words(device, mirror.0, RECORD_BYTES)?;
            let output = mirror.output().0.addr().to_le_bytes().map(MaybeUninit::new);
            for (word, at) in output.chunks(4).zip([0, 4]) {
                let to = mirror.0.plus(offset_of!(FaultRecord, output) + at);
                device.raw.fill(queue, &Strip::row(to, to, 4), word)?;
            }
            Ok(Some(mirror))
        }
    }

    pub(super) fn record(self) -> *mut FaultRecord {
        self.0.0.cast()
    }

    fn output(self) -> Address {
        self.0.plus(RECORD_BYTES)
    }

    /// Readies it for the launch that `watch` is for. The queue is its own.
    pub(super) unsafe fn prepare(self, device: &Gpu, queue: RawQueue, watch: &Watch) -> Called {
        let length = self.output().plus(offset_of!(Output, length));
        // SAFETY: the caller's promise.
        watch.output().map_or(Ok(()), |_| unsafe { queue.clear_words(device, length, 8) })
    }

    /// The calls that follow that launch.
    pub(super) fn copy_back(
        self,
        watch: &Watch,
        mut call: impl FnMut(Call<'_>) -> Called,
    ) -> Called {
        let record = Strip::row(self.0, Address(watch.record().cast()), RECORD_BYTES);
        let text = watch.output().map(|to| Strip::row(self.output(), to, size_of::<Output>()));
        [record]
            .iter()
            .chain(&text)
            .try_for_each(|strip| call(Call::Copy(strip, Direction::ToHost)))
    }
}
