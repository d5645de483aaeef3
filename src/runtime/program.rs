//! Kernels that are loaded on a device, and whether a device can run one at all.

use std::hash::BuildHasherDefault;
use std::sync::LazyLock;

use dashmap::DashMap;
use parking_lot::Mutex;

use super::discovery::DeviceRecord;
use super::images;
use super::room::with_room_on;
use crate::backend::{Format, KernelHandle};
use crate::kernel::entry::{Descriptor, Mixer};
use crate::value::axes::as_written;
use crate::value::error::{Result, error};

#[derive(Clone, Copy)]
pub(super) struct Loaded {
    pub(super) handle: KernelHandle,
    /// The largest group to use when the launch has no local memory.
    pub(super) max_group_size: usize,
}

/// Loads `kernel` on first use. A failure is not remembered, so the next launch tries again.
pub(super) fn load(device: &'static DeviceRecord, kernel: &Descriptor) -> Result<Loaded> {
    /// By the device's address, and the two halves of the kernel's key.
    type Kernels = DashMap<(u64, u64, u64), Loaded, BuildHasherDefault<Mixer>>;
    static KERNELS: LazyLock<Kernels> = LazyLock::new(DashMap::default);
    static LOADING: Mutex<()> = Mutex::new(());

    check_required_size(device, kernel)?;
    let Format::Image(targets) = device.driver.format() else {
        let max_group_size = device.properties.max_group_size;
        return Ok(Loaded { handle: KernelHandle::default(), max_group_size });
    };
    let key =
        (std::ptr::from_ref(device).addr() as u64, (kernel.key >> 64) as u64, kernel.key as u64);
    let known = || KERNELS.get(&key).map(|loaded| *loaded);
    if let Some(loaded) = known() {
        return Ok(loaded);
    }
    // Programs are never unloaded, so none is loaded twice. Only first launches wait here.
    let _loading = LOADING.lock();
    if let Some(loaded) = known() {
        return Ok(loaded);
    }
    let _span = tracing::debug_span!("load", kernel = kernel.attributes.source.name).entered();
    let (code, symbol) = images::find(kernel, targets, device)?;
    let handle = device.driver.load(code, symbol)?;
    let max_group_size = with_room_on(device, || device.driver.max_group_size(handle, 0))?;
    Ok(*KERNELS.entry(key).insert(Loaded { handle, max_group_size }))
}

pub(crate) fn max_group_size(
    device: &'static DeviceRecord,
    kernel: &Descriptor,
    local_bytes: usize,
) -> Result<usize> {
    let loaded = load(device, kernel)?;
    check_local_memory(device, local_bytes)?;
    match kernel.attributes.required_size {
        Some(size) => Ok(size.iter().product()),
        None if local_bytes == 0 => Ok(loaded.max_group_size),
        None => with_room_on(device, || device.driver.max_group_size(loaded.handle, local_bytes)),
    }
}

pub(super) fn check_local_memory(device: &DeviceRecord, bytes: usize) -> Result<()> {
    let limit = device.properties.local_memory;
    if bytes <= limit {
        return Ok(());
    }
    Err(error!(
        MemoryAllocation,
        "the kernel asks for {bytes} bytes of local memory a group, and {device} has {limit}; \
         use smaller tiles"
    ))
}

fn check_required_size(device: &DeviceRecord, kernel: &Descriptor) -> Result<()> {
    let Some(size) = kernel.attributes.required_size else { return Ok(()) };
    let dimensions = kernel.dimensions;
    super::shape::check_group_fits(size, dimensions, device).map_err(|limit| {
        error!(
            KernelNotSupported,
            "kernel `{}` requires work-groups of {:?}, but {limit}; lower `reqd_work_group_size`",
            kernel.attributes.source.name,
            as_written(size, dimensions)
        )
    })
}
