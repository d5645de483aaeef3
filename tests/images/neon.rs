//! Host images for 64-bit Arm, which are assembled and read, but not run.

use crate::harness::{Profile, Project, has_standard_library, is_installed, output_of};

const TARGET: &str = "aarch64-unknown-linux-gnu";
const OBJDUMP: &str = "llvm-objdump-22";

#[test]
fn a_library_for_arm_has_images_that_compute_with_vectors() {
    if !has_standard_library(TARGET) || !is_installed("llvm", OBJDUMP) {
        return;
    }
    // Optimising the runtime would take most of the time.
    let quick = "[profile.release.package.'*']\nopt-level = 0";
    let mut project = Project::copy_of("neon", "neon", &[]).with(quick);
    project.set_targets("host");
    // A library needs no linker.
    let built = project.artifacts(&["build", "--target", TARGET], Profile::Release);
    let code = output_of(OBJDUMP, &["--disassemble", "--no-show-raw-insn"], built.library("neon"));

    for (kernel, operation) in [("waves", "fsqrt"), ("mirrored", "add"), ("summed", "add")] {
        let label = format!(" <sycl_{kernel}_neon_");
        let is_image =
            |function: &&str| function.lines().next().is_some_and(|it| it.contains(&label));
        let images = Vec::from_iter(code.split("\n\n").filter(is_image));
        assert_eq!(images.len(), 1, "images of `{kernel}`");
        let is_wide =
            |line: &str| line.contains(&format!("\t{operation}\tv")) && line.ends_with(".4s");
        assert!(images[0].lines().any(is_wide), "no {operation} of four lanes:\n{}", images[0]);
    }
}
