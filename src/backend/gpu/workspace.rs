//! The device memory in which a stream's launches finish their reductions, one launch at a time.

use super::device::Gpu;
use super::raw::RawQueue;
use crate::backend::{Address, Launch, MAX_REDUCTION_BYTES, Memory};
use crate::kernel::work_item::ReductionHeader;
use crate::value::axes::Axes;
use crate::value::error::{Errc, Result};
use crate::value::properties::UsmKind;

const COUNTER_BYTES: usize = 8;
/// Nearly a whole multiple of what a multiprocessor holds, whether the kernel's registers allow 2048,
/// 1536, 1280 or 1024. A last wave of few groups would leave the memory idle.
const THREADS_PER_UNIT: usize = 6144;
const GROUPS_PER_UNIT: usize = 32;

pub(super) struct Workspace {
    pub(super) memory: Address,
    counter: u32,
}

impl Workspace {
    pub(super) fn new(device: &Gpu, queue: RawQueue) -> Result<Self> {
        let memory = device.allocate(UsmKind::Device, COUNTER_BYTES + MAX_REDUCTION_BYTES, 8)?;
        // SAFETY: the stream frees the memory only after draining its queue. If the fill is refused,
        // nothing uses it.
        unsafe {
            queue.clear_words(device, memory, COUNTER_BYTES).map_err(|cause| {
                device.free(memory);
                cause.during(Errc::Runtime, format_args!("{device} cannot prepare a reduction"))
            })?;
        }
        Ok(Self::at(memory))
    }

    /// One in memory whose counters will be zero.
    pub(super) fn at(memory: Address) -> Self {
        Self { memory, counter: 0 }
    }

    /// How much of one `launch` uses.
    pub(super) fn bytes_for(device: &Gpu, launch: &Launch) -> usize {
        COUNTER_BYTES + grid_for(device, launch).iter().product::<usize>() * launch.reduction_bytes
    }

    pub(super) fn header(&self, grid: Axes) -> ReductionHeader {
        let grid = grid.map(|extent| extent as u32);
        ReductionHeader { workspace: self.memory.0, grid, counter: self.counter }
    }

    /// Call it once a launch with the last header is on the queue.
    pub(super) fn note_launched(&mut self) {
        self.counter ^= 1;
    }
}

/// The one grid that runs a reducing launch. It depends on nothing that varies between runs.
pub(super) fn grid_for(device: &Gpu, launch: &Launch) -> Axes {
    let per_unit = THREADS_PER_UNIT / launch.group_size.iter().product::<usize>();
    let mut room = (device.compute_units * per_unit.clamp(1, GROUPS_PER_UNIT))
        .min(MAX_REDUCTION_BYTES / launch.reduction_bytes.max(1));
    let (groups, most) = (launch.block.header().group_range, device.max_groups(launch.group_size));
    std::array::from_fn(|a| {
        let extent = groups[a].min(most[a]).min(room).max(1);
        room /= extent;
        extent
    })
}
