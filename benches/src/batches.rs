//! The stopwatch of every side in Rust. `host.hpp` times those in C++ in the same way.

use std::time::Instant;

pub(crate) fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

/// The median microseconds a launch. With no `batches` there is just one launch, for a profiler.
///
/// `batch` runs as many launches as it is told to, and waits for them.
pub(crate) fn median_of_batches<E>(
    batches: usize,
    launches: usize,
    mut batch: impl FnMut(usize) -> Result<(), E>,
) -> Result<f64, E> {
    let mut timed = |launches| {
        let start = Instant::now();
        batch(launches)?;
        Ok(start.elapsed().as_secs_f64() * 1e6 / launches as f64)
    };
    if batches == 0 {
        return timed(1);
    }
    // The first batch loads the kernel, uploads its data and raises the clocks.
    timed(launches)?;
    (0..batches).map(|_| timed(launches)).collect::<Result<_, E>>().map(median)
}
