//! Data that depends only on its position, so that a check needs no copy of it. `host.hpp` has
//! the same functions.

use crate::threads::tabulate;

/// Its high bits are the well mixed ones. `seed` is below 16.
pub(crate) fn hash(seed: u32, at: usize) -> u32 {
    let mixed = (at as u32).wrapping_add(seed << 28).wrapping_mul(0x9e37_79b1);
    let mixed = (mixed ^ (mixed >> 15)).wrapping_mul(0x85eb_ca6b);
    // Without this round, neighbouring seeds give related values.
    (mixed ^ (mixed >> 13)).wrapping_mul(0xc2b2_ae35)
}

/// An integer from -8 to 7. Sums of their products are exact in any order, fused or not.
pub(crate) fn small(seed: u32, at: usize) -> f32 {
    (hash(seed, at) >> 28) as f32 - 8.0
}

/// A number from 0 up to 1.
pub(crate) fn unit(seed: u32, at: usize) -> f32 {
    (hash(seed, at) >> 8) as f32 / (1 << 24) as f32
}

/// `length` values of [`small`].
pub(crate) fn smalls(seed: u32, length: usize) -> Vec<f32> {
    tabulate(length, |at| small(seed, at))
}

/// The positions to check when all `length` would take too long: both ends, and `count` scattered.
pub(crate) fn sample(length: usize, count: usize) -> impl Iterator<Item = usize> {
    let scattered = (0..count).map(move |k| (hash(15, k) as usize * length) >> 32);
    [0, length - 1].into_iter().chain(scattered)
}
