//! Measures each math function's worst error on the default device, and fails if one is above its bound.
//!
//! The host judges seeded inputs of both types. A GPU also judges every `f32`, for the functions of
//! one argument, against its own `f64` version.

use std::process::ExitCode;
use std::thread;

use math_reference::{FUNCTIONS, Float, Second, Worst, evaluate, ulps};
use sycl::prelude::*;

/// How many host threads make and judge inputs.
const BATCHES: u64 = 16;
/// How many inputs each work-item of a sweep tries.
const RUN: u32 = 1 << 12;

fn main() -> sycl::Result<ExitCode> {
    let queue = Queue::new()?;
    // The CPU device would take hours over all of it.
    let is_thorough = queue.device().backend() != Backend::NativeCpu;
    let (batch, stride) = if is_thorough { (1 << 18, 1) } else { (1 << 11, (1 << 14) + 1) };
    println!("{}\n", queue.device().get_info::<info::device::Name>()?);
    println!(
        "{} seeded inputs of each type, and for one argument {} `f32` values.\n",
        batch * BATCHES as usize,
        if is_thorough { "all" } else { "some" }
    );
    println!("| Function | Bound | `f32` | `f64` |\n|---|--:|--:|--:|");

    let mut status = ExitCode::SUCCESS;
    for (index, function) in FUNCTIONS.iter().enumerate() {
        let mut single = sample(&queue, index, batch, |index, x: f32, y| evaluate!(index, x, y))?;
        let double = sample(&queue, index, batch, |index, x: f64, y| evaluate!(index, x, y))?;
        if function.second == Second::None {
            single = single.max(sweep(&queue, index, stride)?);
        }
        let (name, bound) = (function.name, function.bound);
        println!("| `{name}` | {bound} | {:.2} | {:.2} |", single.error, double.error);
        for (float, Worst { error, at }) in [("f32", single), ("f64", double)] {
            if error > bound {
                eprintln!("error: {name} for {float} is off by {error} ULP at {at:?}");
                status = ExitCode::FAILURE;
            }
        }
    }
    Ok(status)
}

/// The worst error on special values and `BATCHES` lots of `batch` seeded inputs.
fn sample<T, F>(queue: &Queue, index: usize, batch: usize, evaluate: F) -> sycl::Result<Worst>
where
    T: Float + Pod,
    F: Fn(usize, T, T) -> T + Copy + Send + Sync + 'static,
{
    let judge = |seed| -> sycl::Result<Worst> {
        let inputs = FUNCTIONS[index].inputs::<T>(seed, batch);
        let (from, to) = (Buffer::from(&inputs[..]), Buffer::<T>::zeroed(inputs.len())?);
        let kernel = kernel!([index, f = DeviceFn::new(evaluate), from = from.read(), to = to.each_mut()] |i: Item| {
            *to = f(index, from[i][0], from[i][1]);
        });
        queue.parallel_for(inputs.len(), kernel)?;
        Ok(FUNCTIONS[index].worst(&inputs, &to.to_vec()?))
    };
    thread::scope(|scope| {
        let judges: Vec<_> = (0..BATCHES).map(|seed| scope.spawn(move || judge(seed))).collect();
        judges.into_iter().try_fold(Worst::default(), |worst, judge| {
            Ok(worst.max(judge.join().expect("judging does not panic")?))
        })
    })
}

/// The worst error on every `stride`th `f32`.
fn sweep(queue: &Queue, index: usize, stride: u32) -> sycl::Result<Worst> {
    let items = (u32::MAX / stride / RUN + 1) as usize;
    let (found, floor) = (Buffer::<[f64; 2]>::zeroed(items)?, FUNCTIONS[index].floor(-1.0));
    let kernel = kernel!([index, stride, floor, worst = found.each_mut()] |i: Item| {
        let first = i.linear_id() as u32 * RUN;
        for step in 0..RUN {
            let x = f32::from_bits((first + step).wrapping_mul(stride));
            let precise: f64 = evaluate!(index, f64::from(x), 0.0f64);
            let floor = if x < 0.0 { floor } else { 0.0 };
            let error = ulps::<f32>(evaluate!(index, x, 0.0f32), [precise, 0.0], floor);
            if error > worst[0] {
                *worst = [error, x.into()];
            }
        }
    });
    queue.parallel_for(items, kernel)?;
    let found = found.to_vec()?.into_iter().map(|[error, x]| Worst { error, at: [x, 0.0] });
    Ok(found.fold(Worst::default(), Worst::max))
}
