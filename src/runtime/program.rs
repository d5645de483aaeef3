//! Kernels that are loaded on a device, and whether a device can run one at all.

use std::hash::BuildHasherDefault;
use std::sync::{LazyLock, OnceLock};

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
pub(crate) struct Loaded {
    pub(super) handle: KernelHandle,
    /// The largest group to use when the launch has no local memory.
    pub(super) max_group_size: usize,
    /// The local memory that its image keeps for itself.
    reserved_bytes: usize,
    pub(super) prints: bool,
}

/// Loads `kernel` on first use. A failure is not remembered, so the next launch tries again.
#[inline]
pub(crate) fn load(device: &'static DeviceRecord, kernel: &Descriptor) -> Result<Loaded> {
    const SLOTS: usize = 512;
    /// The first kernel to hash to each slot, which is found again without a lock or a check.
    static FIRST: [OnceLock<(&DeviceRecord, u128, Loaded)>; SLOTS] =
        [const { OnceLock::new() }; SLOTS];

    let slot = &FIRST[(kernel.key as usize).wrapping_add(device.index) % SLOTS];
    match slot.get() {
        Some(&(owner, key, loaded)) if owner == device && key == kernel.key => Ok(loaded),
        _ => check_and_load(device, kernel)
            .inspect(|&loaded| _ = slot.set((device, kernel.key, loaded))),
    }
}

fn check_and_load(device: &'static DeviceRecord, kernel: &Descriptor) -> Result<Loaded> {
    /// By the device's address, and the two halves of the kernel's key.
    type Kernels = DashMap<(u64, u64, u64), Loaded, BuildHasherDefault<Mixer>>;
    static KERNELS: LazyLock<Kernels> = LazyLock::new(DashMap::default);
    static LOADING: Mutex<()> = Mutex::new(());

    check_options(device, kernel)?;
    let Format::Image(targets) = device.driver.format() else {
        let max_group_size = device.properties.max_group_size;
        return Ok(Loaded {
            handle: KernelHandle::default(),
            max_group_size,
            reserved_bytes: 0,
            prints: false,
        });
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
    let (image, code) = images::find(kernel, targets, device)?;
    let handle = device.driver.load(code, image.symbol)?;
    let max_group_size = with_room_on(device, || device.driver.max_group_size(handle, 0))?;
    Ok(*KERNELS.entry(key).insert(Loaded {
        handle,
        max_group_size,
        reserved_bytes: image.local_bytes,
        prints: image.prints,
    }))
}

/// Whether `kernel` could be launched on `device`, as far as can be told without loading it.
pub(crate) fn is_compatible(device: &DeviceRecord, kernel: &Descriptor) -> bool {
    check_options(device, kernel).is_ok()
        && match device.driver.format() {
            Format::PlainRust => true,
            Format::Image(targets) => images::find(kernel, targets, device).is_ok(),
        }
}

pub(crate) fn sub_group_size(device: &DeviceRecord, kernel: &Descriptor) -> usize {
    kernel.attributes.sub_group_size.unwrap_or(device.properties.sub_group_size)
}

pub(crate) fn max_group_size(
    device: &'static DeviceRecord,
    kernel: &Descriptor,
    local_bytes: usize,
) -> Result<usize> {
    let loaded = load(device, kernel)?;
    let local_bytes = loaded.check_local_memory(device, local_bytes)?;
    match kernel.attributes.required_size {
        Some(size) => Ok(size.iter().product()),
        None if local_bytes == 0 => Ok(loaded.max_group_size),
        None => with_room_on(device, || device.driver.max_group_size(loaded.handle, local_bytes)),
    }
}

impl Loaded {
    /// All the local memory of a launch whose arguments ask for `bytes`, if the device has that much.
    pub(super) fn check_local_memory(&self, device: &DeviceRecord, bytes: usize) -> Result<usize> {
        let (limit, total) =
            (device.properties.local_memory, bytes.saturating_add(self.reserved_bytes));
        if total <= limit {
            return Ok(total);
        }
        let more = match self.reserved_bytes {
            0 => String::new(),
            reserved => format!(" (and {reserved} for its group algorithms and reductions)"),
        };
        Err(error!(
            MemoryAllocation,
            "the kernel asks for {bytes} bytes of local memory a group{more}, and {device} has \
             {limit}; use smaller tiles"
        ))
    }
}

fn check_options(device: &DeviceRecord, kernel: &Descriptor) -> Result<()> {
    let (name, properties) = (kernel.attributes.source.name, &device.properties);
    if let Some(aspect) =
        kernel.attributes.aspects.iter().find(|it| !properties.aspects.contains(it))
    {
        return Err(error!(
            KernelNotSupported,
            "kernel `{name}` needs the aspect `{aspect}`, which {device} lacks; choose a device with \
             `aspect_selector`"
        ));
    }
    let sizes = properties.sub_group_sizes;
    if let Some(size) = kernel.attributes.sub_group_size.filter(|size| !sizes.contains(size)) {
        return Err(error!(
            KernelNotSupported,
            "kernel `{name}` requires sub-groups of {size}, and {device} has {sizes:?}; change \
             `reqd_sub_group_size`, or leave it out"
        ));
    }
    let Some(size) = kernel.attributes.required_size else { return Ok(()) };
    let dimensions = kernel.dimensions;
    super::shape::check_group_fits(size, dimensions, device).map_err(|limit| {
        error!(
            KernelNotSupported,
            "kernel `{name}` requires work-groups of {:?}, but {limit}; lower `reqd_work_group_size`",
            as_written(size, dimensions)
        )
    })
}
