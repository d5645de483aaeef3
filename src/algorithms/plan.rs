//! How an algorithm divides its work on a device.
//!
//! Each cuts its input into tiles, one to a group. On a GPU a group has many work-items, which share
//! the tile through local memory. The CPU pays for each barrier, so there a group is one work-item,
//! which runs through a longer tile alone. That form also serves where a tile would not fit.

use std::alloc::Layout;

use crate::accessor::ReadWrite;
use crate::backend::{Format, spirv};
use crate::buffer::Buffer;
use crate::data::Pod;
use crate::launchable::Kernel;
use crate::queue::Queue;
use crate::recording::Recorder;
use crate::runtime::area::Mode;
use crate::runtime::host_memory::HostMemory;
use crate::runtime::storage::Place;
use crate::value::error::Result;
use crate::value::range::NdRange;
use crate::window::Window;

/// More local memory than group algorithms, a look-back's counts and alignment take between them.
pub(super) const RESERVED_BYTES: usize = 2048;

/// The width of the sub-groups, if groups of `size` suit the device, and it has the local memory
/// that `local_bytes` asks for that width.
pub(super) fn sub_groups(
    queue: &Queue,
    size: usize,
    local_bytes: impl Fn(usize) -> usize,
) -> Option<usize> {
    let device = &queue.device().0.properties;
    let width = (!queue.device().is_cpu()).then_some(device.sub_group_size);
    #[cfg(test)]
    let width = super::tests::forced_width().or(width);
    let emulation = match queue.device().0.driver.format() {
        Format::Image([spirv::TARGET]) => spirv::EMULATION_BYTES,
        _ => 0,
    };
    let room = device.local_memory.saturating_sub(emulation);
    width.filter(|&width| size <= device.max_group_size && local_bytes(width) <= room)
}

/// The length of a lone work-item's tile, which it can read a second time from the cache.
pub(super) const fn lone_tile<T>() -> usize {
    (128usize << 10).div_ceil(if size_of::<T>() < 4 { 4 } else { size_of::<T>() })
}

/// Launches `count` groups of `size`.
pub(super) fn launch(
    steps: &Recorder,
    count: usize,
    size: usize,
    kernel: impl Kernel<Space = NdRange>,
) -> Result<()> {
    #[cfg(test)]
    let kernel = super::tests::WithForcedWidth(kernel);
    steps.parallel_for(NdRange::new(count.saturating_mul(size), size), kernel)
}

/// Memory that only `queue` uses, and whose first use overwrites it, with `no_init`.
pub(super) fn scratch<T: Pod>(queue: &Queue, length: usize) -> Result<Buffer<T>> {
    if Place::of(queue.device().0) == Place::Host {
        return Buffer::zeroed(length);
    }
    // Clearing the host's copy could take longer than the whole algorithm.
    // SAFETY: the device works in its own copy, and `no_init` uploads nothing.
    let unused = unsafe { HostMemory::unwritten(Layout::new::<T>(), length) }?;
    Ok(Buffer::in_memory(unused, length.into()))
}

/// Lets a kernel read `window` as [`Shared`](crate::Shared) memory, so that code which copies
/// between global and local memory needs only one type.
///
/// # Safety
///
/// The kernel does not write through it.
pub(super) unsafe fn read_as_shared<T: Pod>(window: &Window<T>) -> ReadWrite<T> {
    ReadWrite { window: window.clone(), intent: Mode::Read.into() }
}

/// Zeros that are made by a step, so that each replay makes them again.
pub(super) fn zeros<T: Pod>(steps: &Recorder, length: usize) -> Result<Buffer<T>> {
    let words = scratch(&steps.queue, length)?;
    steps.memset(&words, 0)?;
    Ok(words)
}
