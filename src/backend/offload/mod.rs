//! GPUs through LLVM's liboffload.

mod cuda;
mod device;
mod discovery;
mod enqueue;
mod fault;
mod grids;
mod library;
mod memory;
mod output;
mod queue;
mod staging;
mod stream;
mod targets;
mod timer;
mod workspace;

pub(crate) use self::discovery::{BACKENDS, discover};
