//! Programs that judge images, and that a machine may lack.

use std::env;
use std::ffi::OsStr;
use std::io::{self, ErrorKind, Write};
use std::process::Command;

/// Whether `program` is on the path. If not, that is a skip, or a failure if `SYCL_TEST_REQUIRE` lists
/// `name`.
pub(super) fn is_installed(name: &str, program: &str) -> bool {
    let Err(error) = Command::new(program).arg("--version").output() else { return true };
    assert_eq!(error.kind(), ErrorKind::NotFound, "cannot run {program}: {error}");
    let required = env::var("SYCL_TEST_REQUIRE").unwrap_or_default();
    assert!(
        !required.split(',').any(|required| required.trim() == name),
        "SYCL_TEST_REQUIRE names {name}, and {program} is not on PATH"
    );
    // `eprintln!` would be captured, and the skip would go unseen.
    let _ = writeln!(io::stderr(), "skipped: the checks that need {program}, which is not on PATH");
    false
}

/// What `program` prints. It must succeed, and write no error or warning.
#[track_caller]
pub(super) fn output_of(program: &str, options: &[&str], file: impl AsRef<OsStr>) -> String {
    let mut command = Command::new(program);
    let output = command.args(options).arg(file).output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && errors.is_empty(), "{command:?}: {errors}");
    String::from_utf8(output.stdout).unwrap()
}
