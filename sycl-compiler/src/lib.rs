//! The device compiler of the `sycl` crate. Its macros call it; nothing here is for users.
//!
//! The first macro in a crate calls [`compile_current_crate`], inside rustc. That runs rustc again on
//! the same crate, for unoptimised LLVM IR, and then once more as a host for the toolchain's own LLVM,
//! which turns each kernel in that IR into an image.
#![doc(hidden)]

#[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "no images are made"))]
mod invocation;

#[cfg(target_os = "linux")]
mod call_graph;
#[cfg(target_os = "linux")]
mod cfg;
#[cfg(target_os = "linux")]
mod digest;
#[cfg(target_os = "linux")]
mod driver;
#[cfg(target_os = "linux")]
mod format_layout;
#[cfg(target_os = "linux")]
mod host;
#[cfg(target_os = "linux")]
mod influence;
#[cfg(target_os = "linux")]
mod link;
#[cfg(target_os = "linux")]
mod liveness;
#[cfg(target_os = "linux")]
mod llvm;
#[cfg(target_os = "linux")]
mod lowering;
#[cfg(target_os = "linux")]
mod passes;
#[cfg(target_os = "linux")]
mod pipeline;
#[cfg(target_os = "linux")]
mod support;
#[cfg(target_os = "linux")]
mod targets;
#[cfg(target_os = "linux")]
mod tuning;

use self::invocation::{CURRENT, SCRATCH_VARIABLE};

/// A number that identifies the crate that rustc is compiling.
pub fn current_crate_id() -> u64 {
    CURRENT.crate_id()
}

/// Makes the images of the crate that rustc is compiling, unless this build needs none.
pub fn compile_current_crate() -> Option<Compiled> {
    let work = CURRENT.work_folder().filter(|_| std::env::var_os(SCRATCH_VARIABLE).is_none())?;
    let mut compiled = Compiled {
        crate_name: CURRENT.crate_name.clone(),
        images: Ok(Vec::new()),
        host_images: Vec::new(),
        diagnostics: Vec::new(),
    };
    cfg_select! {
        target_os = "linux" => {
            driver::compile(work, &mut compiled);
        }
        _ => {
            let _ = work;
            compiled.images = Err("images can only be made on Linux".into());
        }
    }
    Some(compiled)
}

/// The work of the second child. Anywhere else it does nothing.
pub fn lower_in_this_process() {
    #[cfg(target_os = "linux")]
    driver::lower();
}

/// The Rust source of the layouts that images and the runtime agree on.
pub const ABI_SOURCE: &str = concat!(
    include_str!("../builtins/abi.rs"),
    include_str!("tuning/term.rs"),
    include_str!("targets/spirv/format.rs")
);

/// What became of one crate's kernels.
#[derive(Debug)]
pub struct Compiled {
    /// The crate's name.
    pub crate_name: String,
    /// Or why there are none, in words that follow "because".
    pub images: Result<Vec<Image>, String>,
    /// Those for the CPU device.
    pub host_images: Vec<HostImage>,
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
    /// The local memory that it needs beyond what its arguments ask for.
    pub local_bytes: usize,
    /// Whether its launches need an output for text.
    pub prints: bool,
    /// Or why this one target cannot have it.
    pub code: Result<Vec<u8>, String>,
    /// The bytes of the argument block that hold specialization constants.
    pub constants: Vec<std::ops::Range<usize>>,
    /// A faster form, for some launches.
    pub tuned: Option<Tuned>,
}

/// An image that is right only where its premises hold. It has the general one's symbol and needs.
#[derive(Debug)]
pub struct Tuned {
    /// How many groups along each axis one of the hardware's runs.
    pub batch: [usize; 3],
    /// An array of the ABI's `Term`s, as Rust source with the variants in scope.
    pub premises: String,
    /// The image itself.
    pub code: Vec<u8>,
}

/// One kernel, compiled for one of the CPU's instruction sets.
#[derive(Debug)]
pub struct HostImage {
    /// What the runtime looks it up by.
    pub key: u128,
    /// Its name in `SYCL_TARGETS`.
    pub instruction_set: String,
    /// Or why the kernel runs as plain Rust, in words that follow "because".
    pub code: Result<HostCode, String>,
}

/// What a [`HostImage`] runs, and on which work-items at once.
#[derive(Debug)]
pub struct HostCode {
    /// The name of its entry point.
    pub symbol: String,
    /// For `global_asm!`, in AT&T's syntax on x86.
    pub assembly: String,
    /// The columns and rows of its whole chunks, or zeros if it has none.
    pub whole: [usize; 2],
    /// The lanes of its ragged chunks, or zero if it has none.
    pub ragged: usize,
    /// The fewest work-items that repay another thread's help.
    pub least_piece: usize,
    /// Why a chunk is just one work-item, if it is, in words that follow "because".
    pub why_scalar: String,
}

/// A build error.
#[derive(Debug)]
pub struct Diagnostic {
    /// The hash of the kernel that it belongs to, if that is written in the current crate.
    pub site: Option<u64>,
    /// The whole text.
    pub message: String,
}

#[cfg(target_os = "linux")]
impl Diagnostic {
    /// Whether they say the same of the same kernel, whatever types its calls were made with.
    fn repeats(&self, other: &Self) -> bool {
        self.message.lines().next() == other.message.lines().next()
    }
}
