//! GPUs through LLVM's liboffload.

mod device;
mod discovery;
mod library;

pub(crate) use self::discovery::{BACKENDS, discover};
