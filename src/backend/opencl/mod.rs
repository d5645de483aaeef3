//! Any OpenCL driver, through the system's ICD loader: the `direct` mechanism.

mod api;
mod buffers;
mod device;
mod discovery;
mod properties;

pub(crate) use self::discovery::discover;
pub(super) use self::discovery::ordinal_of;
