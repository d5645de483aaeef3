//! What every GPU has in common, written once over the [`raw`] calls that each mechanism provides.

mod backoff;
mod calls;
mod device;
mod enqueue;
mod fault;
mod graph;
mod grids;
mod memory;
mod output;
mod pool;
mod queue;
pub(super) mod raw;
mod replay;
mod stage;
mod staging;
mod stream;
mod strips;
mod timer;
mod trail;
mod workspace;

pub(super) use self::backoff::Backoff;
pub(super) use self::device::{Abilities, Gpu};

/// Local memory is addressed with offsets of this reach.
pub(super) const MAX_LOCAL_MEMORY: u64 = 512 << 10;
