//! What every image must satisfy before NVIDIA's driver sees it.

use std::path::Path;
use std::sync::LazyLock;

use super::Images;
use super::tools::{is_installed, output_of};

static HAS_PTXAS: LazyLock<bool> = LazyLock::new(|| is_installed("ptxas", "ptxas"));

/// Asserts that each image is whole, cannot trap, and assembles in silence.
#[track_caller]
pub(crate) fn assert_assembles(images: &Images) {
    assert!(!images.all().is_empty());
    for image in images.all() {
        for line in image.text.lines().map(str::trim) {
            // Nothing links an image, and only local memory is sized from outside.
            assert!(!line.starts_with(".extern") || line.contains(".shared"), "{image}: {line}");
            // A trap would ruin the context for every later launch.
            assert!(!line.ends_with("trap;"), "{image}: {line}");
        }
        for architecture in ["sm_75", "sm_90"].into_iter().filter(|_| *HAS_PTXAS) {
            let options = ["--gpu-name", architecture, "--output-file", "/dev/null"];
            assert_eq!(output_of("ptxas", &options, &image.path), "", "{image}, {architecture}");
        }
    }
}

#[test]
fn the_runtimes_own_kernels_assemble() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/backend/gpu");
    assert_assembles(&Images::read(&folder));
}
