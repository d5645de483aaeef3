//! The checks on copies and fills.

use offload_sys::raw::{ol_device_handle_t, ol_errc_t, ol_queue_handle_t};

use super::queues::Work;
use super::{Machine, Result, fail};
use crate::{Backend, Detail, Direction, Memory};

impl Machine {
    pub(super) fn copy(
        &mut self,
        queue: ol_queue_handle_t,
        (to, to_device): (usize, ol_device_handle_t),
        (from, from_device): (usize, ol_device_handle_t),
        bytes: usize,
    ) -> Result {
        let [to_device, from_device] =
            [to_device, from_device].map(|device| self.devices.id(device));
        // The second is the device that does the copying.
        let (direction, device) = match (self.backend(from_device), self.backend(to_device)) {
            (Backend::HOST, Backend::HOST) => (Direction::WithinHost, from_device),
            (Backend::HOST, _) => (Direction::ToDevice, to_device),
            (_, Backend::HOST) => (Direction::ToHost, from_device),
            _ if from_device == to_device => (Direction::WithinDevice, from_device),
            (from, to) if from == to => (Direction::BetweenDevices, from_device),
            (from, to) => misuse!("a copy across backends, from {from:?} to {to:?}"),
        };
        (self.call.device, self.call.destination) = (Some(device), Some(to));
        self.call.detail = Some(Detail::Copy { direction, bytes });
        let queue = self.optional_queue(queue, device);
        if bytes == 0 {
            return Ok(());
        }
        self.check_range("a copy's source", from, bytes, from_device, device);
        self.check_range("a copy's destination", to, bytes, to_device, device);
        if to.abs_diff(from) < bytes {
            misuse!("a copy of {bytes} bytes that overlaps itself");
        }
        self.set_context(device);
        self.submit(queue, Work::Copy { to, from, bytes });
        Ok(())
    }

    /// `source` is the pattern's address, if the caller passed one.
    pub(super) fn fill(
        &mut self,
        queue: ol_queue_handle_t,
        to: usize,
        (pattern, source): (&[u8], Option<usize>),
        bytes: usize,
    ) -> Result {
        if queue.is_null() {
            misuse!("a fill with a null queue");
        }
        if pattern.is_empty() {
            misuse!("a fill with an empty pattern");
        }
        let (queue, device) = self.queue(queue);
        let pattern = pattern.to_vec();
        self.call.destination = Some(to);
        self.call.detail = Some(Detail::Fill { pattern: pattern.clone(), bytes });
        if !bytes.is_multiple_of(pattern.len()) {
            return fail(ol_errc_t::OL_ERRC_INVALID_SIZE, "the pattern does not divide the fill");
        }
        if bytes == 0 {
            return Ok(());
        }
        // CUDA fills in the widest of 1, 2 and 4 bytes that divides the pattern.
        let unit = 1 << pattern.len().trailing_zeros().min(2);
        if !to.is_multiple_of(unit) {
            misuse!("a fill at {to:#x}, which is not aligned to {unit} bytes");
        }
        let is_amd = self.backend(device) == Backend::Amdgpu;
        let is_by_words = bytes.is_multiple_of(4) && matches!(pattern.len(), 1 | 2 | 4);
        if is_amd && is_by_words && !to.is_multiple_of(4) {
            misuse!("a fill of whole words at {to:#x}, which is not aligned to them");
        }
        self.check_range("a fill's destination", to, bytes, device, device);
        self.set_context(device);
        // AMDGPU stages any other fill, and reads the pattern only when the queue comes to it.
        let late_source = source.filter(|_| is_amd && !is_by_words);
        self.submit(Some(queue), Work::Fill { to, pattern, late_source, bytes });
        Ok(())
    }

    /// Checks that `worker` can reach `bytes` at `start`, which the caller says are on `label`.
    fn check_range(&self, what: &str, start: usize, bytes: usize, label: usize, worker: usize) {
        let backend = self.backend(worker);
        let on_host = self.backend(label) == Backend::HOST;
        let block = self.allocation_at(start).or_else(|| {
            let mut ranges = self.registered.iter().copied();
            ranges.find(|range| {
                self.backend(range.device) == Backend::Amdgpu && range.contains(start)
            })
        });
        let Some(block) = block else {
            match (on_host, backend) {
                (true, Backend::HOST) => return,
                (true, _) => misuse!("{what} is pageable host memory, or was freed"),
                (false, _) => misuse!("{what} is in no allocation"),
            }
        };
        let offset = start - block.base;
        if bytes > block.bytes - offset {
            misuse!("{what} is out of range: {bytes} bytes at {offset} of {}", block.bytes);
        }
        if block.memory == Memory::Device && block.device != label {
            misuse!("{what} is memory of device {}, not of device {label}", block.device);
        }
        let owner = self.backend(block.device);
        if backend != Backend::HOST && backend != owner {
            misuse!("{what} belongs to {owner:?}, so to {backend:?} it is pageable host memory");
        }
    }
}
