//! What every image must satisfy before NVIDIA's driver sees it.

use std::env;
use std::io::{self, ErrorKind, Write};
use std::process::Command;
use std::sync::LazyLock;

use super::Images;

static HAS_PTXAS: LazyLock<bool> = LazyLock::new(|| {
    let Err(error) = Command::new("ptxas").arg("--version").output() else { return true };
    assert_eq!(error.kind(), ErrorKind::NotFound, "cannot run ptxas: {error}");
    let required = env::var("SYCL_TEST_REQUIRE").unwrap_or_default();
    assert!(
        !required.split(',').any(|name| name.trim() == "ptxas"),
        "SYCL_TEST_REQUIRE names ptxas, which is not on PATH"
    );
    // `eprintln!` would be captured, and the skip would go unseen.
    let _ = writeln!(io::stderr(), "skipped: assembling images, as ptxas is not on PATH");
    false
});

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
            let output = (Command::new("ptxas").arg(&image.path))
                .args(["--gpu-name", architecture, "--output-file", "/dev/null"])
                .output()
                .unwrap();
            let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
            assert!(output.status.success() && said.is_empty(), "{image}, {architecture}: {said}");
        }
    }
}
