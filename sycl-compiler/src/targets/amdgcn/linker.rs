//! ROCm loads only shared objects. The linker that comes with Rust makes one.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

pub(super) fn link(object: &[u8], folder: &Path) -> Result<Vec<u8>, String> {
    let linker = find().ok_or("this Rust toolchain has no `rust-lld`; use one from rustup")?;
    let (input, output) = (folder.join("kernel.o"), folder.join("kernel.hsaco"));
    let run = || {
        fs::write(&input, object)?;
        let linked = Command::new(&linker)
            .args(["-flavor", "gnu", "-shared", "--no-undefined", "--threads=1", "-o"])
            .args([&output, &input])
            .output()?;
        if !linked.status.success() {
            return Err(io::Error::other(String::from_utf8_lossy(&linked.stderr).trim()));
        }
        fs::read(&output)
    };
    run().map_err(|cause| format!("`{}` failed: {cause}", linker.display()))
}

/// This process is `SYSROOT/bin/rustc`.
fn find() -> Option<PathBuf> {
    let platforms = env::current_exe().ok()?.parent()?.parent()?.join("lib/rustlib");
    let linkers =
        fs::read_dir(platforms).ok()?.flatten().map(|one| one.path().join("bin/rust-lld"));
    linkers.into_iter().find(|linker| linker.exists())
}
