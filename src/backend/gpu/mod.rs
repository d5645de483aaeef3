//! What every GPU has in common, written once over the [`raw`] calls that each mechanism provides.

pub(super) mod amd;
mod backoff;
mod calls;
mod device;
mod enqueue;
pub(super) mod exit;
mod fault;
mod graph;
mod grids;
mod memory;
mod mirror;
mod output;
mod pool;
mod queue;
pub(super) mod raw;
mod replay;
mod stage;
mod staging;
mod stream;
mod strips;
pub(super) mod table;
mod timer;
mod trail;
mod workspace;

pub(super) use self::backoff::Backoff;
pub(super) use self::device::{Abilities, Gpu};
pub(super) use self::pool::ALIGNMENT;

/// Local memory is addressed with offsets of this reach.
pub(super) const MAX_LOCAL_MEMORY: u64 = 512 << 10;

/// The images that NVIDIA's devices run, by their names in `SYCL_TARGETS`.
pub(super) const NVIDIA_TARGETS: &[&str] = &["ptx"];
