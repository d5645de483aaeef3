//! Starts an example that Cargo has built beside this test.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

use sycl::prelude::*;

/// One example, and an empty folder to run it in.
pub(crate) struct Example {
    program: PathBuf,
    pub(crate) folder: PathBuf,
}

impl Example {
    pub(crate) fn new(name: &str) -> Self {
        let built = env::current_exe().unwrap().ancestors().nth(2).unwrap().join("examples");
        let program = built.join(name).with_extension(env::consts::EXE_EXTENSION);
        assert!(
            program.exists(),
            "`{name}` is not built; test the whole package, or run `cargo build --examples`"
        );
        let test = std::thread::current().name().unwrap().replace("::", "-");
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("examples").join(test).join(name);
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir_all(&folder).unwrap();
        Self { program, folder }
    }

    /// Runs it with only the devices that `selector` names.
    pub(crate) fn run_on(&self, selector: &str, arguments: &[&str]) -> Output {
        self.command(selector, arguments).output().unwrap()
    }

    fn command(&self, selector: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.program);
        command.args(arguments).current_dir(&self.folder).env("SYCL_DEVICE_SELECTOR", selector);
        command
    }

    /// What it prints on the CPU, where it must succeed.
    #[track_caller]
    pub(crate) fn passes(&self, arguments: &[&str]) -> String {
        printed(&mut self.command(CPU, arguments))
    }

    /// What it prints on each device, and then on the checking device. It must succeed on all.
    #[track_caller]
    pub(crate) fn passes_everywhere(&self, arguments: &[&str]) -> Vec<String> {
        let mut commands = Vec::from_iter(selectors().iter().map(|it| self.command(it, arguments)));
        commands.push(self.command(CPU, arguments));
        commands.last_mut().unwrap().env("SYCL_CHECK", "1");
        commands.iter_mut().map(printed).collect()
    }

    /// The message with which it fails, and does not panic.
    #[track_caller]
    pub(crate) fn refuses(&self, arguments: &[&str]) -> String {
        let output = self.run_on(CPU, arguments);
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(1), "{arguments:?}: {message}");
        message
    }
}

const CPU: &str = "native_cpu:*";

/// One for each device here.
fn selectors() -> Vec<String> {
    let devices = Device::all().unwrap();
    if devices.iter().all(|device| device.backend() != Backend::OpenCl) {
        test_skip::skip("opencl", "no driver for it is installed");
    }
    devices.iter().map(|device| format!("{}:{}", device.backend(), device.index())).collect()
}

#[track_caller]
fn printed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let [printed, complaint] =
        [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(output.status.success(), "{command:?}: {}\n{printed}{complaint}", output.status);
    printed
}
