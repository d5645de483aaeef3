//! What scheduling takes from `std` and `parking_lot`. The unit tests have `model/sync.rs` in its
//! place, so that the model check sees each use.

pub(super) use std::sync::OnceLock;
pub(super) use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU64, AtomicUsize};
pub(super) use std::thread;

pub(super) use parking_lot::{Condvar, Mutex};

/// Declares statics that each of the model check's executions has afresh.
macro_rules! process_wide {
    ($($statics:item)*) => { $($statics)* };
}
pub(super) use process_wide;
