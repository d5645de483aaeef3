//! What code inside a kernel may use.
//!
//! All of it is compiled for devices as part of the user's crate, so every function here is generic
//! or `#[inline]`, the intrinsics aside. It imports nothing from the runtime.

mod assertions;
pub(crate) mod atomic;
pub(crate) mod checks;
pub(crate) mod deferred_float;
pub(crate) mod entry;
pub mod group;
pub(crate) mod host_form;
mod image_form;
pub(crate) mod intrinsics;
pub(crate) mod item;
pub mod math;
pub(crate) mod operator;
pub(crate) mod ordering;
pub(crate) mod plain_form;
pub(crate) mod pointer;
pub(crate) mod print;
pub mod random;
pub(crate) mod reducer;
pub(crate) mod shared;
pub(crate) mod strided;
pub(crate) mod this_item;
pub(crate) mod tile;
pub mod vector;
pub(crate) mod view;
pub(crate) mod word;
pub(crate) mod work_item;

/// The layouts that images and the runtime agree on. The device compiler owns the text.
#[allow(unreachable_pub, reason = "the text is shared with a crate of its own")]
pub(crate) mod abi {
    sycl_macros::device_abi!();
}
