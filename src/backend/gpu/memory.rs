//! A device's allocations.
//!
//! Freeing waits for the whole device on CUDA, so a block that is dropped while the device is busy is
//! kept: for the next request of its size, or until the device is idle.

use std::collections::HashMap;
use std::sync::atomic::Ordering;

use super::device::Gpu;
use super::staging::Staging;
use crate::backend::{Address, Memory, Runs};
use crate::value::error::{Errc, Result};
use crate::value::properties::UsmKind;

/// The alignment that every driver's allocations have.
const DRIVER_ALIGNMENT: usize = 256;

#[derive(Clone, Copy)]
struct Block {
    base: Address,
    bytes: usize,
    kind: UsmKind,
}

#[derive(Default)]
pub(super) struct Blocks {
    /// By the aligned address that was handed out.
    live: HashMap<usize, Block>,
    dropped: Vec<Block>,
}

impl Gpu {
    fn allocate_from_driver(&self, kind: UsmKind, bytes: usize) -> Result<Address> {
        let memory = match kind {
            UsmKind::Device => "device",
            UsmKind::Host => "pinned host",
            UsmKind::Shared => "shared",
        };
        self.raw.allocate(kind, bytes).map_err(|cause| {
            let what = format!("{self} cannot allocate {bytes} bytes of {memory} memory (drop buffers, or use smaller ones)");
            cause.during(Errc::MemoryAllocation, what)
        })
    }

    /// Host memory that the device reaches directly. It is never freed.
    pub(super) fn allocate_pinned(&self, bytes: usize) -> Result<Address> {
        self.allocate_from_driver(UsmKind::Host, bytes)
    }

    /// Returns dropped blocks to the driver, unless that would have to wait.
    pub(super) fn release_dropped_if_idle(&self) {
        if self.in_flight.load(Ordering::Acquire) == 0 {
            self.release_dropped(&mut self.blocks.lock());
        }
    }

    /// It keeps the lock, or an allocation could fail for want of a block that is on its way back.
    fn release_dropped(&self, blocks: &mut Blocks) {
        for block in blocks.dropped.drain(..) {
            // SAFETY: it is a base address from the driver, and its last use has finished.
            if let Err(cause) = unsafe { self.raw.free(block.kind, block.base) } {
                tracing::warn!(device = %self, %cause, "memory could not be freed");
            }
        }
    }

    fn with_staging(&self, transfer: impl FnOnce(&mut Staging) -> Result<()>) -> Result<()> {
        let mut staging = self.staging.lock();
        match &mut *staging {
            Some(staging) => transfer(staging),
            None => transfer(staging.insert(Staging::new(self)?)),
        }
    }
}

impl Memory for Gpu {
    fn allocate(&self, kind: UsmKind, bytes: usize, alignment: usize) -> Result<Address> {
        let bytes = bytes + alignment.saturating_sub(DRIVER_ALIGNMENT);
        let mut blocks = self.blocks.lock();
        let allocate = || self.allocate_from_driver(kind, bytes);
        let base = match blocks
            .dropped
            .iter()
            .position(|block| (block.kind, block.bytes) == (kind, bytes))
        {
            Some(at) => blocks.dropped.swap_remove(at).base,
            None if blocks.dropped.is_empty() => allocate()?,
            None => allocate().or_else(|_| {
                self.release_dropped(&mut blocks);
                allocate()
            })?,
        };
        let aligned = base.plus(base.0.addr().next_multiple_of(alignment) - base.0.addr());
        blocks.live.insert(aligned.0.addr(), Block { base, bytes, kind });
        Ok(aligned)
    }

    unsafe fn free(&self, address: Address) {
        let mut blocks = self.blocks.lock();
        let block = blocks.live.remove(&address.0.addr());
        blocks.dropped.extend(block.filter(|_| !self.is_lost.load(Ordering::Acquire)));
        drop(blocks);
        self.release_dropped_if_idle();
    }

    unsafe fn upload(&self, host: Address, device: Address, runs: Runs<'_>) -> Result<()> {
        // SAFETY: the caller's promise.
        self.with_staging(|staging| unsafe { staging.upload(self, host, device, runs) })
    }

    unsafe fn download(&self, device: Address, host: Address, runs: Runs<'_>) -> Result<()> {
        // SAFETY: the caller's promise.
        self.with_staging(|staging| unsafe { staging.download(self, device, host, runs) })
    }

    unsafe fn zero(&self, device: Address, runs: Runs<'_>) -> Result<()> {
        // SAFETY: the caller's promise.
        self.with_staging(|staging| unsafe { staging.zero(self, device, runs) })
    }
}
