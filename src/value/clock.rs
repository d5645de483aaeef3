//! The one timebase of every timestamp.

use std::sync::LazyLock;
use std::time::Instant;

/// When a command started and when it ended, by [`now`].
pub(crate) type Times = [u64; 2];

/// Nanoseconds since the first call.
pub(crate) fn now() -> u64 {
    static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
    EPOCH.elapsed().as_nanos() as u64
}
