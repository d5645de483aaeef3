//! A small batch builds, agrees on the devices present, and assembles.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use differential_tests::{Batch, Built};

const COUNT: usize = 40;

static FOLDER: LazyLock<PathBuf> =
    LazyLock::new(|| Path::new(env!("CARGO_TARGET_TMPDIR")).join("differential"));
static BUILT: LazyLock<Built> = LazyLock::new(|| {
    let batch = Batch { seed: 1, numbers: 0..COUNT, folder: FOLDER.clone() };
    batch.build().unwrap_or_else(|error| panic!("{error}"))
});

/// Unlike `eprintln!`, this gets past the harness's capture.
fn tell(text: &str) {
    writeln!(io::stderr().lock(), "{}", text.trim_end()).unwrap();
}

#[test]
fn hardly_any_kernel_is_refused() {
    let refusals = &BUILT.refusals;
    assert!(refusals.len() <= 1 && refusals.values().all(|it| !it.is_crash), "{refusals:#?}");
}

#[test]
fn every_device_agrees_with_the_plain_form() {
    if check_agreement("").contains("vectorised for avx512") {
        assert!(check_agreement("avx2").contains("vectorised for avx2"));
    }
}

/// With no better images than `highest`'s on the CPU. It gives the binary's report.
fn check_agreement(highest: &str) -> String {
    let output = Command::new(&BUILT.binary).env("SYCL_CPU_IMAGES", highest).output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    tell(&report);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let count = COUNT - BUILT.refusals.len();
    assert!(report.contains(&format!("{count} of {count} kernels agree")));
    assert!(!report.contains(" 0 that panic"), "no input reaches a panic");
    report.into()
}

#[test]
fn every_image_assembles_without_a_warning() {
    if Command::new("ptxas").arg("--version").output().is_err() {
        return test_skip::skip("ptxas", "it is not in PATH");
    }
    let mut dump = Command::new(&BUILT.binary);
    let images = FOLDER.join("images");
    if images.exists() {
        fs::remove_dir_all(&images).unwrap();
    }
    // All images are written when the runtime starts, so a few kernels' run is enough.
    dump.args(["0", "2"]).env("SYCL_DUMP_IMAGES", &images).output().unwrap();

    let files = fs::read_dir(&images).unwrap().map(|entry| entry.unwrap().path());
    let files: Vec<_> =
        files.filter(|file| file.extension().is_some_and(|it| it == "ptx")).collect();
    assert_eq!(files.len(), COUNT - BUILT.refusals.len());
    for file in files {
        let output = Command::new("ptxas")
            .args(["--gpu-name=sm_90", "--warning-as-error", "--output-file"])
            .args([&file.with_extension("cubin"), &file])
            .output()
            .unwrap();
        let complaints = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.success() && complaints.is_empty(),
            "{}: {complaints}",
            file.display()
        );
    }
}
