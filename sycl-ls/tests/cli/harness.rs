//! Starts `sycl-ls` in a clean environment, and reads what it prints.

use std::env;
use std::ffi::OsStr;
use std::process::Command;

use offload_double::{Device, Script, library_path, search_path};
use serde_json::Value;

/// How [`Listing::devices`] shows the CPU, whose name depends on the machine.
pub(crate) const CPU: &str = "native_cpu:0";

/// What keeps the machine's OpenCL drivers and Unified Runtime out.
const NO_DRIVERS: &str = "no-opencl-drivers";
pub(crate) const NO_UR: &str = "no-unified-runtime.so";

/// Two NVIDIA GPUs, `A` and `B`, and an AMD one, `C`.
pub(crate) fn three_gpus() -> Script {
    let script = Script::new().device(Device::cuda().name("A")).device(Device::cuda().name("B"));
    script.device(Device::amdgpu().name("C"))
}

pub(crate) struct SyclLs(pub(crate) Command);

pub(crate) struct Printed {
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl SyclLs {
    /// With whichever liboffload the system has, and no other mechanism.
    pub(crate) fn new() -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sycl-ls"));
        for (name, _) in env::vars_os() {
            let is_under = |prefix| name.to_string_lossy().starts_with(prefix);
            if ["SYCL_", "ONEAPI_", "OFFLOAD_"].into_iter().any(is_under) {
                command.env_remove(&name);
            }
        }
        let without_spirv =
            Self(command).env("OCL_ICD_VENDORS", NO_DRIVERS).env("OCL_ICD_FILENAMES", "");
        without_spirv.env("SYCL_UR_PATH", NO_UR).env("SYCL_MECHANISM", "liboffload")
    }

    pub(crate) fn on(script: Script) -> Self {
        let with_double = Self::new().env("SYCL_LIBOFFLOAD_PATH", library_path());
        with_double.env("LD_LIBRARY_PATH", search_path()).env(Script::VARIABLE, script.to_string())
    }

    pub(crate) fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.0.env(name, value);
        self
    }

    pub(crate) fn run(mut self, arguments: &[&str]) -> Printed {
        let output = self.0.args(arguments).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|s| String::from_utf8(s).unwrap());
        Printed { code: output.status.code(), stdout, stderr }
    }

    /// The output of `--json`, which must succeed.
    pub(crate) fn json(self) -> Listing {
        let Printed { code, stdout, stderr } = self.run(&["--json"]);
        assert_eq!(code, Some(0), "{stderr}");
        Listing(serde_json::from_str(&stdout).unwrap())
    }
}

#[derive(Debug)]
pub(crate) struct Listing(pub(crate) Value);

impl Listing {
    /// Each platform's devices as `id=name`, separated by spaces.
    pub(crate) fn devices(&self) -> Vec<String> {
        let device = |device: &Value| match text(&device["id"]) {
            CPU => CPU.to_owned(),
            id => format!("{id}={}", text(&device["name"])),
        };
        let platform = |it: &Value| Vec::from_iter(items(&it["devices"]).map(device)).join(" ");
        items(&self.0["platforms"]).map(platform).collect()
    }

    /// Those for which anything but OpenCL's drivers and Unified Runtime was skipped.
    pub(crate) fn reasons(&self) -> Vec<&str> {
        let is_kept_out = |reason: &str| {
            [NO_UR, "no OpenCL driver offers", "cannot open OpenCL's loader"]
                .iter()
                .any(|words| reason.contains(words))
        };
        self.all_reasons().into_iter().filter(|reason| !is_kept_out(reason)).collect()
    }

    pub(crate) fn all_reasons(&self) -> Vec<&str> {
        items(&self.0["skipped"]).map(|skipped| text(&skipped["reason"])).collect()
    }

    /// Checks that one thing was skipped, for a reason with all these words.
    #[track_caller]
    pub(crate) fn assert_one_skipped(&self, words: &[&str]) {
        let [reason] = self.reasons()[..] else { panic!("skipped: {:?}", self.reasons()) };
        assert!(words.iter().all(|word| reason.contains(word)), "{words:?} are not in: {reason}");
    }
}

pub(crate) fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().unwrap().iter()
}

fn text(string: &Value) -> &str {
    string.as_str().unwrap()
}
