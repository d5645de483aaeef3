//! Everything that is true only of some versions of LLVM. Its C API is stable, but its IR is not.
//!
//! To support another, check each item here, and run the tests and the device suite with it.

use std::ffi::CStr;

/// The major versions that images are made with. A newer one may read the same IR another way, and
/// no image is better than a wrong one.
const KNOWN: [u32; 1] = [22];

pub(super) fn check(major: u32) -> Result<(), String> {
    let newest = KNOWN[KNOWN.len() - 1];
    let fix = match major {
        _ if KNOWN.contains(&major) => return Ok(()),
        _ if major < newest => "update Rust",
        _ => "update sycl, or build with Rust 1.95",
    };
    Err(format!(
        "this Rust toolchain has LLVM {major}, and this version of sycl knows only LLVM {newest}; {fix}"
    ))
}

/// Straight-line strength reduction, which both GPU back ends run, forgets that a narrow signed index
/// can wrap. LLVM's pull request 204278 mends that, after version 22.
pub(super) const SKIP_FAULTY_PASSES: &CStr = c"-opt-disable=slsr";

/// The option that bounds a loop that asks to be unrolled, and its default.
pub(super) const UNROLL_LIMIT: (&str, u32) = ("-pragma-unroll-threshold", 16 * 1024);

/// `LLVMDISubprogramMetadataKind`.
pub(super) const SUBPROGRAM_KIND: u32 = 17;
/// The positions of fields among the operands of a scope's node.
pub(super) const SCOPE_PARENT: u32 = 1;
pub(super) const SCOPE_NAME: u32 = 2;
pub(super) const SCOPE_LINKAGE_NAME: u32 = 3;

/// A pipeline as LLVM spells it.
pub(super) fn spell_passes(passes: &str) -> String {
    // Named in a pipeline, it is taken to be under test, and aborts unless one round is enough.
    passes.replace("instcombine", "instcombine<no-verify-fixpoint>")
}

/// An alloca's markers take the alloca alone, and no cast of it.
pub(crate) const LIFETIME_START: &str = "llvm.lifetime.start";
pub(crate) const LIFETIME_END: &str = "llvm.lifetime.end";

/// NVIDIA's barrier for warps that may have diverged, and the one for those that have not.
pub(crate) const NVPTX_BARRIERS: [&str; 2] =
    ["llvm.nvvm.barrier.cta.sync.all", "llvm.nvvm.barrier.cta.sync.aligned.all"];

/// The attribute that becomes `.reqntid`.
pub(crate) const NVPTX_REQUIRED_SIZE: &str = "nvvm.reqntid";

/// The AMD GPUs, and families of them, that both LLVM and ROCm's loader know.
#[rustfmt::skip]
pub(crate) const AMD_PROCESSORS: &[&str] = &[
    "gfx900", "gfx902", "gfx904", "gfx906", "gfx908", "gfx909", "gfx90a", "gfx90c", "gfx942", "gfx950",
    "gfx1010", "gfx1011", "gfx1012", "gfx1013",
    "gfx1030", "gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035", "gfx1036",
    "gfx1100", "gfx1101", "gfx1102", "gfx1103", "gfx1150", "gfx1151", "gfx1152", "gfx1153",
    "gfx1200", "gfx1201",
    "gfx9-generic", "gfx9-4-generic", "gfx10-1-generic", "gfx10-3-generic", "gfx11-generic", "gfx12-generic",
];

/// The families of intrinsics that every target lowers exactly.
#[rustfmt::skip]
pub(crate) const EXACT_INTRINSICS: &[&str] = &[
    "abs", "assume", "bitreverse", "bswap", "canonicalize", "ceil", "copysign", "ctlz", "ctpop", "cttz",
    "expect", "experimental", "fabs", "floor", "fma", "fmuladd", "fptosi", "fptoui", "fshl", "fshr", "is",
    "lifetime", "maximum", "maximumnum", "maxnum", "memcpy", "memmove", "memset", "minimum", "minimumnum",
    "minnum", "nearbyint", "ptrmask", "rint", "round", "roundeven", "sadd", "scmp", "sideeffect", "smax",
    "smin", "smul", "sqrt", "sshl", "ssub", "trunc", "uadd", "ucmp", "umax", "umin", "umul", "ushl", "usub",
    "vector",
];

/// They hold for the whole process, so each back end sets all that any other does.
pub(super) fn back_end_options(architecture: &str) -> [&'static CStr; 2] {
    match architecture {
        // To save registers, the scheduler would undo the interleaving of a chunk's vectors, which hides
        // their latency. A copy that is forwarded through a mask register can be one that x86 lacks.
        "x86_64" => [c"-enable-misched=false", c"-disable-copyprop=true"],
        "nvptx64" => [c"-enable-misched=false", c"-disable-copyprop=false"],
        _ => [c"-enable-misched=true", c"-disable-copyprop=false"],
    }
}
