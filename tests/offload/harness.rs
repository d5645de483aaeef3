//! Discovery runs once a process, so each test runs again in a child that has its script.

#[path = "../common/child.rs"]
mod child;

use std::ffi::OsStr;
use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::time::Duration;
use std::{env, fs, thread};

use offload_double::{Failure, Log, Script, library_path, search_path};
use sycl::prelude::*;

pub(crate) use self::child::as_child;
pub(crate) use offload_double::Device as Gpu;

const CHILD: &str = "OFFLOAD_TEST_CHILD";

// Both lie in the child's own folder.
const LOG: &str = "calls.log";
pub(crate) const SWITCH: &str = "failing";

/// A child that is still running after this long has hung.
const PATIENCE: Duration = Duration::from_secs(60);

/// What `SYCL_MECHANISM` is in the children that reach NVIDIA's GPUs through their driver.
const DIRECT: &str = "direct,liboffload";
pub(crate) const DRIVER_VERSION: i32 = 13_000;

/// Runs `body` in a process of its own for each mechanism, with the double following `script`.
pub(crate) fn with(script: Script, body: impl FnOnce() -> sycl::Result<()>) {
    if !as_child(body) {
        Child::new(script.clone()).run();
        Child::direct(script).run();
    }
}

/// As [`with`], for what only liboffload does.
pub(crate) fn with_liboffload(script: Script, body: impl FnOnce() -> sycl::Result<()>) {
    if !as_child(body) {
        Child::new(script).run();
    }
}

/// As [`with`], for what only the driver does.
pub(crate) fn with_direct(script: Script, body: impl FnOnce() -> sycl::Result<()>) {
    if !as_child(body) {
        Child::direct(script).run();
    }
}

/// In a child, whichever applies to its mechanism.
pub(crate) fn either<T>(liboffload: T, direct: T) -> T {
    if env::var("SYCL_MECHANISM").is_ok_and(|list| list == DIRECT) { direct } else { liboffload }
}

/// Another run of the calling test.
pub(crate) struct Child {
    command: Command,
    folder: PathBuf,
}

impl Child {
    pub(crate) fn new(script: Script) -> Self {
        let test = thread::current().name().unwrap().to_owned();
        let folder = format!("{}-{}", test.replace("::", "-"), process::id());
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(folder);
        let mut command = Command::new(env::current_exe().unwrap());
        command.args([&test, "--exact", "--nocapture"]).current_dir(&folder);
        for (name, _) in env::vars_os() {
            if ["SYCL_", "ONEAPI_"].iter().any(|prefix| name.to_string_lossy().starts_with(prefix))
            {
                command.env_remove(name);
            }
        }
        (Self { command, folder }.env(CHILD, "1").env("SYCL_LIBOFFLOAD_PATH", library_path()))
            .env("LD_LIBRARY_PATH", search_path())
            .env("OCL_ICD_VENDORS", "no-opencl-drivers")
            .env("OCL_ICD_FILENAMES", "")
            .env("SYCL_MECHANISM", "liboffload")
            .env(Script::VARIABLE, script.log(LOG).to_string())
    }

    /// Its NVIDIA GPUs are reached through the driver, and any others through liboffload.
    pub(crate) fn direct(script: Script) -> Self {
        Self::new(script.driver(DRIVER_VERSION)).env("SYCL_MECHANISM", DIRECT)
    }

    pub(crate) fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// It must pass in silence. If it does not, its folder and log are kept.
    pub(crate) fn run(mut self) -> Log {
        fs::create_dir_all(&self.folder).unwrap();
        let output = self.command.output().unwrap();
        let [stdout, stderr] = [&output.stdout, &output.stderr].map(|s| String::from_utf8_lossy(s));
        assert!(
            output.status.success() && stdout.contains("running 1 test") && stderr.is_empty(),
            "{}\n{stderr}\n{:?}",
            output.status,
            self.command
        );
        // A child whose discovery fails early never starts the library.
        let log = Log::read(self.folder.join(LOG)).unwrap_or(Log { calls: Vec::new() });
        fs::remove_dir_all(&self.folder).unwrap();
        log
    }
}

pub(crate) fn one(gpu: Gpu) -> Script {
    Script::new().device(gpu)
}

/// Two NVIDIA GPUs and an AMD one, in the order of [`Device::all`].
pub(crate) fn three_gpus() -> Script {
    one(Gpu::cuda().name("A")).device(Gpu::cuda().name("B")).device(Gpu::amdgpu().name("C"))
}

/// A queue on every device. The CPU's is last.
pub(crate) fn queues<const N: usize>() -> [Queue; N] {
    let devices = Device::all().unwrap();
    let queues = devices.iter().map(|device| Queue::with_device(device).unwrap());
    Vec::from_iter(queues).try_into().unwrap()
}

/// Every call so far.
pub(crate) fn calls() -> Log {
    Log::read(LOG).unwrap()
}

pub(crate) fn calls_during<T>(action: impl FnOnce() -> sycl::Result<T>) -> Log {
    let earlier = calls().calls.len();
    action().unwrap();
    Log { calls: calls().calls.split_off(earlier) }
}

/// Calls of `function` fail from the `call`th on, counting only those made inside [`failing`].
pub(crate) fn on_demand(function: &str, call: u64) -> Failure {
    once_on_demand(function, call).onwards()
}

pub(crate) fn once_on_demand(function: &str, call: u64) -> Failure {
    Failure::nth(function, call).while_exists(SWITCH)
}

pub(crate) fn failing<T>(action: impl FnOnce() -> T) -> T {
    fs::write(SWITCH, "").unwrap();
    let result = action();
    fs::remove_file(SWITCH).unwrap();
    result
}

#[track_caller]
pub(crate) fn assert_error<T: Debug>(result: sycl::Result<T>, code: Errc, words: &[&str]) {
    let error = result.unwrap_err();
    assert_eq!(error.code(), code, "{error}");
    let message = error.to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{words:?} are not in: {message}");
}

/// A buffer that holds 0, 1, 2 and so on.
pub(crate) fn counting<const D: usize>(range: [usize; D]) -> Buffer<u32, D> {
    let count = range.iter().product::<usize>() as u32;
    Buffer::from_vec(Vec::from_iter(0..count), range).unwrap()
}

/// Launches a kernel that reads and writes `window` but changes nothing, as the double's do not.
pub(crate) fn touch<const D: usize>(queue: &Queue, window: &Window<u32, D>) -> sycl::Result<Event> {
    let keep = kernel!([x = window.each_mut()] |_i: Item<D>| *x = x.reverse_bits().reverse_bits());
    queue.parallel_for(window.range(), keep)
}

/// A kernel that reduces into `sum`, and changes nothing.
pub(crate) fn add_nothing(sum: &Window<u32>) -> impl Kernel<Space = sycl::Region> + use<> {
    kernel!([sum = reduction(sum, Plus)] |_i: Item| sum.combine(0))
}
