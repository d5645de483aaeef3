//! The projects whose builds are timed. They are written under `target/build-time`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

pub(crate) type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

const MODULE: &str = include_str!("sources/module.rs");
const KERNEL: &str = include_str!("sources/kernel.rs");
const LARGE_LINES: usize = 30_000;
const LARGE_KERNELS: usize = 20;

pub(crate) struct Project {
    folder: PathBuf,
    targets: &'static str,
    edits: u32,
}

impl Project {
    /// One kernel. It is built with `SYCL_TARGETS` set to `targets`.
    pub(crate) fn small(targets: &'static str) -> Result<Self> {
        Self::with_sycl("small", targets, 1, 0)
    }

    pub(crate) fn large(targets: &'static str) -> Result<Self> {
        let modules = LARGE_LINES.div_ceil(MODULE.lines().count());
        Self::with_sycl("large", targets, LARGE_KERNELS, modules)
    }

    pub(crate) fn with_rayon_and_serde() -> Result<Self> {
        let dependencies = "rayon = '1'\nserde = { version = '1', features = ['derive'] }";
        Self::new("peer", "none", dependencies, include_str!("sources/peer.rs"))
    }

    fn with_sycl(
        name: &str,
        targets: &'static str,
        kernels: usize,
        modules: usize,
    ) -> Result<Self> {
        let files = (0..kernels).map(|at| (format!("kernel_{at}"), KERNEL, at));
        let files = files.chain((0..modules).map(|at| (format!("module_{at}"), MODULE, at)));
        let list = |line: fn(&str) -> String| files.clone().map(|(name, ..)| line(&name)).collect();
        let [declarations, calls]: [String; 2] = [
            list(|name| format!("mod {name};\n")),
            list(|name| format!("    {name}::run(std::env::args().len());\n")),
        ];
        let main = format!("{declarations}\nfn main() {{\n{calls}}}\n");
        let project = Self::new(name, targets, &format!("sycl.path = {REPOSITORY:?}"), &main)?;
        for (name, source, number) in files {
            project.write_module(&name, source, 1000 + number as u32)?;
        }
        Ok(project)
    }

    fn new(name: &str, targets: &'static str, dependencies: &str, main: &str) -> Result<Self> {
        let folder = Path::new(REPOSITORY).join(format!("target/build-time/{name}-{targets}"));
        let package = format!("[package]\nname = '{name}'\nedition = '2024'");
        let manifest = format!("[workspace]\n{package}\n[dependencies]\n{dependencies}\n");
        fs::create_dir_all(folder.join("src"))?;
        fs::write(folder.join("Cargo.toml"), manifest)?;
        fs::write(folder.join("src/main.rs"), main)?;
        let project = Self { folder, targets, edits: 0 };
        project.cargo(&["fetch"])?;
        Ok(project)
    }

    /// Each copy of a source gets its own `number`, so that no compiler can fold two into one.
    fn write_module(&self, name: &str, source: &str, number: u32) -> Result<()> {
        let path = self.folder.join(format!("src/{name}.rs"));
        Ok(fs::write(path, source.replace("7777", &number.to_string()))?)
    }

    pub(crate) fn edit_kernel(&mut self) -> Result<()> {
        self.edits += 1;
        self.write_module("kernel_0", KERNEL, 5000 + self.edits)
    }

    pub(crate) fn clean(&self) -> Result<()> {
        self.cargo(&["clean"])
    }

    /// Returns the seconds that it took.
    pub(crate) fn build(&self, profile: &str) -> Result<f64> {
        let start = Instant::now();
        self.cargo(&["build", "--offline", "--profile", profile])?;
        Ok(start.elapsed().as_secs_f64())
    }

    fn cargo(&self, arguments: &[&str]) -> Result<()> {
        let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
        cargo.args(arguments).arg("--quiet").current_dir(&self.folder);
        // Cargo builds a dependency incrementally only if it comes from a path, as a user's `sycl` does not.
        cargo.arg("--config=profile.dev.package.'*'.incremental=false");
        cargo.env("CARGO_TARGET_DIR", "target").env("SYCL_TARGETS", self.targets);
        if cargo.status()?.success() { Ok(()) } else { Err(format!("{cargo:?} failed").into()) }
    }
}
