//! What a test asks the double to be.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use offload_sys::raw::{ol_device_info_t, ol_platform_backend_t};
use serde::{Deserialize, Serialize};

/// The double's devices and failures. It displays as the JSON that [`Script::VARIABLE`] holds.
///
/// Every field may be left out, and without the variable there is one [`Device::cuda`].
///
/// ```
/// # use offload_double::{Backend, Device, Failure, Script};
/// let json = r#"{
///     "devices": [
///         {"backend": {"number": 77}, "failing_keys": [2]},
///         {"name": "Small", "platform": 1, "limits": {"memory": 4096}}
///     ],
///     "init_fails_after": 2,
///     "failures": [{"function": "olMemcpy", "call": 3}, {"call": 90, "onwards": true}],
///     "log": "calls.log"
/// }"#;
/// # use offload_sys::raw::ol_device_info_t;
/// let script = Script::new()
///     .device(Device::new(Backend::Number(77)).failing_key(ol_device_info_t::OL_DEVICE_INFO_NAME))
///     .device(Device::cuda().name("Small").platform(1).memory(4096))
///     .init_fails_after(2)
///     .fail(Failure::nth("olMemcpy", 3))
///     .fail(Failure::nth_of_any(90).onwards())
///     .log("calls.log");
/// assert_eq!(serde_json::from_str::<Script>(json).unwrap(), script);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[must_use = "a script does nothing until it is put in the environment"]
pub struct Script {
    pub(crate) devices: Vec<Device>,
    pub(crate) init_fails_after: Option<usize>,
    pub(crate) failures: Vec<Failure>,
    pub(crate) polls: Option<u32>,
    pub(crate) latency_micros: u64,
    pub(crate) log: Option<PathBuf>,
}

impl Script {
    /// The environment variable that `olInit` reads.
    pub const VARIABLE: &str = "OFFLOAD_DOUBLE";

    /// A script with no GPU. The host device is always listed, last.
    pub fn new() -> Script {
        Script::default()
    }

    /// Lists `device` after those added so far.
    pub fn device(mut self, device: Device) -> Script {
        self.devices.push(device);
        self
    }

    /// Makes `olInit` fail once it has started this many devices. They stay usable; the rest and
    /// the host device never appear, and a second `olInit` succeeds without trying again.
    pub fn init_fails_after(mut self, devices: usize) -> Script {
        self.init_fails_after = Some(devices);
        self
    }

    /// Adds a failing call.
    pub fn fail(mut self, failure: Failure) -> Script {
        self.failures.push(failure);
        self
    }

    /// Sets which poll of a busy queue, or of its events, runs the work: by default the third.
    pub fn polls(mut self, polls: u32) -> Script {
        self.polls = Some(polls);
        self
    }

    /// Makes every call take this long, so that calls which may overlap do.
    pub fn latency(mut self, latency: Duration) -> Script {
        self.latency_micros = latency.as_micros().try_into().unwrap_or(u64::MAX);
        self
    }

    /// Records every call in this file, which `olInit` empties and [`Log`](crate::Log) reads.
    pub fn log(mut self, path: impl Into<PathBuf>) -> Script {
        self.log = Some(path.into());
        self
    }
}

impl fmt::Display for Script {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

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
    /// Work-items along each axis of a group.
    pub group_per_dimension: [u32; 3],
    /// Groups along each axis of a launch; on AMDGPU, work-items.
    pub work_per_dimension: [u32; 3],
    /// Compute units.
    pub compute_units: u32,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits {
            memory: 81_079 << 20,
            local_memory: 48 << 10,
            opt_in_local_memory: 227 << 10,
            group: 1024,
            occupancy: 1024,
            group_per_dimension: [1024, 1024, 64],
            work_per_dimension: [(1 << 31) - 1, 65_535, 65_535],
            compute_units: 132,
        }
    }
}

/// A call that returns `OL_ERRC_UNKNOWN`, "scripted failure", instead of doing its work.
///
/// Calls count from 1, and `olInit` is not counted. A sync or poll that fails stands for a device
/// fault, after which nothing is running: it leaves every queue empty.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[must_use = "a failure does nothing until it is added to a script"]
pub struct Failure {
    pub(crate) function: Option<String>,
    pub(crate) call: u64,
    #[serde(default)]
    pub(crate) onwards: bool,
    pub(crate) while_exists: Option<PathBuf>,
}

impl Failure {
    /// The `call`th call of `function`, such as `olMemAlloc`.
    pub fn nth(function: &str, call: u64) -> Failure {
        Failure { function: Some(function.into()), ..Failure::nth_of_any(call) }
    }

    /// The `call`th call into the library, whatever its function.
    pub fn nth_of_any(call: u64) -> Failure {
        Failure { function: None, call, onwards: false, while_exists: None }
    }

    /// Fails every later such call as well.
    pub fn onwards(mut self) -> Failure {
        self.onwards = true;
        self
    }

    /// Counts and fails calls only while this file exists, so that a test can choose the moment.
    pub fn while_exists(mut self, path: impl Into<PathBuf>) -> Failure {
        self.while_exists = Some(path.into());
        self
    }
}
