//! Learns how Cargo compiled each dependency.
//!
//! Only the very same command line gives the same symbols, and Cargo keeps no record of it. So the
//! running Cargo command is started again, in a target folder of its own, with a script in place of
//! rustc. Nothing is compiled or run.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io, iter};

use crate::invocation::Invocation;

/// The subcommands that do nothing of note before they have built.
const SUBCOMMANDS: &[&str] = &["b", "bench", "build", "install", "r", "run", "rustc", "t", "test"];

/// How one crate was compiled.
pub(super) struct Unit {
    pub(super) invocation: Invocation,
    pub(super) folder: PathBuf,
    pub(super) environment: Vec<(OsString, OsString)>,
}

/// Every crate that is built before `host`'s, and perhaps others.
pub(super) fn rehearse(host: &Invocation, work: &Path) -> io::Result<Vec<Unit>> {
    let unknown = || io::Error::other("this rustc was not started by a Cargo command that builds");
    let (cargo, real) =
        (find_cargo(host).ok_or_else(unknown)?, host.target_folder().ok_or_else(unknown)?);
    let stage = work.join("rehearsal");
    let script = stage.join("record.sh");
    fs::create_dir_all(&stage)?;
    fs::write(&script, include_str!("record.sh"))?;
    fs::set_permissions(&script, fs::Permissions::from_mode(0o755))?;

    let arguments = redirect(read_list(&cargo.join("cmdline"))?, &stage).ok_or_else(unknown)?;
    Command::new(fs::read_link(cargo.join("exe"))?)
        .args(arguments)
        .current_dir(fs::read_link(cargo.join("cwd"))?)
        .env_clear()
        .envs(variables(read_list(&cargo.join("environ"))?))
        .envs([("RUSTC_WRAPPER", &*script), ("CARGO_BUILD_BUILD_DIR", &stage)])
        .envs([("SYCL_REHEARSAL", &*stage), ("SYCL_REHEARSAL_OF", real)])
        .env("SYCL_REHEARSAL_LAST", host.stem())
        .env("CARGO_NET_OFFLINE", "true")
        .stdin(Stdio::null())
        .output()?;

    let in_real_folder = |path: &Path| -> io::Result<Vec<OsString>> {
        let (stage, real) = (stage.to_string_lossy(), real.to_string_lossy());
        let replace = |text: OsString| {
            text.to_str().map_or(text.clone(), |text| text.replace(&*stage, &real).into())
        };
        Ok(read_list(path)?.into_iter().map(replace).collect())
    };
    let mut units = Vec::new();
    for record in fs::read_dir(&stage)? {
        let record = record?.path();
        if record.extension() == Some("arguments".as_ref()) {
            let mut arguments = in_real_folder(&record)?.into_iter();
            units.push(Unit {
                folder: arguments.next().unwrap_or_default().into(),
                invocation: Invocation::parse(arguments),
                environment: variables(in_real_folder(&record.with_extension("environment"))?)
                    .collect(),
            });
        }
    }
    Ok(units)
}

/// The folder in `/proc` of the Cargo that is building `host`.
fn find_cargo(host: &Invocation) -> Option<PathBuf> {
    // A program that Cargo runs may start a rustc of its own.
    env::var("CARGO_CRATE_NAME").ok().filter(|name| *name == host.crate_name)?;
    let cargo = fs::canonicalize(env::var_os("CARGO")?).ok()?;
    let parent = |process: &PathBuf| {
        let status = fs::read_to_string(process.join("status")).ok()?;
        Some(
            Path::new("/proc")
                .join(status.lines().find_map(|line| line.strip_prefix("PPid:"))?.trim()),
        )
    };
    let is_cargo =
        |process: &PathBuf| fs::read_link(process.join("exe")).is_ok_and(|exe| exe == cargo);
    let ancestors = iter::successors(Some("/proc/self".into()), parent);
    ancestors.chain(holder_of_build_lock(host)).find(is_cargo)
}

/// A compiler server such as sccache starts rustc itself, but Cargo has still locked the folder.
fn holder_of_build_lock(host: &Invocation) -> Option<PathBuf> {
    let lock = fs::metadata(host.profile_folder()?.join(".cargo-lock")).ok()?;
    let (major, minor) = (libc::major(lock.dev()), libc::minor(lock.dev()));
    let file = format!("{major:02x}:{minor:02x}:{}", lock.ino());
    // A line for a process that only waits has one more word.
    fs::read_to_string("/proc/locks").ok()?.lines().find_map(|line| {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            [_, "FLOCK", _, _, process, locked, ..] if locked == file => {
                Some(Path::new("/proc").join(process))
            }
            _ => None,
        }
    })
}

/// Cargo's arguments with `stage` as the target folder, unless they are not safe to repeat.
fn redirect(command_line: Vec<OsString>, stage: &Path) -> Option<Vec<OsString>> {
    let mut given = command_line.into_iter().skip(1).take_while(|argument| argument != "--");
    let (mut arguments, mut has_subcommand) = (Vec::<OsString>::new(), false);
    while let Some(argument) = given.next() {
        let text = argument.to_string_lossy().into_owned();
        let is_a_value = arguments.last().is_some_and(|option| {
            ["--config", "--color", "-Z"].map(OsStr::new).contains(&&**option)
        });
        match &*text {
            // These would beat the variables that keep the rehearsal apart from the real build.
            _ if text.contains("rustc-wrapper") || text.contains("build-dir") => return None,
            "--target-dir" => drop(given.next()),
            _ if text.starts_with("--target-dir=") => {}
            _ if has_subcommand || is_a_value || text.starts_with('-') => arguments.push(argument),
            _ if SUBCOMMANDS.contains(&&*text) => {
                arguments.extend([argument, "--target-dir".into(), stage.into()]);
                has_subcommand = true;
            }
            _ => return None,
        }
    }
    has_subcommand.then_some(arguments)
}

/// Reads strings that each end in a NUL.
fn read_list(path: &Path) -> io::Result<Vec<OsString>> {
    let bytes = fs::read(path)?;
    let strings = bytes.split_inclusive(|&byte| byte == 0);
    Ok(strings
        .map(|string| OsString::from_vec(string.strip_suffix(&[0]).unwrap_or(string).to_vec()))
        .collect())
}

fn variables(settings: Vec<OsString>) -> impl Iterator<Item = (OsString, OsString)> {
    settings.into_iter().filter_map(|setting| {
        let mut name = setting.into_vec();
        let value = name.split_off(name.iter().position(|&byte| byte == b'=')? + 1);
        name.pop();
        Some((OsString::from_vec(name), OsString::from_vec(value)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn redirected(line: &str) -> Option<String> {
        let arguments = redirect(line.split(' ').map(OsString::from).collect(), "stage".as_ref())?;
        arguments.join(" ".as_ref()).into_string().ok()
    }

    #[test]
    fn only_the_target_folder_changes() {
        for (line, expected) in [
            (
                "cargo run --release input -- --target-dir x",
                "run --target-dir stage --release input",
            ),
            (
                "cargo -q --color never t --target-dir x -p app",
                "-q --color never t --target-dir stage -p app",
            ),
            ("cargo build --target-dir=x --bin run", "build --target-dir stage --bin run"),
        ] {
            assert_eq!(redirected(line).as_deref(), Some(expected));
        }
    }

    #[test]
    fn a_command_that_does_more_than_build_is_not_repeated() {
        for line in [
            "cargo publish",
            "cargo publish -p build",
            "cargo alias",
            "cargo",
            "cargo build --config build.rustc-wrapper='x'",
        ] {
            assert_eq!(redirected(line), None, "{line}");
        }
    }
}
