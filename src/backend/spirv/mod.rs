//! Images of the `spirv` target, as every mechanism that runs them needs them.

mod image;
mod kernel;
mod module;
mod source;

pub(crate) use self::image::Image;
pub(super) use self::kernel::{
    Dispatch, Features, Kernel, MAX_GROUP_SIZE, SUB_GROUP_SIZES, SubGroups,
};
pub(super) use self::module::has_scopes;

/// Its name in `SYCL_TARGETS`.
pub(crate) const TARGET: &str = "spirv";

/// The most local memory that an image takes to emulate sub-groups of the usual size.
pub(crate) const EMULATION_BYTES: usize = 8 * MAX_GROUP_SIZE + 256;
