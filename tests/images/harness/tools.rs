//! Programs that judge images, and that a machine may lack.

use std::env;
use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::Path;
use std::process::Command;

use test_skip::skip;

/// Whether `program` is on the path. If not, that is a skip, or a failure if `SYCL_TEST_REQUIRE` lists
/// `name`.
pub(crate) fn is_installed(name: &str, program: &str) -> bool {
    let Err(error) = Command::new(program).arg("--version").output() else { return true };
    assert_eq!(error.kind(), ErrorKind::NotFound, "cannot run {program}: {error}");
    skip(name, format!("{program} is not in PATH"));
    false
}

/// Whether Cargo can build for `target`, perhaps with a sysroot that the target's flags name. If not,
/// that is a skip, or a failure if `SYCL_TEST_REQUIRE` lists its architecture.
pub(crate) fn has_standard_library(target: &str) -> bool {
    let variable = format!("CARGO_TARGET_{}_RUSTFLAGS", target.to_uppercase().replace('-', "_"));
    let flags = env::var(variable).unwrap_or_default();
    let options = flags.split_whitespace().chain(["--print=target-libdir", "--target"]);
    let is_there = Path::new(output_of("rustc", &Vec::from_iter(options), target).trim()).is_dir();
    if !is_there {
        let (architecture, _) = target.split_once('-').unwrap();
        skip(architecture, format!("the standard library for {target} is not installed"));
    }
    is_there
}

/// What `program` prints. It must succeed, and write no error or warning.
#[track_caller]
pub(crate) fn output_of(program: &str, options: &[&str], file: impl AsRef<OsStr>) -> String {
    let mut command = Command::new(program);
    let output = command.args(options).arg(file).output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && errors.is_empty(), "{command:?}: {errors}");
    String::from_utf8(output.stdout).unwrap()
}
