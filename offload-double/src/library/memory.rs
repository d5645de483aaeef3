//! Allocations and registered ranges. Addresses are integers whose provenance is exposed.

use std::alloc::{self, Layout};

use offload_sys::raw::{
    ol_alloc_type_t, ol_device_handle_t, ol_device_impl_t, ol_errc_t, ol_mem_info_t,
};

use super::devices::{Answer, address, unknown_key, word};
use super::handles::Kind;
use super::{Machine, Result, fail};
use crate::{Detail, GARBAGE, Memory};

/// CUDA's alignment.
const ALIGN: usize = 256;

#[derive(Clone, Copy)]
pub(super) struct Allocation {
    pub(super) base: usize,
    pub(super) bytes: usize,
    pub(super) memory: Memory,
    pub(super) device: usize,
}

/// The caller's own memory, after `olMemRegister`.
pub(super) type Registration = Allocation;

impl Allocation {
    pub(super) fn contains(&self, address: usize) -> bool {
        address.wrapping_sub(self.base) < self.bytes
    }

    fn detail(&self) -> Option<Detail> {
        let Allocation { memory, bytes, .. } = *self;
        Some(Detail::Allocation { memory, bytes })
    }
}

pub(super) fn pointer(address: usize) -> *mut u8 {
    std::ptr::with_exposed_provenance_mut(address)
}

impl Machine {
    pub(super) fn allocate(
        &mut self,
        device: ol_device_handle_t,
        kind: ol_alloc_type_t,
        bytes: usize,
    ) -> Result<usize> {
        let device = self.gpu(device, "an allocation");
        if bytes == 0 {
            misuse!("an allocation of zero bytes");
        }
        let memory = match kind {
            ol_alloc_type_t::OL_ALLOC_TYPE_HOST => Memory::Host,
            ol_alloc_type_t::OL_ALLOC_TYPE_DEVICE => Memory::Device,
            ol_alloc_type_t::OL_ALLOC_TYPE_MANAGED => Memory::Managed,
            _ => misuse!("an allocation of type {}", kind.0),
        };
        self.call.detail = Some(Detail::Allocation { memory, bytes });
        // Managed memory may oversubscribe the device, and pinned memory is not on it.
        let fits = memory != Memory::Device || bytes as u64 <= self.free_bytes(device);
        let start = match Layout::from_size_align(bytes, ALIGN) {
            // SAFETY: the size is not zero.
            Ok(layout) if fits => unsafe { alloc::alloc(layout) },
            _ => std::ptr::null_mut(),
        };
        if start.is_null() {
            return fail(ol_errc_t::OL_ERRC_UNKNOWN, "out of memory");
        }
        // SAFETY: these bytes were just allocated.
        unsafe { start.write_bytes(GARBAGE, bytes) };
        let base = start.expose_provenance();
        self.allocations.insert(base, Allocation { base, bytes, memory, device });
        Ok(base)
    }

    fn free_bytes(&self, device: usize) -> u64 {
        let all = self.allocations.values();
        let resident = all.filter(|block| block.device == device && block.memory == Memory::Device);
        self.devices[device].limits.memory - resident.map(|block| block.bytes as u64).sum::<u64>()
    }

    pub(super) fn free(&mut self, base: usize) -> Result {
        let Some(block) = self.allocations.remove(&base) else {
            misuse!("free of {base:#x}, which is already freed or not an allocation's base");
        };
        self.release(block, "free");
        let layout = Layout::from_size_align(block.bytes, ALIGN).expect("it was allocated so");
        // SAFETY: `allocate` made the block with this layout, and no queued work uses it.
        unsafe { alloc::dealloc(pointer(base), layout) };
        Ok(())
    }

    pub(super) fn register(
        &mut self,
        device: ol_device_handle_t,
        base: usize,
        bytes: usize,
    ) -> Result<usize> {
        let (device, memory) = (self.gpu(device, "a registration"), Memory::Host);
        if bytes == 0 {
            misuse!("a registration of zero bytes");
        }
        self.registered.push(Registration { base, bytes, memory, device });
        Ok(base)
    }

    pub(super) fn unregister(&mut self, device: ol_device_handle_t, base: usize) -> Result {
        let device = self.gpu(device, "a registration");
        let mut ranges = self.registered.iter();
        let Some(index) = ranges.position(|range| (range.device, range.base) == (device, base))
        else {
            misuse!("{base:#x} is not registered with device {device}");
        };
        let range = self.registered.swap_remove(index);
        self.release(range, "unregistration");
        Ok(())
    }

    fn release(&mut self, block: Allocation, action: &str) {
        if let Some(queue) = self.queue_using(|address| block.contains(address)) {
            misuse!("{action} of {} bytes that work on queue {queue} has yet to use", block.bytes);
        }
        self.call.device = Some(block.device);
        self.call.detail = block.detail();
    }

    pub(super) fn allocation_at(&self, address: usize) -> Option<Allocation> {
        let (_, block) = self.allocations.range(..=address).next_back()?;
        block.contains(address).then_some(*block)
    }

    pub(super) fn memory_info(&self, inside: usize, key: ol_mem_info_t) -> Result<Answer> {
        let Some(block) = self.allocation_at(inside) else {
            return fail(ol_errc_t::OL_ERRC_NOT_FOUND, "address is not a known allocation");
        };
        let kind = match block.memory {
            Memory::Host => ol_alloc_type_t::OL_ALLOC_TYPE_HOST,
            Memory::Device => ol_alloc_type_t::OL_ALLOC_TYPE_DEVICE,
            Memory::Managed => ol_alloc_type_t::OL_ALLOC_TYPE_MANAGED,
        };
        Ok(match key {
            ol_mem_info_t::OL_MEM_INFO_DEVICE => {
                address(ol_device_impl_t::handle(block.device).addr())
            }
            ol_mem_info_t::OL_MEM_INFO_BASE => address(block.base),
            ol_mem_info_t::OL_MEM_INFO_SIZE => address(block.bytes),
            ol_mem_info_t::OL_MEM_INFO_TYPE => word(kind.0),
            _ => return unknown_key(key.0),
        })
    }
}
