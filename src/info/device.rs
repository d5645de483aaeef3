//! Queries about a [`Device`].

use std::slice;

use crate::runtime::host_memory::OWN_ALIGNMENT;
use crate::value::axes::from_axes;
use crate::value::error::error;
use crate::{Aspect, Device, FpConfig, MemoryOrder, MemoryScope, Range};

pub(super) const ORDERS: [MemoryOrder; 5] = {
    use MemoryOrder::*;
    [Relaxed, Acquire, Release, AcqRel, SeqCst]
};

/// The scopes that all of `devices` have. The system's needs memory that the host can share atomics in.
pub(super) fn scopes(devices: &[Device]) -> Vec<MemoryScope> {
    let aspects = [Aspect::UsmAtomicHostAllocations, Aspect::UsmAtomicSharedAllocations];
    let has_system = devices.iter().all(|device| aspects.iter().any(|&aspect| device.has(aspect)));
    let own =
        [MemoryScope::WorkItem, MemoryScope::SubGroup, MemoryScope::WorkGroup, MemoryScope::Device];
    own.into_iter().chain(has_system.then_some(MemoryScope::System)).collect()
}

/// Arithmetic is Rust's on every device.
fn fp_config(is_present: bool) -> Vec<FpConfig> {
    if is_present { FpConfig::ALL.to_vec() } else { Vec::new() }
}

fn lanes(device: &Device, lane_bytes: u32) -> u32 {
    (device.0.properties.vector_bytes / lane_bytes).max(1)
}

fn parent(device: &Device) -> crate::Result<Device> {
    device.parent().ok_or_else(|| {
        error!(Invalid, "{} is a whole device, and has no parent; ask only a sub-device", device.0)
    })
}

descriptors! {
    device: Device;
    /// Its name.
    Name: String = device.0.properties.name.clone();
    /// Who made it.
    Vendor: String = device.0.properties.vendor.clone();
    /// Its maker's PCI id.
    VendorId: u32 = device.0.properties.vendor_id;
    /// The version of its driver.
    DriverVersion: String = device.0.properties.driver_version.clone();
    /// The kind of hardware.
    DeviceType: crate::DeviceType = device.0.properties.device_type;
    /// The platform that it belongs to.
    Platform: crate::Platform = device.platform();
    /// Every aspect that it has.
    Aspects: Vec<Aspect> = device.0.properties.aspects.clone();
    /// Its cores or multiprocessors.
    MaxComputeUnits: u32 = device.0.properties.compute_units;
    /// Its clock, in megahertz.
    MaxClockFrequency: u32 = device.0.properties.clock_megahertz;
    /// The width of its pointers, which is the host's.
    AddressBits: u32 = usize::BITS;
    /// The most dimensions that a range can have.
    MaxWorkItemDimensions: u32 = 3;
    /// The most work-items in a group.
    MaxWorkGroupSize: usize = device.0.properties.max_group_size;
    /// The largest extent of a group in each of `D` dimensions.
    MaxWorkItemSizes<D>: Range<D> = Range(from_axes(device.0.properties.max_group_extent));
    /// Its memory, in bytes.
    GlobalMemSize: u64 = device.0.properties.global_memory;
    /// The largest buffer that it can hold, in bytes.
    MaxMemAllocSize: u64 = device.0.properties.max_allocation;
    /// The local memory that one group can have, in bytes.
    LocalMemSize: u64 = device.0.properties.local_memory as u64;
    /// The room for a kernel's arguments, in bytes. An accessor takes up to 64.
    MaxParameterSize: usize = device.0.properties.max_parameter_size;
    /// The size of its last cache, in bytes.
    GlobalMemCacheSize: u64 = device.0.properties.cache_size;
    /// What a [`Usm`](crate::Usm) allocation or a zeroed buffer is aligned to, in bits. A window
    /// needs no alignment.
    MemBaseAddrAlign: u32 = 8 * OWN_ALIGNMENT as u32;
    /// The version of its platform.
    Version: String = device.0.platform.properties.version.clone();
    /// The sizes that `reqd_sub_group_size` can ask for, from the least.
    SubGroupSizes: Vec<usize> = device.0.properties.sub_group_sizes.to_vec();
    /// The most sub-groups in a group.
    MaxNumSubGroups: u32 =
        device.0.properties.max_group_size.div_ceil(device.0.properties.sub_group_sizes[0]) as u32;
    /// The most groups in each of `D` dimensions. The runtime splits what the hardware cannot take
    /// at once, so only the number of work-items is limited.
    MaxWorkGroupRange<D>: Range<D> = Range([isize::MAX as usize; D]);
    /// The most groups in a launch, which is also the most work-items.
    MaxWorkGroupRangeSize: usize = isize::MAX as usize;
    /// The orders that its atomic operations have.
    AtomicMemoryOrderCapabilities: Vec<MemoryOrder> = ORDERS.to_vec();
    /// The scopes that its atomic operations have.
    AtomicMemoryScopeCapabilities: Vec<MemoryScope> = scopes(slice::from_ref(device));
    /// The orders that its fences have.
    AtomicFenceOrderCapabilities: Vec<MemoryOrder> = ORDERS.to_vec();
    /// The scopes that its fences have.
    AtomicFenceScopeCapabilities: Vec<MemoryScope> = scopes(slice::from_ref(device));
    /// What its `f16` arithmetic does. The `half` crate has no fused multiply-add.
    HalfFpConfig: Vec<FpConfig> =
        Vec::from_iter(fp_config(device.has(Aspect::Fp16)).into_iter().filter(|&it| it != FpConfig::Fma));
    /// What its `f32` arithmetic does.
    SingleFpConfig: Vec<FpConfig> = fp_config(true);
    /// What its `f64` arithmetic does.
    DoubleFpConfig: Vec<FpConfig> = fp_config(device.has(Aspect::Fp64));
    /// The lanes of `i8` in one of a work-item's registers.
    NativeVectorWidthChar: u32 = lanes(device, 1);
    /// The lanes of `i16` in one of a work-item's registers.
    NativeVectorWidthShort: u32 = lanes(device, 2);
    /// The lanes of `i32` in one of a work-item's registers.
    NativeVectorWidthInt: u32 = lanes(device, 4);
    /// The lanes of `i64` in one of a work-item's registers.
    NativeVectorWidthLong: u32 = lanes(device, 8);
    /// The lanes of `f16` in one of a work-item's registers.
    NativeVectorWidthHalf: u32 = lanes(device, 2);
    /// The lanes of `f32` in one of a work-item's registers.
    NativeVectorWidthFloat: u32 = lanes(device, 4);
    /// The lanes of `f64` in one of a work-item's registers.
    NativeVectorWidthDouble: u32 = lanes(device, 8);
    /// The most sub-devices that it can be divided into, or zero if it cannot be.
    PartitionMaxSubDevices: u32 = device.max_sub_devices();
    /// The device that it was divided from. For any other, the query is
    /// [`Errc::Invalid`](crate::Errc::Invalid).
    ParentDevice: Device = parent(device)?;
}
