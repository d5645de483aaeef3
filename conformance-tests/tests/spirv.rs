//! Has Khronos's validator, and Intel's compiler for its GPUs, judge the suite's SPIR-V.
//!
//! Without `spirv-val` or `ocloc` a test skips, unless the list in `SYCL_TEST_REQUIRE` names it.
#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

/// The library's kernels. `ocloc` takes a quarter of an hour over all of the suite's.
const SAMPLES: [&str; 6] = ["copy_if", "histogram", "matmul", "reduce", "scan", "sort"];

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
    // A build with debug assertions has no tuned images.
    let tuned = fs::read_dir(folder.join("tuned")).into_iter().flatten();
    let files = fs::read_dir(folder).unwrap().chain(tuned);
    let mut modules = Vec::from_iter(files.map(|file| file.unwrap().path()));
    modules.retain(|file| file.extension().is_some_and(|it| it == "spv"));
    modules.sort();
    assert!(modules.len() > 600, "the suite has only {} modules", modules.len());
    modules
});

/// Gives each of `modules` to `program`, after `options`.
fn assert_accepts(program: &str, options: &[&str], modules: &[PathBuf]) {
    if Command::new(program).arg("--help").output().is_err() {
        return test_skip::skip(program, "it is not in PATH");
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
    let complaints = Vec::from_iter(modules.iter().filter_map(complaint));
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}

#[test]
fn every_module_is_valid() {
    assert_accepts("spirv-val", &[], &MODULES);
}

#[test]
fn the_librarys_kernels_compile_for_an_intel_gpu() {
    // A kernel's name is followed by a hash, and a native module comes before its portable one.
    let first_two = |kernel: &str| {
        let is_its = |module: &&PathBuf| {
            let name = module.file_name().unwrap().to_str().unwrap();
            name.rsplit_once('_').is_some_and(|(name, _)| name == kernel)
        };
        let modules = Vec::from_iter(MODULES.iter().filter(is_its).take(2).cloned());
        assert!(!modules.is_empty(), "the suite has no `{kernel}`");
        modules
    };
    let options = ["compile", "-device", "pvc", "-spirv_input", "-file"];
    assert_accepts("ocloc", &options, &SAMPLES.map(first_two).concat());
}
