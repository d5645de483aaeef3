//! A Cargo project of its own that depends on this checkout's `sycl`.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::SystemTime;
use std::{env, fs};

use super::{Artifacts, Program};

const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");
/// Its name has characters that a command line could take for separators.
const SCRATCH: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/images, a=b");

/// For `sycl` and what it depends on, which are built several times over and never debugged here. A
/// project's own packages keep Cargo's defaults.
const QUICK_DEPENDENCIES: [&str; 2] = [
    "--config=profile.dev.package.'*'.debug=false",
    "--config=profile.dev.package.'*'.incremental=false",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Profile {
    Dev,
    Release,
    FatLto,
    PanicAbort,
}

impl Profile {
    pub(crate) const USUAL: [Self; 2] = [Self::Dev, Self::Release];

    fn apply(self, cargo: &mut Command) -> &mut Command {
        match self {
            Self::Dev => cargo,
            Self::Release => cargo.arg("--release"),
            // Optimising the runtime again would take most of the time.
            Self::FatLto => cargo.args([
                "--release",
                "--config=profile.release.lto='fat'",
                "--config=profile.release.package.'*'.opt-level=0",
            ]),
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
    variables: HashMap<&'static str, OsString>,
}

impl Project {
    /// `source` is the program's root, from `fixtures/`. All projects share one target folder, so
    /// each needs a `name` of its own.
    pub(crate) fn new(name: &'static str, source: &str) -> Self {
        Self::with_tables(name, &format!("[[bin]]\nname = '{name}'\npath = {:?}", fixture(source)))
    }

    /// A copy of a folder in `fixtures/`, in Cargo's usual layout. It may be edited, and is always
    /// built afresh. `members` are folders in it: each becomes a package that depends on the root.
    pub(crate) fn copy_of(name: &'static str, sources: &str, members: &[&str]) -> Self {
        let _ = fs::remove_dir_all(folder_of(name));
        copy_folder(&fixture(sources), &folder_of(name));
        for member in members {
            let root = format!("[dependencies.{name}]\npath = '..'");
            write_manifest(&folder_of(name).join(member), &format!("{name}-{member}"), &root);
        }
        Self::with_tables(name, &format!("members = {members:?}"))
    }

    /// `tables` continues the manifest's `[workspace]`.
    fn with_tables(name: &'static str, tables: &str) -> Self {
        let folder = folder_of(name);
        write_manifest(&folder, name, &format!("[workspace]\n{tables}"));
        // The locked versions are the ones that are sure to be here offline.
        fs::copy(Path::new(CHECKOUT).join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
        Self { name, folder, variables: HashMap::new() }
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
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

    /// Adds a proc-macro crate that the program knows as `macros`.
    pub(crate) fn with_macros(self, source: &str) -> Self {
        let manifest = format!(
            "[package]\nname = 'macros'\nedition = '2024'\n[lib]\nproc-macro = true\npath = {:?}\n",
            fixture(source)
        );
        // It does without `sycl`, which would be built again for the host.
        fs::create_dir_all(self.folder.join("macros")).unwrap();
        fs::write(self.folder.join("macros/Cargo.toml"), manifest).unwrap();
        self.with("[dependencies.macros]\npath = 'macros'")
    }

    /// Sets `SYCL_TARGETS` for the builds that follow.
    pub(crate) fn set_targets(&mut self, targets: &'static str) {
        self.set_variable("SYCL_TARGETS", targets);
    }

    /// Sets a variable for the Cargo commands that follow, but not for the programs.
    pub(crate) fn set_variable(&mut self, name: &'static str, value: impl Into<OsString>) {
        self.variables.insert(name, value.into());
    }

    /// Runs a Cargo command that must succeed without a warning.
    #[track_caller]
    pub(crate) fn cargo(&self, arguments: &[&str], profile: Profile) {
        self.stdout_of(arguments, profile);
    }

    /// What a Cargo command builds. It must succeed without a warning.
    #[track_caller]
    pub(crate) fn artifacts(&self, arguments: &[&str], profile: Profile) -> Artifacts {
        let mut arguments = arguments.to_vec();
        arguments.insert(1, "--message-format=json-render-diagnostics");
        Artifacts::parse(&self.stdout_of(&arguments, profile), self.folder.join("programs"))
    }

    #[track_caller]
    fn stdout_of(&self, arguments: &[&str], profile: Profile) -> String {
        let output = self.run_cargo(arguments, profile);
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.success() && !stderr.contains("warning"),
            "{}, {arguments:?} in {profile:?}:\n{stderr}",
            self.name
        );
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    pub(crate) fn build(&self, profile: Profile) -> Program {
        self.cargo(&["build"], profile);
        let built = Path::new(SCRATCH).join("target").join(profile.folder()).join(self.name);
        Program::keep(&built, self.folder.join(format!("{profile:?}")))
    }

    /// Each file of images in the program's cache, with the time at which it was written.
    pub(crate) fn cached_images(&self, profile: Profile) -> Vec<(PathBuf, SystemTime)> {
        self.cached(profile, "images")
    }

    /// One file for each dependency on which the program's last build needed the device pass.
    pub(crate) fn dependencies_compiled_again(&self, profile: Profile) -> Vec<PathBuf> {
        self.cached(profile, "files").into_iter().map(|(file, _)| file).collect()
    }

    fn cached(&self, profile: Profile, extension: &str) -> Vec<(PathBuf, SystemTime)> {
        let files_in = |folder: PathBuf| fs::read_dir(folder).unwrap().map(Result::unwrap);
        let products = Path::new(SCRATCH).join("target").join(profile.folder()).join("deps");
        let works = files_in(products).filter(|file| {
            let name = file.file_name().into_string().unwrap();
            name.starts_with(&format!("{}-", self.name)) && name.ends_with(".sycl")
        });
        let newest = works.max_by_key(|work| work.metadata().unwrap().modified().unwrap());
        (files_in(newest.unwrap().path().join("cache")))
            .filter(|file| file.path().extension() == Some(extension.as_ref()))
            .map(|file| (file.path(), file.metadata().unwrap().modified().unwrap()))
            .collect()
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
        let (own, passed_on) =
            arguments.split_at(arguments.iter().take_while(|&&word| word != "--").count());
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(own).args(["--offline", "--color=never"]).current_dir(&self.folder);
        cargo.arg("--target-dir").arg(Path::new(SCRATCH).join("target"));
        cargo.args(QUICK_DEPENDENCIES);
        remove_variables(&mut cargo, &["SYCL_", "CARGO_PROFILE_"]);
        profile.apply(&mut cargo).args(passed_on).envs(&self.variables).output().unwrap()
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

fn folder_of(project: &str) -> PathBuf {
    Path::new(SCRATCH).join("projects").join(project)
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() { copy_folder(&from, &to) } else { _ = fs::copy(from, to).unwrap() }
    }
}

pub(crate) fn fixture(source: &str) -> PathBuf {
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
