//! The stopwatch. `harness.cuh` times the peer in the same way.

use std::time::Instant;

use sycl::prelude::*;

pub(crate) const BATCHES: usize = 7;

/// The median microseconds a launch, over batches of `launches` that each end in one wait.
///
/// `launch` is given its position in the batch.
pub(crate) fn time<T>(
    queue: &Queue,
    launches: usize,
    mut launch: impl FnMut(usize) -> sycl::Result<T>,
) -> sycl::Result<f64> {
    let mut batch = || {
        let start = Instant::now();
        for at in 0..launches {
            launch(at)?;
        }
        queue.wait()?;
        Ok(start.elapsed().as_secs_f64() * 1e6 / launches as f64)
    };
    // The first batch loads the kernel, uploads its data and raises the clocks.
    batch()?;
    let mut times = (0..BATCHES).map(|_| batch()).collect::<sycl::Result<Vec<_>>>()?;
    times.sort_by(f64::total_cmp);
    Ok(times[BATCHES / 2])
}
