//! What the driver says about a device. None of it needs a context.

use std::ffi::{CStr, c_int};

use super::context::Context;
use crate::backend::gpu::raw::Called;
use crate::backend::gpu::{Abilities, MAX_LOCAL_MEMORY, NVIDIA_TARGETS};
use crate::backend::{COMMON_ASPECTS, MAX_PARAMETER_SIZE};
use crate::value::axes::Axes;
use crate::value::properties::{Aspect, Backend, DeviceProperties, DeviceType};

pub(super) const VENDOR: &str = "NVIDIA";
const VENDOR_ID: u32 = 0x10de;

/// `CUdevice_attribute`.
#[derive(Clone, Copy)]
pub(super) enum Attribute {
    MaxGroupSize = 1,
    MaxGroupX = 2,
    MaxGroupY = 3,
    MaxGroupZ = 4,
    MaxGridX = 5,
    MaxGridY = 6,
    MaxGridZ = 7,
    SharedMemory = 8,
    MaxPitch = 11,
    ClockKilohertz = 13,
    Multiprocessors = 16,
    ComputeMode = 20,
    L2CacheSize = 38,
    CapabilityMajor = 75,
    CapabilityMinor = 76,
    HostNativeAtomics = 86,
    ConcurrentManagedAccess = 89,
    OptInSharedMemory = 97,
}

impl Context {
    pub(super) fn attribute(&self, attribute: Attribute) -> Called<usize> {
        let (mut value, attribute) = (0, attribute as c_int);
        // SAFETY: the call only writes its result.
        self.api.call(|api| unsafe {
            api.cuDeviceGetAttribute(&raw mut value, attribute, self.device)
        })?;
        Ok(value.try_into().unwrap_or(0))
    }

    fn axes(&self, [x, y, z]: [Attribute; 3]) -> Called<Axes> {
        Ok([self.attribute(x)?, self.attribute(y)?, self.attribute(z)?])
    }

    pub(super) fn name(&self) -> Called<String> {
        let mut name = [0u8; 256];
        // SAFETY: the call writes no more than it is told to.
        self.api.call(|api| unsafe {
            api.cuDeviceGetName(name.as_mut_ptr().cast(), 255, self.device)
        })?;
        Ok(CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into_owned())
    }

    /// In lower-case hexadecimal.
    pub(super) fn uuid(&self) -> Called<String> {
        let mut uuid = [0; 16];
        // SAFETY: the call only writes its result.
        self.api.call(|api| unsafe { api.cuDeviceGetUuid(&raw mut uuid, self.device) })?;
        Ok(format!("{:032x}", u128::from_be_bytes(uuid)))
    }

    pub(super) fn describe(&self, driver_version: c_int) -> Called<(DeviceProperties, Abilities)> {
        use Attribute::*;
        let mut memory = 0;
        // SAFETY: the call only writes its result.
        self.api.call(|api| unsafe { api.cuDeviceTotalMem_v2(&raw mut memory, self.device) })?;
        let aspects =
            [Aspect::Gpu, Aspect::Atomic64, Aspect::UsmSharedAllocations, Aspect::QueueProfiling];
        let optional = |attribute| self.attribute(attribute).ok().map(|value| value as u32);
        let mut properties = DeviceProperties {
            device_type: DeviceType::Gpu,
            name: self.name()?,
            vendor: Some(VENDOR.into()),
            vendor_id: Some(VENDOR_ID),
            driver_version: Some(driver_version.to_string()),
            aspects: [&aspects[..], &COMMON_ASPECTS].concat(),
            compute_units: optional(Multiprocessors),
            clock_megahertz: optional(ClockKilohertz).map(|rate| rate / 1000),
            max_group_size: self.attribute(MaxGroupSize)?,
            max_group_extent: self.axes([MaxGroupX, MaxGroupY, MaxGroupZ])?,
            global_memory: Some(memory as u64),
            max_allocation: memory as u64,
            local_memory: self.attribute(SharedMemory)?.min(MAX_LOCAL_MEMORY as usize),
            max_parameter_size: MAX_PARAMETER_SIZE,
            sub_group_sizes: &[32],
            sub_group_size: 32,
            vector_bytes: 0,
            cache_size: None,
            ordinal: None,
        };
        self.add_details(&mut properties);
        let abilities = Abilities {
            backend: Backend::Cuda,
            max_grid: self.axes([MaxGridX, MaxGridY, MaxGridZ])?,
            max_pitch: self.attribute(MaxPitch).unwrap_or(0),
            targets: NVIDIA_TARGETS,
            reaches_host: true,
            has_full_events: false,
            events_hide_failures: false,
        };
        Ok((properties, abilities))
    }

    /// Adds what only this driver tells, whichever mechanism reaches the device.
    pub(in crate::backend) fn add_details(&self, properties: &mut DeviceProperties) {
        properties.ordinal = self.device.try_into().ok();
        properties.cache_size = self.attribute(Attribute::L2CacheSize).ok().map(|size| size as u64);
        // Both mechanisms opt in to more than the usual 48 KiB.
        let opt_in = self.attribute(Attribute::OptInSharedMemory).unwrap_or(0);
        properties.local_memory =
            properties.local_memory.max(opt_in.min(MAX_LOCAL_MEMORY as usize));
        let has = |attribute| self.attribute(attribute).is_ok_and(|value| value == 1);
        if has(Attribute::HostNativeAtomics) {
            properties.aspects.push(Aspect::UsmAtomicHostAllocations);
        }
        if has(Attribute::ConcurrentManagedAccess) {
            properties.aspects.push(Aspect::UsmAtomicSharedAllocations);
        } else {
            // The host would fault on such memory while any kernel runs, whatever that kernel uses.
            properties.aspects.retain(|&aspect| aspect != Aspect::UsmSharedAllocations);
        }
    }
}
