//! Programs that judge images, and that a machine may lack.

use std::env;
use std::ffi::OsStr;
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::process::Command;

/// Whether `program` is on the path. If not, that is a skip, or a failure if `SYCL_TEST_REQUIRE` lists
/// `name`.
pub(crate) fn is_installed(name: &str, program: &str) -> bool {
    let Err(error) = Command::new(program).arg("--version").output() else { return true };
    assert_eq!(error.kind(), ErrorKind::NotFound, "cannot run {program}: {error}");
    skip(name, &format!("{program}, which is not on PATH"));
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
        skip(architecture, &format!("the standard library for {target}, which is not installed"));
    }
    is_there
}

fn skip(name: &str, missing: &str) {
    let required = env::var("SYCL_TEST_REQUIRE").unwrap_or_default();
    assert!(
        !required.split(',').any(|required| required.trim() == name),
        "SYCL_TEST_REQUIRE names {name}, and a check needs {missing}"
    );
    // `eprintln!` would be captured, and the skip would go unseen.
    let _ = writeln!(io::stderr(), "skipped: the checks that need {missing}");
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
