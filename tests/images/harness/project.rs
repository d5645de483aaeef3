//! A Cargo project of its own that depends on this checkout's `sycl`.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

use super::Program;

const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");
const SCRATCH: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/images");

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Profile {
    Dev,
    Release,
    FatLto,
    PanicAbort,
}

impl Profile {
    pub(crate) const USUAL: [Self; 2] = [Self::Dev, Self::Release];

    /// The variants keep their parent's folder, so that they share its build of the macros.
    fn apply(self, cargo: &mut Command) -> &mut Command {
        match self {
            Self::Dev => cargo,
            Self::Release => cargo.arg("--release"),
            Self::FatLto => cargo.args(["--release", "--config=profile.release.lto='fat'"]),
            Self::PanicAbort => cargo.arg("--config=profile.dev.panic='abort'"),
        }
    }

    fn folder(self) -> &'static str {
        match self {
            Self::Dev | Self::PanicAbort => "debug",
            Self::Release | Self::FatLto => "release",
        }
    }
}

pub(crate) struct Project {
    name: &'static str,
    folder: PathBuf,
    targets: Option<&'static str>,
}

impl Project {
    /// `source` is the program's root, from `fixtures/`. All projects share one target folder, so
    /// each needs a `name` of its own.
    pub(crate) fn new(name: &'static str, source: &str) -> Self {
        let folder = Path::new(SCRATCH).join("projects").join(name);
        let target = format!("[[bin]]\nname = '{name}'\npath = {:?}", fixture(source));
        write_manifest(&folder, name, &format!("[workspace]\n{target}"));
        // The locked versions are the ones that are sure to be here offline.
        fs::copy(Path::new(CHECKOUT).join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
        Self { name, folder, targets: None }
    }

    /// Appends to the manifest.
    pub(crate) fn with(self, tables: &str) -> Self {
        let manifest = self.folder.join("Cargo.toml");
        fs::write(&manifest, fs::read_to_string(&manifest).unwrap() + tables + "\n").unwrap();
        self
    }

    /// Adds a dependency that the program knows as `library`.
    pub(crate) fn with_library(self, source: &str) -> Self {
        let package = format!("{}-library", self.name);
        let target = format!("[lib]\nname = 'library'\npath = {:?}", fixture(source));
        write_manifest(&self.folder.join("library"), &package, &target);
        self.with(&format!("[dependencies.{package}]\npath = 'library'"))
    }

    /// Sets `SYCL_TARGETS` for the builds that follow.
    pub(crate) fn set_targets(&mut self, targets: &'static str) {
        self.targets = Some(targets);
    }

    /// Runs a Cargo command that must succeed without a warning.
    #[track_caller]
    pub(crate) fn cargo(&self, arguments: &[&str], profile: Profile) {
        let output = self.run_cargo(arguments, profile);
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.success() && !stderr.contains("warning"),
            "{}, {arguments:?} in {profile:?}:\n{stderr}",
            self.name
        );
    }

    #[track_caller]
    pub(crate) fn build(&self, profile: Profile) -> Program {
        self.cargo(&["build"], profile);
        let built = Path::new(SCRATCH).join("target").join(profile.folder()).join(self.name);
        Program::keep(&built, self.folder.join(format!("{profile:?}")))
    }

    /// What a build that must fail prints.
    #[track_caller]
    pub(crate) fn build_errors(&self, profile: Profile) -> String {
        self.errors_of(&["build"], profile)
    }

    /// What a Cargo command that must fail prints.
    #[track_caller]
    pub(crate) fn errors_of(&self, arguments: &[&str], profile: Profile) -> String {
        let output = self.run_cargo(arguments, profile);
        assert!(!output.status.success(), "{} was built in {profile:?}", self.name);
        String::from_utf8(output.stderr).unwrap()
    }

    fn run_cargo(&self, arguments: &[&str], profile: Profile) -> Output {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(arguments).args(["--offline", "--color=never"]).current_dir(&self.folder);
        cargo.arg("--target-dir").arg(Path::new(SCRATCH).join("target"));
        remove_variables(&mut cargo, &["SYCL_", "CARGO_PROFILE_"]);
        cargo.envs(self.targets.map(|targets| ("SYCL_TARGETS", targets)));
        profile.apply(&mut cargo).output().unwrap()
    }
}

/// Keeps the settings of whoever runs the tests away from `command`.
pub(super) fn remove_variables(command: &mut Command, prefixes: &[&str]) {
    for (name, _) in env::vars_os() {
        if prefixes.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            command.env_remove(name);
        }
    }
}

fn fixture(source: &str) -> PathBuf {
    Path::new(CHECKOUT).join("tests/images/fixtures").join(source).canonicalize().unwrap()
}

fn write_manifest(folder: &Path, package: &str, tables: &str) {
    let manifest = format!(
        "[package]\nname = '{package}'\nedition = '2024'\n{tables}\n\
         [dependencies]\nsycl = {{ path = {CHECKOUT:?} }}\n"
    );
    fs::create_dir_all(folder).unwrap();
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
}
