//! The CPU device against itself: over other shapes of range, on one core, and with checking.
//!
//! These need no peer, so they run from a copy of this program alone.

mod checking;
mod cores;
mod shapes;
mod short_rows;

use sycl::prelude::*;

pub(crate) use self::checking::checking;
pub(crate) use self::cores::cores;
pub(crate) use self::shapes::shapes;
use crate::Result;
use crate::batches::median;
use crate::job::{Entry, Plan};
use crate::timing::CPU_ROUNDS;

fn queue_on(device: &Device) -> sycl::Result<Queue> {
    Queue::builder().device(device).in_order().build()
}

/// The median microseconds of two sides that take turns.
fn in_turns<T>(sides: [T; 2], time: impl Fn(&T) -> Result<f64>) -> Result<[f64; 2]> {
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..CPU_ROUNDS {
        for (side, times) in sides.iter().zip(&mut times) {
            times.push(time(side)?);
        }
    }
    Ok(times.map(median))
}

/// The microseconds a launch, if the result is right.
fn time_job(job: &Entry, queue: &Queue, plan: Plan) -> Result<f64> {
    (job.run)(queue, plan, &mut job.checker(plan.size))
}
