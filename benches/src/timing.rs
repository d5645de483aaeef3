//! How often a job is timed, and the timing of launches on a queue.

use std::sync::atomic::{AtomicUsize, Ordering};

use sycl::prelude::*;

use crate::batches::median_of_batches;

pub(crate) const GPU_BATCHES: usize = 7;
/// A CPU's speed drifts, so its sides take short turns, and several of them.
pub(crate) const CPU_BATCHES: usize = 3;
pub(crate) const CPU_ROUNDS: usize = 9;

/// How many batches [`time`] takes. With none it launches just once.
pub(crate) static BATCHES: AtomicUsize = AtomicUsize::new(CPU_BATCHES);

/// The median microseconds a launch, over batches of `launches` that each end in one wait.
///
/// `launch` is given its position in the batch.
pub(crate) fn time<T>(
    queue: &Queue,
    launches: usize,
    launch: impl FnMut(usize) -> sycl::Result<T>,
) -> sycl::Result<f64> {
    time_with(launches, launch, || queue.wait())
}

/// As [`time`], for any queue.
pub(crate) fn time_with<T, E>(
    launches: usize,
    mut launch: impl FnMut(usize) -> Result<T, E>,
    wait: impl Fn() -> Result<(), E>,
) -> Result<f64, E> {
    median_of_batches(BATCHES.load(Ordering::Relaxed), launches, |launches| {
        for at in 0..launches {
            launch(at)?;
        }
        wait()
    })
}
