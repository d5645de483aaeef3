//! What a driver says about a platform and a device. None of it needs a context.

use super::api::Api;
use super::buffers::anchors_for;
use crate::backend::gpu::raw::{CallError, Called};
use crate::backend::gpu::table::Handle;
use crate::backend::khronos::{
    Answers, Description, Images, Usm, ask_bytes, ask_text, ask_values, has_word, spirv_version,
};
use crate::value::properties::{
    Backend, DeviceProperties, DeviceType, Mechanism, PlatformProperties,
};

/// `cl_device_info`.
#[derive(Clone, Copy)]
enum Key {
    Type = 0x1000,
    VendorId = 0x1001,
    ComputeUnits = 0x1002,
    MaxGroupSize = 0x1004,
    MaxGroupExtent = 0x1005,
    ClockMegahertz = 0x100c,
    AddressBits = 0x100d,
    MaxAllocation = 0x1010,
    MaxParameterSize = 0x1017,
    SingleFpConfig = 0x101b,
    CacheSize = 0x101e,
    GlobalMemory = 0x101f,
    LocalMemory = 0x1023,
    IsLittleEndian = 0x1026,
    IsAvailable = 0x1027,
    HasCompiler = 0x1028,
    Name = 0x102b,
    Vendor = 0x102c,
    DriverVersion = 0x102d,
    Version = 0x102f,
    Extensions = 0x1030,
    FloatLanes = 0x103a,
    LanguageVersion = 0x103d,
    IlVersions = 0x105b,
    LanguageVersions = 0x1066,
    NvidiaGeneration = 0x4000,
    SubGroupSizes = 0x4108,
    HostUsm = 0x4190,
    DeviceUsm = 0x4191,
    SharedUsm = 0x4192,
}

// `cl_device_type` and `cl_device_fp_config`.
const CPU: u64 = 1 << 1;
const GPU: u64 = 1 << 2;
const DENORM: u64 = 1;
const CORRECTLY_ROUNDED_DIVIDE_SQRT: u64 = 1 << 7;
/// A `cl_name_version` starts with a version, whose major number is above these bits.
const NAME_VERSION_BYTES: usize = 68;
const MINOR_AND_PATCH_BITS: u32 = 22;
/// The first of NVIDIA's generations in which a warp's lanes can wait for each other.
const VOLTA: u32 = 7;

/// # Safety
///
/// The platform is live.
pub(super) unsafe fn describe_platform(api: &Api, platform: Handle) -> Called<PlatformProperties> {
    let text = |key| {
        ask_text(|room, to, size| {
            // SAFETY: the caller's promise; the call writes no more than it is told to.
            api.call(|api| unsafe { api.clGetPlatformInfo(platform, key, room, to, size) })
        })
    };
    let [version, name, vendor] = [0x0901, 0x0902, 0x0903].map(text);
    let (backend, mechanism) = (Backend::OpenCl, Mechanism::Direct);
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
            self.0.call(|api| api.clGetDeviceInfo(self.1, key as u32, room, to, size))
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

    pub(super) fn name(&self) -> Called<String> {
        self.text(Key::Name)
    }

    /// Or the reason to skip the device.
    pub(super) fn describe(&self, ordinal: usize) -> Result<Description, String> {
        let version = self.text(Key::Version).map_err(|cause| cause.as_reason())?;
        if ["OpenCL 1.0", "OpenCL 1.1"].iter().any(|old| version.starts_with(old)) {
            return Err(format!("its driver offers {version}; install one for 1.2 or later"));
        }
        self.description(ordinal).map_err(|cause| cause.as_reason())
    }

    fn description(&self, ordinal: usize) -> Called<Description> {
        let (properties, extensions) = (self.properties(ordinal)?, self.text(Key::Extensions)?);
        let usm = |key| match has_word(&extensions, "cl_intel_unified_shared_memory") {
            true => Usm(self.long(key).unwrap_or(0)),
            false => Usm::default(),
        };
        let has_usm = usm(Key::HostUsm).is_offered() && usm(Key::DeviceUsm).is_offered();
        let [host_memory, shared_memory] = [Key::HostUsm, Key::SharedUsm]
            .map(|key| if has_usm { usm(key) } else { Usm::default() });
        let spirv_version = spirv_version(&self.text(Key::IlVersions).unwrap_or_default());
        let (images, options) = match (has_usm, spirv_version) {
            (true, Some(_)) => (Images::Spirv, String::new()),
            (true, None) => (Images::Source { anchors: 0 }, self.source_options()),
            (false, _) => {
                let anchors = anchors_for(properties.max_parameter_size);
                (Images::Source { anchors }, self.source_options())
            }
        };
        let floats = self.long(Key::SingleFpConfig)?;
        Ok(Description {
            properties,
            images,
            options,
            is_available: self.short(Key::IsAvailable)? != 0,
            has_compiler: self.short(Key::HasCompiler)? != 0,
            is_little_endian: self.short(Key::IsLittleEndian)? != 0,
            address_bits: self.short(Key::AddressBits)?,
            has_fp64: has_word(&extensions, "cl_khr_fp64"),
            has_atomic64: has_word(&extensions, "cl_khr_int64_base_atomics"),
            has_subnormals: floats & DENORM != 0,
            can_round_division: floats & CORRECTLY_ROUNDED_DIVIDE_SQRT != 0,
            spirv_version,
            sub_group_sizes: ask_values(8, self.about(Key::SubGroupSizes)).unwrap_or_default(),
            has_warps: has_word(&extensions, "cl_nv_device_attribute_query")
                && self.short(Key::NvidiaGeneration).is_ok_and(|major| major >= VOLTA),
            host_memory,
            shared_memory,
            extensions,
        })
    }

    /// The latest OpenCL C, for its fences. Some compilers print their warnings, so there are none.
    fn source_options(&self) -> String {
        let listed = ask_bytes(self.about(Key::LanguageVersions)).unwrap_or_default();
        let major = |entry: &[u8; NAME_VERSION_BYTES]| {
            u32::from_le_bytes([entry[0], entry[1], entry[2], entry[3]]) >> MINOR_AND_PATCH_BITS
        };
        let stated = self.text(Key::LanguageVersion).unwrap_or_default();
        match listed.as_chunks().0.iter().map(major).max() {
            Some(3..) => "-w -cl-std=CL3.0",
            _ if stated.starts_with("OpenCL C 2.") => "-w -cl-std=CL2.0",
            _ => "-w -cl-std=CL1.2",
        }
        .into()
    }

    fn properties(&self, ordinal: usize) -> Called<DeviceProperties> {
        let device_type = match self.long(Key::Type)? {
            kind if kind & CPU != 0 => DeviceType::Cpu,
            kind if kind & GPU != 0 => DeviceType::Gpu,
            _ => DeviceType::Accelerator,
        };
        let extents = ask_values(8, self.about(Key::MaxGroupExtent))?;
        let cause = || CallError {
            function: "clGetDeviceInfo",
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
            sub_group_sizes: &[],
            sub_group_size: 0,
            vector_bytes: lanes.unwrap_or(0).saturating_mul(4),
            cache_size: self.long(Key::CacheSize).ok().filter(|&size| size > 0),
            ordinal: Some(ordinal),
        })
    }
}
