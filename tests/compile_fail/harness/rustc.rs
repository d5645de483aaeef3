//! Compiles one file against this checkout's `sycl`.

use std::collections::BTreeSet;
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use serde_json::Value;

use crate::diagnostic::{self, Error};

const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");

pub(crate) enum Depth {
    Check,
    Build,
}

/// Returns the errors, of which there are none only if the file compiled.
pub(crate) fn compile(file: &Path, depth: Depth, flags: &[&str]) -> Vec<Error> {
    static LIBRARIES: LazyLock<BTreeSet<String>> = LazyLock::new(library_flags);
    let out = Path::new(SCRATCH).join("compile_fail");
    fs::create_dir_all(&out).unwrap();
    let emit = match depth {
        Depth::Check => "--emit=metadata",
        Depth::Build => "--emit=link",
    };
    let output = rustc()
        .arg(file)
        .arg("--crate-name")
        .arg(file.file_stem().unwrap())
        .args([emit, "--error-format=json", "--out-dir"])
        .arg(out)
        .args(flags)
        .args(&*LIBRARIES)
        // Some of the errors come from the device compiler, which this could turn off.
        .env_remove("SYCL_TARGETS")
        .output()
        .unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    let errors = diagnostic::errors(&stderr, file);
    assert_eq!(output.status.success(), errors.is_empty(), "{}:\n{stderr}", file.display());
    errors
}

fn rustc() -> Command {
    Command::new(env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()))
}

/// Builds `rewrite.rs`, and gives the flag that offers it to a program.
fn attribute_macro_flag() -> String {
    let file = Path::new(SCRATCH).join(format!("{DLL_PREFIX}rewrite{DLL_SUFFIX}"));
    let output = rustc()
        .args(["tests/compile_fail/harness/rewrite.rs", "--edition=2024"])
        .args(["--crate-type=proc-macro", "--extern=proc_macro", "-o"])
        .arg(&file)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    format!("--extern=rewrite={}", file.display())
}

/// Asks Cargo where the libraries are, as the layout of its target folder is not stable.
fn library_flags() -> BTreeSet<String> {
    // An example has the dev-dependencies, and `--workspace` the features that the tests were built
    // with, so that nothing is built again.
    let output = Command::new(env!("CARGO"))
        .args(["build", "--locked", "--workspace", "--example=matmul", "--message-format=json"])
        .arg("--target-dir")
        .arg(Path::new(SCRATCH).parent().unwrap())
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    let mut flags = BTreeSet::from([attribute_macro_flag()]);
    for line in String::from_utf8(output.stdout).unwrap().lines() {
        let artifact: Value = serde_json::from_str(line).unwrap();
        for file in artifact["filenames"].as_array().into_iter().flatten().flat_map(Value::as_str) {
            flags.insert(format!("-Ldependency={}", Path::new(file).parent().unwrap().display()));
            if let Some(name @ ("sycl" | "num_traits")) = artifact["target"]["name"].as_str() {
                flags.insert(format!("--extern={name}={file}"));
            }
        }
    }
    flags
}
