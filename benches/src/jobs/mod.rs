//! The jobs. Each has a `.cu` twin with the same algorithm, launch shape and inputs.

mod dot;
mod launch;
mod launch_wait;
mod mandelbrot;
mod matmul;
mod nbody;
#[cfg(test)]
mod tests;
mod triad;

use crate::job::Entry;

pub(crate) const ALL: &[Entry] = &[
    Entry::of::<triad::Triad>(),
    Entry::of::<dot::Dot>(),
    Entry::of::<matmul::Matmul>(),
    Entry::of::<nbody::NBody>(),
    Entry::of::<mandelbrot::Mandelbrot>(),
    Entry::of::<launch::Launch>(),
    Entry::of::<launch_wait::LaunchWait>(),
];
