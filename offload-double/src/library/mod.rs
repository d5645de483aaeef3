//! The shared object's side: the C API and the state behind it.

/// Reports a bug in the caller. It aborts, so that no error handling can hide it.
macro_rules! misuse {
    ($($message:tt)*) => {{
        eprintln!("offload-double: misuse: {}", format_args!($($message)*));
        std::process::abort()
    }};
}

mod call;
mod cuda;
mod devices;
mod exit;
mod exports;
mod handles;
mod memory;
mod overlap;
mod programs;
mod ptx;
mod queues;
mod transfers;

use std::collections::{BTreeMap, HashSet};
use std::thread::ThreadId;

use offload_sys::Error;
use offload_sys::raw::ol_errc_t;

use crate::{Call, Device};
use handles::Table;

type Result<T = ()> = std::result::Result<T, Error>;

fn fail<T>(code: ol_errc_t, details: impl Into<String>) -> Result<T> {
    let details = details.into();
    Err(Error { code, details })
}

/// Everything that handles and pointers refer to. Objects name each other by their ids.
#[derive(Default)]
struct Machine {
    devices: Table<Device>,
    /// How many of them liboffload lists.
    listed: usize,
    driver: cuda::Driver,
    queues: Table<queues::Queue>,
    events: Table<queues::Event>,
    programs: Table<programs::Program>,
    kernels: Table<programs::Kernel>,
    /// By first address.
    allocations: BTreeMap<usize, memory::Allocation>,
    registered: Vec<memory::Registration>,
    /// The devices whose context each thread has set.
    contexts: HashSet<(ThreadId, usize)>,
    /// The devices that are lost.
    lost: HashSet<usize>,
    /// Which poll of a busy queue runs its work.
    polls: u32,
    /// The log's line for the call in progress.
    call: Call,
}
