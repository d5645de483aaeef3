//! What a driver says about a device, and what is made of that.

use super::compiler::Compiler;
use super::device::Device;
use super::interface::Interface;
use super::quirks::Quirks;
use crate::backend::cache::Cache;
use crate::backend::gpu::{ALIGNMENT, Abilities, Gpu, MAX_LOCAL_MEMORY};
use crate::backend::spirv::{self, Features, SubGroups};
use crate::backend::{COMMON_ASPECTS, Driver, MAX_PARAMETER_SIZE, instruction_sets};
use crate::kernel::abi::{SPIRV_FLAG_BYTES, SPIRV_TAIL_WORDS};
use crate::kernel::work_item::Header;
use crate::value::properties::{Aspect, Backend, DeviceProperties, DeviceType, PlatformProperties};

/// The local memory that is left to the driver, which may keep variables of its own there.
const DRIVER_LOCAL_BYTES: usize = 256;
const SUB_GROUP_SIZE: usize = 32;
/// Images read a group's id in 32 bits, and NVIDIA's hardware has 16 for the later axes.
const MAX_GRID: [usize; 3] = [i32::MAX as usize, 65_535, 65_535];
const SUB_GROUP_EXTENSIONS: [&str; 3] =
    ["cl_intel_subgroups", "cl_khr_subgroup_ballot", "cl_intel_required_subgroup_size"];

/// The form in which the driver gets kernels.
#[derive(Clone, Copy)]
pub(in crate::backend) enum Images {
    Spirv,
    /// As [`spirv::Kernel::opencl_c`] prints them.
    Source {
        anchors: usize,
    },
    /// Those of these targets, as they are.
    Native(&'static [&'static str]),
}

/// What a device can do with one kind of allocation. Both interfaces have the same bits.
#[derive(Clone, Copy, Default)]
pub(in crate::backend) struct Usm(pub(in crate::backend) u64);

impl Usm {
    pub(in crate::backend) fn is_offered(self) -> bool {
        self.0 & 1 != 0
    }

    fn is_concurrent(self) -> bool {
        self.0 & 4 != 0
    }

    fn has_concurrent_atomics(self) -> bool {
        self.0 & 8 != 0
    }
}

pub(in crate::backend) struct Description {
    /// With the driver's own limits, and no aspects.
    pub(in crate::backend) properties: DeviceProperties,
    pub(in crate::backend) images: Images,
    /// What the driver's compiler is told, besides how to round.
    pub(in crate::backend) options: String,
    pub(in crate::backend) is_available: bool,
    pub(in crate::backend) has_compiler: bool,
    pub(in crate::backend) is_little_endian: bool,
    pub(in crate::backend) address_bits: u32,
    pub(in crate::backend) has_fp64: bool,
    pub(in crate::backend) has_atomic64: bool,
    pub(in crate::backend) has_subnormals: bool,
    pub(in crate::backend) can_round_division: bool,
    pub(in crate::backend) extensions: String,
    pub(in crate::backend) spirv_version: Option<(u32, u32)>,
    pub(in crate::backend) sub_group_sizes: Vec<usize>,
    /// Whether OpenCL C reaches NVIDIA's warps through inline PTX, and their lanes can wait for each other.
    pub(in crate::backend) has_warps: bool,
    pub(in crate::backend) host_memory: Usm,
    pub(in crate::backend) shared_memory: Usm,
}

pub(in crate::backend) fn has_word(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

/// The latest in a list such as `SPIR-V_1.0 SPIR-V_1.1`.
pub(in crate::backend) fn spirv_version(list: &str) -> Option<(u32, u32)> {
    let parse = |word: &str| {
        let (major, minor) = word.strip_prefix("SPIR-V_")?.split_once('.')?;
        Some((major.parse().ok()?, minor.parse().ok()?))
    };
    list.split_whitespace().filter_map(parse).max()
}

impl Description {
    fn is_cpu(&self) -> bool {
        self.properties.device_type == DeviceType::Cpu
    }

    fn quirks(&self, platform: &PlatformProperties) -> Quirks {
        Quirks::of(platform, self.is_cpu())
    }

    /// The reason to skip a device on which kernels could not compute as Rust does.
    fn check(&self) -> Result<(), String> {
        // Such an image states its own rounding.
        let is_native = matches!(self.images, Images::Native(_));
        let needs = [
            (self.is_available, "it is not available"),
            (self.has_compiler, "its driver has no compiler"),
            (self.address_bits == 64, "its addresses are not of 64 bits"),
            (self.is_little_endian, "it is big-endian"),
            (self.has_atomic64, "it lacks 64-bit atomics (cl_khr_int64_base_atomics)"),
            (is_native || self.has_subnormals, "it flushes subnormal floats to zero"),
            // A processor's own instructions round correctly.
            (
                is_native || self.can_round_division || self.is_cpu(),
                "it cannot round division and square roots correctly",
            ),
        ];
        match needs.into_iter().find(|(is_met, _)| !is_met) {
            Some((_, lack)) => Err(format!("{lack}; use another driver or device")),
            None => Ok(()),
        }
    }

    pub(in crate::backend) fn compiler(
        &self,
        platform: &PlatformProperties,
        cache: Option<&'static Cache>,
    ) -> Compiler {
        let rounding = match (self.can_round_division, platform.backend) {
            (true, Backend::OpenCl) => " -cl-fp32-correctly-rounded-divide-sqrt",
            (true, Backend::LevelZero) => " -ze-fp32-correctly-rounded-divide-sqrt",
            _ => "",
        };
        let options = [&self.options, rounding].concat();
        let Quirks { scopes_need_version_2, .. } = self.quirks(platform);
        let DeviceProperties { name, vendor_id, driver_version, vector_bytes, .. } =
            &self.properties;
        let PlatformProperties { backend, name: platform, version, .. } = platform;
        let mut identity = format!(
            "{:?}",
            (
                backend,
                platform,
                version,
                name,
                vendor_id,
                driver_version,
                vector_bytes,
                &self.extensions
            )
        );
        // Machines share home folders, and one processor's name can stand for several instruction sets.
        if self.is_cpu() {
            identity += &format!("{:?}", instruction_sets::supported());
        }
        Compiler { options, scopes_need_version_2, identity, cache }
    }

    fn features(&self, platform: &PlatformProperties) -> Features {
        let has_sub_groups = matches!(self.images, Images::Spirv)
            && self.spirv_version >= Some((1, 3))
            && SUB_GROUP_EXTENSIONS.iter().all(|needed| has_word(&self.extensions, needed));
        let sub_groups = match self.images {
            Images::Source { .. } if self.has_warps => SubGroups::Warps,
            _ if has_sub_groups => SubGroups::Sized(self.sub_group_sizes.clone()),
            _ => SubGroups::None,
        };
        let quirks = self.quirks(platform);
        Features {
            has_fp64: self.has_fp64,
            has_any_barriers: !quirks.mistakes_barriers,
            vector_lanes: self.is_cpu().then_some(self.properties.vector_bytes as usize / 4),
            group_stack: quirks.group_stack,
            sub_groups,
        }
    }

    fn aspects(&self) -> Vec<Aspect> {
        let kind = match self.properties.device_type {
            DeviceType::Cpu => Aspect::Cpu,
            DeviceType::Gpu => Aspect::Gpu,
            DeviceType::Accelerator => Aspect::Accelerator,
        };
        let (host, shared) = (self.host_memory, self.shared_memory);
        // The host may use one window of an allocation while a kernel uses another.
        let has_shared = shared.is_offered() && (shared.is_concurrent() || self.is_cpu());
        let optional = [
            (Aspect::Fp64, self.has_fp64),
            (Aspect::UsmHostAllocations, host.is_offered()),
            (Aspect::UsmAtomicHostAllocations, host.has_concurrent_atomics()),
            (Aspect::UsmSharedAllocations, has_shared),
            (Aspect::UsmAtomicSharedAllocations, has_shared && shared.has_concurrent_atomics()),
        ];
        let mut aspects =
            [&[kind, Aspect::Atomic64, Aspect::QueueProfiling][..], &COMMON_ASPECTS].concat();
        aspects.retain(|aspect| optional.iter().all(|(other, _)| other != aspect));
        aspects.extend(optional.into_iter().filter(|(_, has)| *has).map(|(aspect, _)| aspect));
        aspects
    }

    /// The limits that are left to a program's kernels.
    fn limits(&self, platform: &PlatformProperties) -> DeviceProperties {
        let mut own = self.properties.clone();
        // The address of local memory is an argument too.
        let mut kept_words = 1;
        if !matches!(self.images, Images::Native(_)) {
            own.max_group_size = own.max_group_size.min(spirv::MAX_GROUP_SIZE);
            own.local_memory =
                own.local_memory.saturating_sub(SPIRV_FLAG_BYTES + DRIVER_LOCAL_BYTES);
            (own.sub_group_sizes, own.sub_group_size) = (spirv::SUB_GROUP_SIZES, SUB_GROUP_SIZE);
            kept_words += SPIRV_TAIL_WORDS;
        }
        if let Images::Source { anchors: anchors @ 1.. } = self.images {
            kept_words += 1 + anchors;
        }
        own.max_group_extent = own.max_group_extent.map(|extent| extent.min(own.max_group_size));
        own.local_memory = own.local_memory.min(MAX_LOCAL_MEMORY as usize);
        own.max_allocation = own.max_allocation.saturating_sub(ALIGNMENT as u64);
        let room = own.max_parameter_size.saturating_sub(size_of::<Header>() + 8 * kept_words);
        let is_unlimited = self.quirks(platform).takes_any_arguments;
        own.max_parameter_size =
            if is_unlimited { MAX_PARAMETER_SIZE } else { room.min(MAX_PARAMETER_SIZE) };
        own
    }

    /// The device that `interface` reaches, or the reason to skip it.
    pub(in crate::backend) fn start(
        self,
        platform: &PlatformProperties,
        interface: impl Interface,
        compiler: Compiler,
    ) -> Result<(DeviceProperties, &'static dyn Driver), String> {
        self.check()?;
        let properties = DeviceProperties { aspects: self.aspects(), ..self.limits(platform) };
        let abilities = Abilities {
            backend: platform.backend,
            max_grid: if platform.backend == Backend::Hip { [MAX_GRID[0]; 3] } else { MAX_GRID },
            max_pitch: 0,
            targets: match self.images {
                Images::Native(targets) => targets,
                _ => &[spirv::TARGET],
            },
            reaches_host: self.host_memory.is_offered(),
            has_full_events: true,
            events_hide_failures: true,
        };
        let device = Device {
            interface: Box::new(interface),
            compiler,
            images: self.images,
            features: self.features(platform),
            knows_group_limits: !self.quirks(platform).understates_groups,
            starts: Default::default(),
        };
        let driver = Gpu::start(device, &properties, abilities)?;
        Ok((properties, driver))
    }
}
