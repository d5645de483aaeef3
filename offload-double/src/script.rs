//! What a test asks the double to be.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Device;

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
    pub(crate) driver: Option<i32>,
    pub(crate) graphs: bool,
    pub(crate) init_fails_after: Option<usize>,
    pub(crate) failures: Vec<Failure>,
    pub(crate) polls: Option<u32>,
    pub(crate) latency_micros: u64,
    pub(crate) log: Option<PathBuf>,
}

impl Script {
    /// The environment variable that `olInit` or `cuInit` reads.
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

    /// Lets NVIDIA's driver reach the [`Backend::Cuda`] devices. Its `version` is such as 13000.
    /// Otherwise `cuInit` finds none.
    pub fn driver(mut self, version: i32) -> Script {
        self.driver = Some(version);
        self
    }

    /// Lets the driver make graphs. Otherwise it refuses, and each step of a recording is logged.
    pub fn graphs(mut self) -> Script {
        self.graphs = true;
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
    #[serde(default)]
    pub(crate) is_out_of_memory: bool,
    pub(crate) while_exists: Option<PathBuf>,
    pub(crate) lost_device: Option<usize>,
}

impl Failure {
    /// The `call`th call of `function`, such as `olMemAlloc`, which covers its twins in the driver.
    pub fn nth(function: &str, call: u64) -> Failure {
        Failure { function: Some(function.into()), ..Failure::nth_of_any(call) }
    }

    /// The `call`th call into the library, whatever its function.
    pub fn nth_of_any(call: u64) -> Failure {
        Failure {
            function: None,
            call,
            onwards: false,
            is_out_of_memory: false,
            while_exists: None,
            lost_device: None,
        }
    }

    /// Fails every later such call as well.
    pub fn onwards(mut self) -> Failure {
        self.onwards = true;
        self
    }

    /// Gives "out of memory" as the cause instead.
    pub fn out_of_memory(mut self) -> Failure {
        self.is_out_of_memory = true;
        self
    }

    /// Loses the script's device at this position instead. Its queued work never runs, and from this
    /// call on, all that concern it fail. Other devices are not affected.
    pub fn losing(mut self, device: usize) -> Failure {
        self.lost_device = Some(device);
        self
    }

    /// Counts and fails calls only while this file exists, so that a test can choose the moment.
    pub fn while_exists(mut self, path: impl Into<PathBuf>) -> Failure {
        self.while_exists = Some(path.into());
        self
    }
}
