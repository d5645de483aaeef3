//! A toolchain or a target that we do not support still gives programs that run on the CPU.
#![cfg(target_env = "gnu")]

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::harness::{Profile, Program, Project, assert_says, fixture};

static OTHER_LLVM: LazyLock<PathBuf> = LazyLock::new(|| {
    let library = Path::new(env!("CARGO_TARGET_TMPDIR")).join("other_llvm.so");
    let status = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()))
        .args(["--edition=2024", "--crate-type=cdylib", "-Cstrip=debuginfo", "-Dwarnings", "-o"])
        .args([&library, &fixture("fallbacks/other_llvm.rs")])
        .status()
        .unwrap();
    assert!(status.success());
    library
});

/// The build must give no warning.
#[track_caller]
fn built_with_llvm(name: &'static str, version: &str) -> Program {
    let mut project = Project::copy_of(name, "fallbacks/program", &[]);
    project.set_variable("LD_PRELOAD", &*OTHER_LLVM);
    project.set_variable("PRETENDED_LLVM", version);
    project.build(Profile::Dev)
}

#[track_caller]
fn assert_runs_only_on_cpu(program: &Program, reason: &str) {
    assert_eq!(program.run_on_cpu(), "[3, 6]\n");
    let run = program.run_on_double();
    assert_says(&run.stdout, &["KernelNotSupported", "kernel `triple`", reason]);
    assert!(run.launches.is_empty() && run.images.all().is_empty());
}

#[test]
fn an_older_llvm_costs_only_the_images() {
    assert_runs_only_on_cpu(&built_with_llvm("older-llvm", "21"), "LLVM 21");
}

#[test]
fn a_newer_llvm_costs_only_the_images() {
    assert_runs_only_on_cpu(&built_with_llvm("newer-llvm", "99"), "LLVM 99");
}

#[test]
fn no_shared_llvm_costs_only_the_images() {
    assert_runs_only_on_cpu(&built_with_llvm("static-llvm", "none"), "no shared LLVM");
}

#[test]
fn barriers_work_where_stacks_cannot_be_switched() {
    let mut project = Project::new("threaded", "fallbacks/threaded.rs")
        .with("[features]\ndefault = ['sycl/__threaded-fibers']");
    project.set_targets("none");
    let stdout = project.build(Profile::Dev).run_on_cpu();
    assert_says(&stdout, &["Kernel: ", "as planned", "threaded.rs:12", "[6]"]);
    assert_says(&stdout, &["[3, 0, 1, 2, 7, 4, 5, 6]"]);
    assert_says(&stdout, &["relayed [200]"]);
}
