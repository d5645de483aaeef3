//! The device compiler of the `sycl` crate. Its macros call it; nothing here is for users.
//!
//! The first macro in a crate calls [`compile_current_crate`], inside rustc. That runs rustc again on
//! the same crate, for unoptimised LLVM IR, and then once more as a host for the toolchain's own LLVM,
//! which turns each kernel in that IR into an image.

mod driver;

#[cfg(unix)]
mod builtins;
#[cfg(unix)]
mod cfg;
#[cfg(unix)]
mod influence;
#[cfg(unix)]
mod llvm;
#[cfg(unix)]
mod math;
mod passes;
#[cfg(unix)]
mod pipeline;
#[cfg(unix)]
mod targets;

pub use self::driver::{compile_current_crate, current_crate_id, lower_in_this_process};

/// The Rust source of the layouts that images and the runtime agree on.
pub const ABI_SOURCE: &str = include_str!("../builtins/abi.rs");

/// What became of one crate's kernels.
#[derive(Debug)]
pub struct Compiled {
    /// The crate's name.
    pub crate_name: String,
    /// Or why there are none, in words that follow "because".
    pub images: Result<Vec<Image>, String>,
    /// Errors that must fail the build.
    pub diagnostics: Vec<Diagnostic>,
}

/// One kernel, compiled for one target.
#[derive(Debug)]
pub struct Image {
    /// What the runtime looks it up by.
    pub key: u128,
    /// The target's name in `SYCL_TARGETS`.
    pub target: String,
    /// The name of its entry point.
    pub symbol: String,
    /// Or why this one target cannot have it.
    pub code: Result<Vec<u8>, String>,
}

/// A build error.
#[derive(Debug)]
pub struct Diagnostic {
    /// The hash of the kernel that it belongs to, if that is written in the current crate.
    pub site: Option<u64>,
    /// The whole text.
    pub message: String,
}
