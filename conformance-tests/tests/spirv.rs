//! Has Khronos's validator, and Intel's compiler for its GPUs, judge the suite's SPIR-V.
//!
//! Without `spirv-val` or `ocloc` a test skips, unless the list in `SYCL_TEST_REQUIRE` names it.
#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

/// `ocloc` takes minutes over the largest modules.
const SAMPLE_STEP: usize = 60;

static MODULES: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("spirv");
    if folder.exists() {
        fs::remove_dir_all(&folder).unwrap();
    }
    let mut suite = Command::new(env!("CARGO_BIN_EXE_conformance-tests"));
    suite
        .arg("--list")
        .env("SYCL_DEVICE_SELECTOR", "native_cpu:*")
        .env("SYCL_DUMP_IMAGES", &folder);
    assert!(suite.output().unwrap().status.success());
    let files = [folder.join("tuned"), folder].map(|folder| fs::read_dir(folder).unwrap());
    let mut modules = Vec::from_iter(files.into_iter().flatten().map(|file| file.unwrap().path()));
    modules.retain(|file| file.extension().is_some_and(|it| it == "spv"));
    modules.sort();
    assert!(modules.len() > 600, "the suite has only {} modules", modules.len());
    modules
});

/// Gives every `step`th module to `program`, after `options`.
fn assert_accepts(program: &str, options: &[&str], step: usize) {
    if Command::new(program).arg("--help").output().is_err() {
        let required = env::var("SYCL_TEST_REQUIRE").unwrap_or_default();
        assert!(
            required.split(',').all(|name| name.trim() != program),
            "`{program}` is not in PATH"
        );
        // `eprintln!` would be captured, and the skip would go unseen.
        return writeln!(io::stderr(), "skipped: `{program}` is not in PATH").unwrap();
    }
    let complaint = |module: &PathBuf| {
        let mut command = Command::new(program);
        command.args(options).arg(module).current_dir(module.parent().unwrap());
        let output = command.output().unwrap();
        let said = [output.stdout, output.stderr].concat();
        (!output.status.success()).then(|| {
            format!("{}: {}\n{}", module.display(), output.status, String::from_utf8_lossy(&said))
        })
    };
    let complaints = Vec::from_iter(MODULES.iter().step_by(step).filter_map(complaint));
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}

/// Ponte Vecchio has `f64`.
fn assert_compiles(step: usize) {
    assert_accepts("ocloc", &["compile", "-device", "pvc", "-spirv_input", "-file"], step);
}

#[test]
fn every_module_is_valid() {
    assert_accepts("spirv-val", &[], 1);
}

#[test]
fn a_sample_compiles_for_an_intel_gpu() {
    assert_compiles(SAMPLE_STEP);
}

#[test]
#[ignore = "it is slow"]
fn every_module_compiles_for_an_intel_gpu() {
    assert_compiles(1);
}
