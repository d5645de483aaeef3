//! GPUs through LLVM's liboffload.

mod device;
mod discovery;
mod library;
mod targets;

pub(crate) use self::discovery::{BACKENDS, discover};
