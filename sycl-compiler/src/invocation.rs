//! The command line of the rustc that is expanding our macros.

use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs};

/// Set in every rustc that the device compiler starts, whose macros must start none of their own.
pub(crate) const SCRATCH_VARIABLE: &str = "SYCL_COMPILER_FOLDER";

pub(crate) static CURRENT: LazyLock<Invocation> =
    LazyLock::new(|| Invocation::parse(env::args_os().skip(1)));

/// Options with a value that are read here, and passed on.
const READ_OPTIONS: &[&str] =
    &["--crate-name", "--crate-type", "--extern", "--sysroot", "--target"];

/// Options with a value that the device pass sets itself, or that would only disturb it.
const REPLACED_OPTIONS: &[&str] = &[
    "--emit",
    "--out-dir",
    "-o",
    "--error-format",
    "--json",
    "--color",
    "--diagnostic-width",
    "--cap-lints",
    "--print",
];
const REPLACED_CODEGEN_OPTIONS: &[&str] = &[
    "codegen-units",
    "debug-assertions",
    "debuginfo",
    "embed-bitcode",
    "incremental",
    "instrument-coverage",
    "linker-plugin-lto",
    "lto",
    "opt-level",
    "overflow-checks",
    "profile-generate",
    "profile-use",
    "save-temps",
    "split-debuginfo",
    "strip",
];

#[derive(Clone, Debug, Default)]
pub(crate) struct Invocation {
    /// All of it, with any `@file` expanded.
    pub(crate) arguments: Vec<String>,
    /// What decides which code is compiled, to be passed on as it is.
    kept: Vec<String>,
    pub(crate) crate_name: String,
    out_dir: Option<PathBuf>,
    /// Whether code is generated, as it is not for `cargo check`, editors, rustdoc and doctests.
    links: bool,
    /// Every `-C` option in order, with `_` in its name as `-`.
    codegen: Vec<(String, String)>,
}

impl Invocation {
    pub(crate) fn parse(arguments: impl Iterator<Item = OsString>) -> Self {
        let arguments = arguments.flat_map(|argument| {
            let argument = argument.to_string_lossy().into_owned();
            match argument.strip_prefix('@').map(fs::read_to_string) {
                Some(Ok(file)) => file.lines().map(str::to_owned).collect(),
                _ => vec![argument],
            }
        });
        let mut invocation = Self { arguments: arguments.collect(), ..Self::default() };
        let mut arguments = invocation.arguments.clone().into_iter();
        while let Some(argument) = arguments.next() {
            let (option, attached) = match argument.as_str() {
                "-O" => ("-C", Some("opt-level=3")),
                "-g" => continue,
                long if long.starts_with("--") => {
                    long.split_once('=').map_or((long, None), |(o, v)| (o, Some(v)))
                }
                short if short.starts_with("-C") && short.len() > 2 => ("-C", Some(&short[2..])),
                other => (other, None),
            };
            if !REPLACED_OPTIONS.contains(&option)
                && !READ_OPTIONS.contains(&option)
                && !["-C", "--codegen"].contains(&option)
            {
                invocation.kept.push(argument);
                continue;
            }
            let value =
                attached.map(str::to_owned).or_else(|| arguments.next()).unwrap_or_default();
            invocation.take(option, value);
        }
        invocation
    }

    fn take(&mut self, option: &str, value: String) {
        match option {
            "--emit" => {
                self.links |= value.split(',').any(|kind| kind.split('=').next() == Some("link"))
            }
            "--out-dir" => self.out_dir = Some(value.into()),
            _ if READ_OPTIONS.contains(&option) => {
                self.kept.push(format!("{option}={value}"));
                if option == "--crate-name" {
                    self.crate_name = value;
                }
            }
            "-C" | "--codegen" => {
                let (name, setting) = value.split_once('=').unwrap_or((&value, "yes"));
                let name = name.replace('_', "-");
                if !REPLACED_CODEGEN_OPTIONS.contains(&name.as_str()) {
                    self.kept.push(format!("-C{value}"));
                }
                self.codegen.push((name, setting.to_owned()));
            }
            _ => {}
        }
    }

    /// Each value of one of [`READ_OPTIONS`].
    fn values(&self, option: &str) -> impl Iterator<Item = &str> {
        self.kept
            .iter()
            .filter_map(move |argument| argument.strip_prefix(option)?.strip_prefix('='))
    }

    pub(crate) fn is_library(&self) -> bool {
        let mut types = self.values("--crate-type").flat_map(|list| list.split(','));
        types.any(|kind| ["lib", "rlib", "dylib"].contains(&kind))
    }

    pub(crate) fn is_incremental(&self) -> bool {
        self.codegen("incremental").is_some()
    }

    pub(crate) fn dependency_files(&self) -> impl Iterator<Item = &str> {
        self.values("--extern").filter_map(|named| Some(named.split_once('=')?.1))
    }

    /// Those that make another crate one for the same platform.
    pub(crate) fn platform_options(&self) -> Vec<String> {
        let spelt = |option| self.values(option).map(move |value| format!("{option}={value}"));
        spelt("--target").chain(spelt("--sysroot")).collect()
    }

    /// That of the machine that the crate is built for, as a triple starts.
    pub(crate) fn architecture(&self) -> String {
        let triple = self.values("--target").next().unwrap_or(env::consts::ARCH);
        triple.split('-').next().unwrap_or_default().into()
    }

    /// Images share the host's type layouts and ABI, which suit a device only if they are these.
    pub(crate) fn check_platform(&self) -> Result<(), String> {
        let native = format!("{}-unknown-{}-gnu", env::consts::ARCH, env::consts::OS);
        let triple = self.values("--target").next().unwrap_or(&native);
        match triple.split('-').collect::<Vec<_>>()[..] {
            ["x86_64" | "aarch64", _, "linux", "gnu" | "musl"] => Ok(()),
            _ => {
                Err(format!("it is built for {triple}, and images need Linux on 64-bit x86 or Arm"))
            }
        }
    }

    fn codegen(&self, name: &str) -> Option<&str> {
        self.codegen.iter().rfind(|(option, _)| option == name).map(|(_, setting)| setting.as_str())
    }

    fn is_on(&self, name: &str) -> Option<bool> {
        self.codegen(name).map(|setting| matches!(setting, "y" | "yes" | "on" | "true"))
    }

    /// A folder of the crate's own among its build products, if this build wants images.
    pub(crate) fn work_folder(&self) -> Option<PathBuf> {
        let stem =
            if self.crate_name.is_empty() { std::process::id().to_string() } else { self.stem() };
        let name = format!("{stem}.sycl");
        self.out_dir.as_ref().filter(|_| self.links).map(|folder| folder.join(name))
    }

    /// What tells this crate's files from every other's.
    pub(crate) fn stem(&self) -> String {
        format!("{}{}", self.crate_name, self.codegen("extra-filename").unwrap_or_default())
    }

    /// A library's metadata, which Cargo has built before it starts any dependent.
    pub(crate) fn metadata_file(&self) -> Option<PathBuf> {
        Some(self.out_dir.as_ref()?.join(format!("lib{}.rmeta", self.stem())))
    }

    /// The folder above `deps` or `examples`.
    pub(crate) fn profile_folder(&self) -> Option<&Path> {
        self.out_dir.as_ref()?.parent()
    }

    /// The root of Cargo's build products, above `[triple/]profile/deps`.
    pub(crate) fn target_folder(&self) -> Option<&Path> {
        let has_triple = self.values("--target").next().is_some();
        self.out_dir.as_ref()?.ancestors().nth(2 + usize::from(has_triple))
    }

    /// The same in the host's pass and the device pass, and different for every crate.
    pub(crate) fn crate_id(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        (&self.crate_name, self.codegen("metadata")).hash(&mut hasher);
        hasher.finish()
    }

    pub(crate) fn has_debug_assertions(&self) -> bool {
        self.is_on("debug-assertions").unwrap_or(self.codegen("opt-level").is_none_or(|o| o == "0"))
    }

    /// The arguments that compile the same code to IR that LLVM has not touched.
    pub(crate) fn for_device_pass(&self) -> Vec<String> {
        // These two default from the optimisation level. Letting them change would change which code
        // exists, and with it the numbering of closures, so that one kernel got another's image.
        let assertions = self.has_debug_assertions();
        let overflow_checks = self.is_on("overflow-checks").unwrap_or(assertions);
        let mut arguments = self.kept.clone();
        arguments.extend([
            format!("-Cdebug-assertions={assertions}"),
            format!("-Coverflow-checks={overflow_checks}"),
        ]);
        arguments.extend(
            [
                "-Copt-level=3",
                "-Cno-prepopulate-passes",
                "-Ccodegen-units=1",
                "-Clto=off",
                // Tells copies of one barrier from different barriers, and gives errors their call chain.
                "-Cdebuginfo=line-tables-only",
                "--cap-lints=allow",
                "--error-format=short",
            ]
            .map(String::from),
        );
        arguments
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Invocation {
        Invocation::parse(line.split(' ').map(OsString::from))
    }

    #[test]
    fn the_device_pass_keeps_the_hosts_checks() {
        for (line, assertions, overflow_checks) in [
            ("a.rs", true, true),
            ("-C opt-level=3", false, false),
            ("-O", false, false),
            ("-Copt-level=1 -C debug-assertions=on", true, true),
            ("-C opt-level=3 --codegen=overflow_checks", false, true),
            ("-C overflow-checks=on -C overflow-checks=off", true, false),
        ] {
            let arguments = parse(line).for_device_pass();
            let settings: Vec<_> = arguments
                .iter()
                .filter(|a| a.contains("assertions") || a.contains("overflow"))
                .collect();
            assert_eq!(
                settings,
                [
                    &format!("-Cdebug-assertions={assertions}"),
                    &format!("-Coverflow-checks={overflow_checks}")
                ]
            );
        }
    }

    #[test]
    fn only_outputs_and_optimisation_are_replaced() {
        let invocation = parse(
            "--crate-name app a.rs --emit=dep-info,link -C lto=fat --cfg x -C metadata=1 -C extra-filename=-2 \
             --out-dir out -C incremental=inc --json artifacts --extern s=s.rlib -Cinstrument-coverage",
        );
        assert_eq!(
            invocation.kept.join(" "),
            "--crate-name=app a.rs --cfg x -Cmetadata=1 -Cextra-filename=-2 --extern=s=s.rlib"
        );
        assert_eq!(invocation.work_folder(), Some("out/app-2.sycl".into()));
        assert_eq!(parse("--emit=dep-info,metadata --out-dir out").work_folder(), None);
    }

    #[test]
    fn only_64_bit_little_endian_linux_gets_images() {
        for triple in ["x86_64-unknown-linux-gnu", "aarch64-unknown-linux-musl"] {
            assert_eq!(parse(&format!("--target {triple}")).check_platform(), Ok(()));
        }
        for triple in [
            "i686-unknown-linux-gnu",
            "x86_64-unknown-linux-gnux32",
            "aarch64_be-unknown-linux-gnu",
            "x86_64-pc-windows-msvc",
            "wasm32-wasip1",
        ] {
            let reason = parse(&format!("--target={triple}")).check_platform().unwrap_err();
            assert!(reason.contains(triple), "{reason}");
        }
    }

    #[test]
    fn an_argument_file_is_expanded() {
        let file = env::temp_dir().join(format!("sycl-arguments-{}", std::process::id()));
        fs::write(&file, "--emit\nlink\n--out-dir\nmy folder\n--crate-name\napp\n").unwrap();
        let invocation = Invocation::parse([format!("@{}", file.display()).into()].into_iter());
        fs::remove_file(file).unwrap();
        assert_eq!(invocation.work_folder(), Some("my folder/app.sycl".into()));
    }
}
