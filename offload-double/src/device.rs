//! The devices of a script.

use offload_sys::raw::{ol_device_info_t, ol_platform_backend_t};
use serde::{Deserialize, Serialize};

/// What a device's platform answers when asked for its backend.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Backend {
    /// NVIDIA's.
    Cuda,
    /// AMD's.
    Amdgpu,
    /// Intel's.
    LevelZero,
    /// `OL_PLATFORM_BACKEND_UNKNOWN`. The device otherwise behaves as CUDA's do.
    Unknown,
    /// Any number, such as one that the header lacks.
    Number(u32),
}

impl Backend {
    pub(crate) const HOST: Backend =
        Backend::Number(ol_platform_backend_t::OL_PLATFORM_BACKEND_HOST.0);
}

/// A scripted device.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[must_use = "a device does nothing until it is added to a script"]
pub struct Device {
    pub(crate) backend: Backend,
    pub(crate) platform: u32,
    pub(crate) name: String,
    pub(crate) limits: Limits,
    pub(crate) failing_keys: Vec<u32>,
    pub(crate) failing_backend: bool,
    pub(crate) failing_attributes: Vec<i32>,
    pub(crate) compute_mode: u32,
    pub(crate) refuses_images: bool,
}

impl Default for Device {
    fn default() -> Device {
        Device::cuda()
    }
}

impl Device {
    /// A device of `backend`, with an H100's name and limits.
    pub fn new(backend: Backend) -> Device {
        Device {
            backend,
            platform: 0,
            name: "NVIDIA H100 80GB HBM3".into(),
            limits: Limits::default(),
            failing_keys: Vec::new(),
            failing_backend: false,
            failing_attributes: Vec::new(),
            compute_mode: 0,
            refuses_images: false,
        }
    }

    /// An H100.
    pub fn cuda() -> Device {
        Device::new(Backend::Cuda)
    }

    /// A `gfx942`, with AMD's limits on launches.
    pub fn amdgpu() -> Device {
        Device::new(Backend::Amdgpu).name("gfx942").limits(Limits {
            group_per_dimension: [1024; 3],
            work_per_dimension: [u32::MAX; 3],
            local_memory: 64 << 10,
            opt_in_local_memory: 64 << 10,
            ..Limits::default()
        })
    }

    /// Sets the name and the product name.
    pub fn name(mut self, name: impl Into<String>) -> Device {
        self.name = name.into();
        self
    }

    /// Devices share a platform when their backends and these numbers, by default 0, are equal.
    pub fn platform(mut self, identity: u32) -> Device {
        self.platform = identity;
        self
    }

    /// Replaces all the limits.
    pub fn limits(mut self, limits: Limits) -> Device {
        self.limits = limits;
        self
    }

    /// Sets [`Limits::memory`].
    pub fn memory(mut self, bytes: u64) -> Device {
        self.limits.memory = bytes;
        self
    }

    /// Sets [`Limits::occupancy`].
    pub fn occupancy(mut self, items: u32) -> Device {
        self.limits.occupancy = items;
        self
    }

    /// Makes the query for `key` fail.
    pub fn failing_key(mut self, key: ol_device_info_t) -> Device {
        self.failing_keys.push(key.0);
        self
    }

    /// Makes the query for the device's platform fail.
    pub fn failing_platform(self) -> Device {
        self.failing_key(ol_device_info_t::OL_DEVICE_INFO_PLATFORM)
    }

    /// Puts the device on a platform, apart from healthy devices, whose backend query fails.
    pub fn failing_backend(mut self) -> Device {
        self.failing_backend = true;
        self
    }

    /// Makes the driver's query for this `CUdevice_attribute` fail.
    pub fn failing_attribute(mut self, attribute: i32) -> Device {
        self.failing_attributes.push(attribute);
        self
    }

    /// Sets the `CUcomputemode` that the driver reports.
    pub fn compute_mode(mut self, mode: u32) -> Device {
        self.compute_mode = mode;
        self
    }

    /// Makes the driver's JIT refuse every image, with a log.
    pub fn refusing_images(mut self) -> Device {
        self.refuses_images = true;
        self
    }
}

/// What a device reports and enforces. The default is an H100's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// Bytes of device memory. Allocations really are made, so lower this to test exhaustion.
    pub memory: u64,
    /// Bytes of local memory that the device reports.
    pub local_memory: u64,
    /// Bytes of local memory that a launch may ask for all the same.
    pub opt_in_local_memory: u64,
    /// Work-items in a group.
    pub group: u32,
    /// Work-items in the largest group that occupancy recommends, as if for lack of registers.
    pub occupancy: u32,
    /// Work-items in the largest group that any kernel's registers allow.
    pub launchable: u32,
    /// Work-items along each axis of a group.
    pub group_per_dimension: [u32; 3],
    /// Groups along each axis of a launch; on AMDGPU, work-items.
    pub work_per_dimension: [u32; 3],
    /// Compute units.
    pub compute_units: u32,
    /// Bytes between the rows of one copy or fill by the driver.
    pub pitch: u32,
    /// The compute capability.
    pub capability: [u32; 2],
}

impl Default for Limits {
    fn default() -> Limits {
        Limits {
            memory: 81_079 << 20,
            local_memory: 48 << 10,
            opt_in_local_memory: 227 << 10,
            group: 1024,
            occupancy: 1024,
            launchable: u32::MAX,
            group_per_dimension: [1024, 1024, 64],
            work_per_dimension: [(1 << 31) - 1, 65_535, 65_535],
            compute_units: 132,
            pitch: (1 << 31) - 1,
            capability: [9, 0],
        }
    }
}
