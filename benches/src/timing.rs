//! The stopwatch. `harness.cuh` times the peer in the same way.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use sycl::prelude::*;

pub(crate) const BATCHES: usize = 7;

/// Makes [`time`] launch just once, for a profiler.
pub(crate) static ONCE: AtomicBool = AtomicBool::new(false);

pub(crate) fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

/// The median microseconds a launch, over batches of `launches` that each end in one wait.
///
/// `launch` is given its position in the batch.
pub(crate) fn time<T>(
    queue: &Queue,
    launches: usize,
    mut launch: impl FnMut(usize) -> sycl::Result<T>,
) -> sycl::Result<f64> {
    let mut batch = |launches| {
        let start = Instant::now();
        for at in 0..launches {
            launch(at)?;
        }
        queue.wait()?;
        Ok(start.elapsed().as_secs_f64() * 1e6 / launches as f64)
    };
    if ONCE.load(Ordering::Relaxed) {
        return batch(1);
    }
    // The first batch loads the kernel, uploads its data and raises the clocks.
    batch(launches)?;
    (0..BATCHES).map(|_| batch(launches)).collect::<sycl::Result<_>>().map(median)
}
