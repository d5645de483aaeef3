//! Discovery runs once a process, so each test runs again in children that have their own settings.

#[path = "../common/child.rs"]
mod child;

use std::ffi::OsStr;
use std::fmt::Debug;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::sync::LazyLock;
use std::time::Duration;
use std::{env, fs, thread};

use sycl::prelude::*;

pub(crate) use self::child::as_child;

const CHILD: &str = "OPENCL_TEST_CHILD";
/// A child that is still running after this long has hung.
const PATIENCE: Duration = Duration::from_secs(300);

/// Faults of `fixtures/layer.rs`. The first makes the runtime use plain buffers.
pub(crate) const NO_USM: &str = "no-cl_intel_unified_shared_memory";
pub(crate) const NO_SPIRV: &str = "no-spirv";

/// Runs `body` on each OpenCL device, in every way that one can be reached.
pub(crate) fn on_each(body: impl Fn(&Queue) -> sycl::Result<()>) {
    if !as_child(|| each_queue(body)) && has_opencl() {
        Child::new().run();
        Child::new().fault(NO_SPIRV).run();
        Child::new().fault(NO_USM).run();
        if has_ur() {
            Child::new().env("SYCL_MECHANISM", "ur").run();
        }
    }
}

/// Runs `body` on each OpenCL device, directly, with these faults from the start.
pub(crate) fn with_faults(faults: &[&str], body: impl Fn(&Queue) -> sycl::Result<()>) {
    if !as_child(|| each_queue(body)) && has_opencl() {
        faults.iter().fold(Child::new(), |child, fault| child.fault(fault)).run();
    }
}

pub(crate) fn devices() -> Vec<Device> {
    let all = Device::all().unwrap();
    all.into_iter().filter(|device| device.backend() == Backend::OpenCl).collect()
}

pub(crate) fn each_queue(body: impl Fn(&Queue) -> sycl::Result<()>) -> sycl::Result<()> {
    assert!(!devices().is_empty(), "{:?}", Platform::skipped());
    devices().iter().try_for_each(|device| {
        println!("on {device:?}");
        body(&Queue::with_device(device)?)
    })
}

/// In a child, runs `action` with one more fault.
pub(crate) fn during<T>(fault: &str, action: impl FnOnce() -> T) -> T {
    fs::write(fault, "").unwrap();
    let result = action();
    fs::remove_file(fault).unwrap();
    result
}

/// Its children run it, to tell what there is.
#[test]
fn listing() {
    let is_child = as_child(|| {
        println!();
        for device in Device::all()? {
            let (mechanism, name) =
                (device.platform().mechanism(), device.get_info::<info::device::Name>()?);
            println!("= {}:{} {mechanism} {name}", device.backend(), device.index());
        }
        for skipped in Platform::skipped()? {
            println!("- {} {:?} {}", skipped.mechanism, skipped.device, skipped.reason);
        }
        println!("> {}", Queue::new()?.backend());
        Ok(())
    });
    assert!(
        is_child || Child::listing().list().devices.iter().any(|it| it.starts_with("native_cpu:0"))
    );
}

#[derive(Debug)]
pub(crate) struct Listing {
    /// As `opencl:0 direct name`.
    pub(crate) devices: Vec<String>,
    pub(crate) skipped: Vec<String>,
    /// The backend that `Queue::new` chose.
    pub(crate) default: String,
}

impl Listing {
    pub(crate) fn opencl(&self) -> Vec<&str> {
        self.devices.iter().map(String::as_str).filter(|it| it.starts_with("opencl:")).collect()
    }

    /// How many things were skipped for a reason with all these words.
    pub(crate) fn skipped_for(&self, words: &[&str]) -> usize {
        self.skipped.iter().filter(|it| words.iter().all(|word| it.contains(word))).count()
    }
}

pub(crate) fn has_opencl() -> bool {
    static FOUND: LazyLock<bool> = LazyLock::new(|| finds_opencl("opencl", "direct"));
    *FOUND
}

pub(crate) fn has_ur() -> bool {
    static FOUND: LazyLock<bool> = LazyLock::new(|| finds_opencl("ur", "ur"));
    *FOUND
}

/// If it does not, that is a skip, or a failure if `SYCL_TEST_REQUIRE` lists `name`.
fn finds_opencl(name: &str, mechanism: &str) -> bool {
    let listing = Child::listing().env("SYCL_MECHANISM", mechanism).list();
    if listing.opencl().is_empty() {
        let reasons = &listing.skipped;
        test_skip::skip(name, format!("`{mechanism}` finds no OpenCL device: {reasons:?}"));
    }
    !listing.opencl().is_empty()
}

/// A folder that goes with it, unless the test has failed.
pub(crate) struct Folder(pub(crate) PathBuf);

impl Folder {
    pub(crate) fn new() -> Self {
        let named = |count| {
            Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("opencl-{}-{count}", process::id()))
        };
        fs::create_dir_all(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let is_new = |path: &PathBuf| match fs::create_dir(path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => false,
            made => made.map(|()| true).unwrap(),
        };
        Self((0..).map(named).find(is_new).unwrap())
    }

    /// Builds a shared library here from Rust's `source`.
    pub(crate) fn library(&self, source: &str) -> PathBuf {
        let (file, library) = (self.0.join("library.rs"), self.0.join("library.so"));
        fs::write(&file, source).unwrap();
        let mut rustc = Command::new("rustc");
        rustc.args(["--edition=2021", "--crate-type=cdylib", "-Cstrip=debuginfo", "-o"]);
        assert!(rustc.args([&library, &file]).status().unwrap().success());
        library
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        if !thread::panicking() {
            fs::remove_dir_all(&self.0).unwrap();
        }
    }
}

fn layer() -> &'static Path {
    static LAYER: LazyLock<PathBuf> = LazyLock::new(|| {
        let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join("opencl-layer.so");
        let folder = Folder::new();
        fs::rename(folder.library(include_str!("fixtures/layer.rs")), &kept).unwrap();
        kept
    });
    &LAYER
}

/// Another run of a test, with the mechanism `direct` and no cache unless it is told otherwise.
pub(crate) struct Child {
    command: Command,
    folder: Folder,
    has_layer: bool,
}

impl Child {
    /// Of the calling test.
    pub(crate) fn new() -> Self {
        Self::of(thread::current().name().unwrap())
    }

    pub(crate) fn listing() -> Self {
        Self::of("harness::listing")
    }

    pub(crate) fn of(test: &str) -> Self {
        let (mut command, folder) = (Command::new(env::current_exe().unwrap()), Folder::new());
        command.args([test, "--exact", "--nocapture"]).current_dir(&folder.0);
        let child = Self { command, folder, has_layer: false }.env(CHILD, "1");
        let selector = "opencl:*;native_cpu:*";
        child
            .env("SYCL_DEVICE_SELECTOR", selector)
            .env("SYCL_MECHANISM", "direct")
            .env("SYCL_CACHE_DIR", "off")
    }

    pub(crate) fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// With the layer, and this one of its faults.
    pub(crate) fn fault(mut self, fault: &str) -> Self {
        fs::write(self.folder.0.join(fault), "").unwrap();
        self.has_layer = true;
        self.env("OPENCL_LAYERS", layer())
    }

    /// What it prints. It must pass.
    pub(crate) fn run(mut self) -> String {
        let output = self.command.output().unwrap();
        let [stdout, stderr] = [&output.stdout, &output.stderr].map(|s| String::from_utf8_lossy(s));
        let has_passed = output.status.success() && stdout.contains("running 1 test");
        assert!(has_passed, "{}\n{stdout}\n{stderr}\n{:?}", output.status, self.command);
        let has_started = self.folder.0.join("layer-started").exists();
        assert!(
            has_started || !self.has_layer,
            "the loader ignores OPENCL_LAYERS; use ocl-icd 2.3 or later"
        );
        stdout.into()
    }

    pub(crate) fn list(self) -> Listing {
        let printed = self.run();
        let marked = |mark| {
            Vec::from_iter(
                printed.lines().filter_map(|line| Some(line.strip_prefix(mark)?.to_owned())),
            )
        };
        Listing { devices: marked("= "), skipped: marked("- "), default: marked("> ").concat() }
    }
}

#[track_caller]
pub(crate) fn assert_error<T: Debug>(result: sycl::Result<T>, code: Errc, words: &[&str]) {
    let error = result.unwrap_err();
    assert_eq!(error.code(), code, "{error}");
    let message = error.to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{words:?} are not in: {message}");
}

/// Adds one to each element.
pub(crate) fn increment(queue: &Queue, data: &Window<u32>) -> sycl::Result<Event> {
    queue
        .parallel_for(data.range(), kernel!([x = data.each_mut()] |_: Item| *x = x.wrapping_add(1)))
}
