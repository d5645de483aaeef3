//! What an adapter says about a platform and a device. None of it needs a context.

use super::api::Api;
use crate::backend::gpu::raw::{CallError, Called};
use crate::backend::gpu::table::Handle;
use crate::backend::gpu::{NVIDIA_TARGETS, amd};
use crate::backend::khronos::{
    Answers, Description, Images, Usm, ask_text, ask_value, ask_values, spirv_version,
};
use crate::value::properties::{
    Backend, DeviceProperties, DeviceType, Mechanism, PlatformProperties,
};

/// `ur_device_info_t`.
#[derive(Clone, Copy)]
enum Key {
    Type = 0,
    VendorId = 1,
    ComputeUnits = 3,
    MaxGroupExtent = 5,
    MaxGroupSize = 6,
    SingleFpConfig = 7,
    DoubleFpConfig = 9,
    FloatLanes = 22,
    ClockMegahertz = 25,
    AddressBits = 27,
    MaxAllocation = 28,
    MaxParameterSize = 41,
    CacheSize = 45,
    GlobalMemory = 46,
    LocalMemory = 51,
    IsLittleEndian = 55,
    IsAvailable = 56,
    HasCompiler = 57,
    IlVersions = 65,
    Name = 66,
    Vendor = 67,
    DriverVersion = 68,
    Version = 70,
    Extensions = 72,
    SubGroupSizes = 82,
    HostUsm = 83,
    DeviceUsm = 84,
    SharedUsm = 85,
    HasAtomic64 = 99,
}

// `ur_device_type_t` and `ur_device_fp_capability_flag_t`.
const GPU: u32 = 3;
const CPU: u32 = 4;
const CORRECTLY_ROUNDED_DIVIDE_SQRT: u32 = 1;
const DENORM: u32 = 1 << 5;

/// # Safety
///
/// The platform is live.
pub(super) unsafe fn describe_platform(
    api: &Api,
    platform: Handle,
    backend: Backend,
) -> Called<PlatformProperties> {
    let text = |key| {
        // SAFETY: the caller's promise; the call writes no more than it is told to.
        ask_text(|room, to, size| unsafe {
            api.call(|api| api.urPlatformGetInfo(platform, key, room, to, size))
        })
    };
    let ([name, vendor, version], mechanism) = ([1, 2, 3].map(text), Mechanism::Ur);
    Ok(PlatformProperties {
        backend,
        mechanism,
        name: name?,
        vendor: vendor.ok(),
        version: version.ok(),
    })
}

/// A live device.
pub(super) struct Queries(&'static Api, Handle);

impl Answers<Key> for Queries {
    fn about(&self, key: Key) -> impl Fn(usize, Handle, *mut usize) -> Called {
        // SAFETY: the device is live, and only the `ask_` functions call this, with the room they state.
        move |room, to, size| unsafe {
            self.0.call(|api| api.urDeviceGetInfo(self.1, key as u32, room, to, size))
        }
    }
}

impl Queries {
    /// # Safety
    ///
    /// The device came from `api`.
    pub(super) unsafe fn new(api: &'static Api, device: Handle) -> Self {
        Self(api, device)
    }

    fn flag(&self, key: Key) -> Called<bool> {
        ask_value(self.about(key)).map(|flag: u8| flag != 0)
    }

    pub(super) fn name(&self) -> Called<String> {
        self.text(Key::Name)
    }

    /// What the backend's own driver calls it.
    pub(super) fn native(&self) -> Called<usize> {
        let mut native = 0;
        // SAFETY: the device is live, and the call only writes its result.
        self.0.call(|api| unsafe { api.urDeviceGetNativeHandle(self.1, &raw mut native) })?;
        Ok(native)
    }

    /// Or the reason to skip the device.
    pub(super) fn describe(
        &self,
        backend: Backend,
        ordinal: Option<usize>,
    ) -> Result<Description, String> {
        let description = self.description(backend, ordinal).map_err(|cause| cause.as_reason())?;
        let has_usm = description.host_memory.is_offered() && self.usm(Key::DeviceUsm).is_offered();
        let takes_images =
            description.spirv_version.is_some() || matches!(description.images, Images::Native(_));
        if has_usm && takes_images {
            return Ok(description);
        }
        let lack = if has_usm { "takes no SPIR-V" } else { "has no unified shared memory" };
        let fix = match backend {
            Backend::OpenCl => "add `direct` to SYCL_MECHANISM",
            _ => "check its driver",
        };
        Err(format!("it {lack}, which Unified Runtime needs; {fix}"))
    }

    fn usm(&self, key: Key) -> Usm {
        Usm(self.short(key).unwrap_or(0).into())
    }

    fn description(&self, backend: Backend, ordinal: Option<usize>) -> Called<Description> {
        let mut properties = self.properties(ordinal)?;
        let images = match backend {
            Backend::Cuda => Images::Native(NVIDIA_TARGETS),
            Backend::Hip => {
                // Such as `gfx90a:sramecc+:xnack-`.
                let version = self.text(Key::Version)?;
                let processor = version.split(':').next().unwrap_or_default();
                properties.sub_group_sizes = amd::sub_group_sizes(processor);
                properties.sub_group_size = properties.sub_group_sizes[0];
                Images::Native(amd::targets(processor))
            }
            _ => Images::Spirv,
        };
        let floats = self.short(Key::SingleFpConfig)?;
        Ok(Description {
            properties,
            images,
            options: String::new(),
            is_available: self.flag(Key::IsAvailable)?,
            has_compiler: self.flag(Key::HasCompiler)?,
            is_little_endian: self.flag(Key::IsLittleEndian)?,
            address_bits: self.short(Key::AddressBits)?,
            has_fp64: self.short(Key::DoubleFpConfig).is_ok_and(|abilities| abilities != 0),
            has_atomic64: self.flag(Key::HasAtomic64)?,
            has_subnormals: floats & DENORM != 0,
            can_round_division: floats & CORRECTLY_ROUNDED_DIVIDE_SQRT != 0,
            extensions: self.text(Key::Extensions).unwrap_or_default(),
            spirv_version: spirv_version(&self.text(Key::IlVersions).unwrap_or_default()),
            sub_group_sizes: ask_values(4, self.about(Key::SubGroupSizes)).unwrap_or_default(),
            has_warps: false,
            host_memory: self.usm(Key::HostUsm),
            shared_memory: self.usm(Key::SharedUsm),
        })
    }

    fn properties(&self, ordinal: Option<usize>) -> Called<DeviceProperties> {
        let device_type = match self.short(Key::Type)? {
            CPU => DeviceType::Cpu,
            GPU => DeviceType::Gpu,
            _ => DeviceType::Accelerator,
        };
        let extents = ask_values(8, self.about(Key::MaxGroupExtent))?;
        let cause = || CallError {
            function: "urDeviceGetInfo",
            cause: "it has fewer than 3 dimensions".into(),
        };
        let lanes = self.short(Key::FloatLanes).ok().filter(|_| device_type == DeviceType::Cpu);
        Ok(DeviceProperties {
            device_type,
            name: self.name()?,
            vendor: self.text(Key::Vendor).ok(),
            vendor_id: self.short(Key::VendorId).ok(),
            driver_version: self.text(Key::DriverVersion).ok(),
            aspects: Vec::new(),
            compute_units: self.short(Key::ComputeUnits).ok().filter(|&units| units > 0),
            clock_megahertz: self.short(Key::ClockMegahertz).ok(),
            max_group_size: self.long(Key::MaxGroupSize)? as usize,
            max_group_extent: *extents.first_chunk().ok_or_else(cause)?,
            global_memory: self.long(Key::GlobalMemory).ok(),
            max_allocation: self.long(Key::MaxAllocation)?,
            local_memory: self.long(Key::LocalMemory)? as usize,
            max_parameter_size: self.long(Key::MaxParameterSize)? as usize,
            sub_group_sizes: &[32],
            sub_group_size: 32,
            vector_bytes: lanes.unwrap_or(0).saturating_mul(4),
            cache_size: self.long(Key::CacheSize).ok().filter(|&size| size > 0),
            ordinal,
        })
    }
}
