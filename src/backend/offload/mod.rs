//! GPUs through LLVM's liboffload.

mod device;
mod discovery;
mod fault;
mod grids;
mod library;
mod memory;
mod queue;
mod staging;
mod stream;
mod targets;

pub(crate) use self::discovery::{BACKENDS, discover};
