//! Bindings to liboffload, LLVM's C API for CUDA, AMDGPU and Level Zero devices.
//!
//! The library is opened at run time, so building needs neither it nor its header. Its ABI
//! changes with every LLVM release and these bindings are LLVM 22's: [`Library::open`] refuses
//! any other.
//!
//! ```no_run
//! use offload_sys::{Library, SONAME, check};
//!
//! // SAFETY: the soname leads to liboffload, whose initialisers are harmless.
//! let library = unsafe { Library::open(SONAME.as_ref()) }?;
//! // SAFETY: `olInit` takes nothing, and its result goes straight to `check`.
//! unsafe { check(library.olInit()) }?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Nothing here takes a lock. liboffload records errors in tables that have none either, so
//! two calls that may both fail must not overlap.

mod error;
pub mod info;
mod library;
/// bindgen's output for `OffloadAPI.h`, which documents each item.
///
/// Enums are newtypes, so a value that this release does not know is no undefined behaviour.
#[allow(
    missing_debug_implementations,
    missing_docs,
    non_camel_case_types,
    non_snake_case,
    clippy::missing_safety_doc,
    clippy::undocumented_unsafe_blocks
)]
pub mod raw;

pub use error::{Error, check};
pub use library::{Library, LoadError, SONAME};
