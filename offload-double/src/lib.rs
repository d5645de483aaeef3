//! A test double of liboffload 22 and NVIDIA's driver: GPUs that need no hardware and forgive nothing.
//!
//! The crate is both the shared object and the means to drive it from a test. A process loads
//! the file at [`library_path`], whose first `olInit` reads a [`Script`] from the environment,
//! so each script needs a process of its own:
//!
//! ```no_run
//! use offload_double::{Device, Direction, Failure, Log, Script, library_path};
//!
//! let script = Script::new()
//!     .device(Device::cuda().memory(1 << 20))
//!     .fail(Failure::nth("olMemAlloc", 3))
//!     .log("calls.log");
//! std::process::Command::new("program-under-test")
//!     .env("SYCL_LIBOFFLOAD_PATH", library_path())
//!     .env(Script::VARIABLE, script.to_string())
//!     .status()?;
//! assert_eq!(Log::read("calls.log")?.copies(Direction::ToDevice), [4096]);
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! With [`search_path`] as `LD_LIBRARY_PATH`, it is also found as `libcuda.so.1`, ahead of any real
//! one. The driver's calls have the checks below, and must be made in their device's context.
//!
//! # What it does
//!
//! - Memory of every kind is host memory, filled with [`GARBAGE`] when allocated.
//! - Queued work runs as late as it may: when a sync, [repeated polls](Script::polls) or another
//!   queue's wait needs it, and then only as far as needed. A forgotten dependency or a staging
//!   buffer reused early therefore gives wrong data. Host functions wait likewise.
//! - Kernels never run. A launch is checked as CUDA checks it, against the device's limits and
//!   the PTX entry's parameters, `.reqntid` and `.maxntid`. Of AMD code objects and SPIR-V, only
//!   the magic number and the kernel's name are checked. Programs have no global variables.
//! - `olCalculateOptimalOccupancy` fails until the calling thread has created a program, copied
//!   or filled on that device, and answers 0 beyond 48 KiB or [`Limits::local_memory`].
//!
//! # What it refuses
//!
//! Where the real library would crash, leak, corrupt or crawl, the double prints
//! `offload-double: misuse: ...` and aborts:
//!
//! | Area | Misuse |
//! |---|---|
//! | Any call | a null, stale or foreign handle; a null output; calling from a host function, or during exit; `olShutDown` |
//! | Threads | two calls at once when either fails, or when both create or destroy a program or look up a symbol |
//! | Host device | a queue, allocation, registration or program on it |
//! | Allocation | zero bytes; freeing twice or by an interior pointer; freeing what a queued copy, fill or launch uses |
//! | Copies | out of range, overlapping, across backends, from or to pageable memory, on another device's queue, or with memory under the wrong device |
//! | Fills | a null queue, an empty pattern, a misaligned or out-of-range destination; on AMDGPU, whole words at an address that four does not divide |
//! | Queues | destroying a busy one; waiting for another backend's event |
//! | Events | polling one whose queue is destroyed, or on AMDGPU or Level Zero, where the answer means nothing |
//! | Graphs | a node that does not come after the one before; at each launch, all that its nodes' own calls would be refused for |
//! | Programs | destroying PTX; launching with another device's queue or kernel, or on Level Zero |
//!
//! Memory pinned for one backend is pageable to the others, and `olMemRegister` pins on AMDGPU
//! only. A launch uses every allocation into which an aligned word of its arguments points.
//! On AMDGPU, a fill that is not of whole words reads its pattern only when it runs.

mod device;
mod library;
mod locate;
mod log;
mod script;

pub use device::{Backend, Device, Limits};
pub use locate::{library_path, search_path};
pub use log::{Call, Detail, Direction, Launch, Log, Memory};
pub use script::{Failure, Script};

/// The byte that fills a new allocation.
pub const GARBAGE: u8 = 0xa5;
