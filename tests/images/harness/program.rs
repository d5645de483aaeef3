//! Runs a program that has been built.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use offload_double::{Device, Launch, Log, Script, library_path};

use super::project::remove_variables;
use super::{CodeObject, Image, Images};

/// An executable, and the folder for what it writes.
pub(crate) struct Program {
    folder: PathBuf,
}

/// What a program did on the double.
pub(crate) struct Run {
    pub(crate) stdout: String,
    pub(crate) launches: Vec<Launch>,
    pub(crate) images: Images,
}

impl Run {
    /// The PTX of each launch.
    pub(crate) fn launched_images(&self) -> Vec<&Image> {
        self.launches.iter().map(|launch| self.images.get(&launch.kernel)).collect()
    }
}

impl Program {
    /// Takes `built` out of the way of the next build. It is linked, because a copy that another
    /// thread's child still held open for writing could not be run.
    pub(crate) fn keep(built: &Path, folder: PathBuf) -> Self {
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir_all(&folder).unwrap();
        fs::hard_link(built, folder.join("program")).unwrap();
        Self { folder }
    }

    /// Where it runs.
    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    /// Returns what it printed.
    #[track_caller]
    pub(crate) fn run_on_cpu(&self) -> String {
        self.run_on_cpu_with("")
    }

    /// `images` is the value of `SYCL_CPU_IMAGES`.
    #[track_caller]
    pub(crate) fn run_on_cpu_with(&self, images: &str) -> String {
        self.run("native_cpu:*", Device::cuda(), images)
    }

    #[track_caller]
    pub(crate) fn run_on_double(&self) -> Run {
        self.run_on(Device::cuda())
    }

    #[track_caller]
    pub(crate) fn run_on(&self, device: Device) -> Run {
        let stdout = self.run("offload:*", device, "");
        let log = Log::read(self.folder.join("calls.log")).unwrap();
        let launches = log.launches().into_iter().cloned().collect();
        Run { stdout, launches, images: self.images() }
    }

    /// The images that the last run wrote.
    pub(crate) fn images(&self) -> Images {
        Images::read(&self.folder.join("images"))
    }

    pub(crate) fn tuned_images(&self) -> Images {
        Images::read(&self.folder.join("images/tuned"))
    }

    /// Those that the last run wrote, unless the tools that read them are missing.
    pub(crate) fn code_objects(&self) -> Option<Vec<CodeObject>> {
        CodeObject::read_all(&self.folder.join("images"))
    }

    #[track_caller]
    fn run(&self, selector: &str, device: Device, cpu_images: &str) -> String {
        let _ = fs::remove_file(self.folder.join("calls.log"));
        let mut command = Command::new(self.folder.join("program"));
        remove_variables(&mut command, &["SYCL_"]);
        let script = Script::new().device(device).log("calls.log");
        let output = (command.current_dir(&self.folder))
            .env("SYCL_DEVICE_SELECTOR", selector)
            .env("SYCL_CPU_IMAGES", cpu_images)
            .env("SYCL_DUMP_IMAGES", "images")
            .env("SYCL_LIBOFFLOAD_PATH", library_path())
            .env(Script::VARIABLE, script.to_string())
            .output()
            .unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && stderr.is_empty(), "{command:?}:\n{stderr}");
        String::from_utf8(output.stdout).unwrap()
    }
}
