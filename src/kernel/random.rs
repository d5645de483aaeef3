//! Random numbers for kernels and the host, from the counter-based generator Philox4x32-10.
//!
//! A number depends only on its seed, its stream and its position there. So each work-item makes a
//! generator of its own, nothing is kept between launches, and the host can repeat any draw. A
//! second launch with the same seed and streams draws the same numbers again.
//!
//! ```
//! use sycl::prelude::*;
//! use sycl::random::Philox;
//!
//! # let queue = Queue::new()?;
//! let (seed, dice) = (2024, Buffer::<u64>::zeroed(100)?);
//! queue.parallel_for(100, kernel!([seed, die = dice.each_mut()] |i: Item| {
//!     *die = 1 + Philox::new(seed, i.linear_id() as u64).below(6);
//! }))?;
//! assert_eq!(dice.host_read()?[7], 1 + Philox::new(seed, 7).below(6));
//! # sycl::Result::Ok(())
//! ```
//!
//! It is for simulation and sampling, not for secrets.

use super::math::cospi;

const MULTIPLIERS: [u64; 2] = [0xd251_1f53, 0xcd9e_8d57];
/// What each round adds to the key.
const KEY_STEPS: [u32; 2] = [0x9e37_79b9, 0xbb67_ae85];
const ROUNDS: usize = 10;

/// The block function: four random words for each `counter`, in an order that `key` selects. The
/// words are in the order of Random123, the library of the generator's authors.
#[inline]
#[must_use]
pub fn philox4x32(mut counter: [u32; 4], mut key: [u32; 2]) -> [u32; 4] {
    for _ in 0..ROUNDS {
        let [low_0, high_0] = halves(MULTIPLIERS[0] * u64::from(counter[0]));
        let [low_2, high_2] = halves(MULTIPLIERS[1] * u64::from(counter[2]));
        counter = [high_2 ^ counter[1] ^ key[0], low_2, high_0 ^ counter[3] ^ key[1], low_0];
        key = [key[0].wrapping_add(KEY_STEPS[0]), key[1].wrapping_add(KEY_STEPS[1])];
    }
    counter
}

/// The low one first.
#[inline]
fn halves(number: u64) -> [u32; 2] {
    [number as u32, (number >> 32) as u32]
}

/// One stream of random 32-bit words, which repeats after 2^64 of them.
///
/// The seed is [`philox4x32`]'s key, the stream is the upper half of its counter, and the lower half
/// counts blocks. Stream 0 of a 32-bit seed is therefore C++26's `std::philox4x32`.
///
/// Every device draws the same bits, but for the rounding of normal deviates. It is not `Copy`,
/// since a copy made by accident would repeat the numbers.
#[derive(Clone, Debug)]
pub struct Philox {
    seed: u64,
    stream: u64,
    /// How many words have been drawn or skipped.
    position: u64,
    /// What is left of a block that has been started, the next word first. Shifting it, rather than
    /// indexing it, keeps it in a GPU's registers.
    rest: [u32; 4],
}

impl Philox {
    /// The start of a stream. Give each work-item its own `stream`, such as its linear id.
    #[inline]
    #[must_use]
    pub const fn new(seed: u64, stream: u64) -> Self {
        Self { seed, stream, position: 0, rest: [0; 4] }
    }

    /// How many words have been drawn or skipped. A later launch can [`skip`](Self::skip) as many, and
    /// so go on where this one stopped.
    #[inline]
    #[must_use]
    pub const fn position(&self) -> u64 {
        self.position
    }

    /// Passes over `words` words, in constant time.
    #[inline]
    pub fn skip(&mut self, words: u64) {
        let target = self.position.wrapping_add(words);
        self.position = target - target % 4;
        for _ in 0..target % 4 {
            self.next_u32();
        }
    }

    /// The next word.
    #[inline]
    pub fn next_u32(&mut self) -> u32 {
        if self.position.is_multiple_of(4) {
            let ([a, b], [c, d]) = (halves(self.position / 4), halves(self.stream));
            self.rest = philox4x32([a, b, c, d], halves(self.seed));
        }
        let [word, second, third, fourth] = self.rest;
        self.rest = [second, third, fourth, 0];
        self.position = self.position.wrapping_add(1);
        word
    }

    /// The next two words, the first as the low half.
    #[inline]
    pub fn next_u64(&mut self) -> u64 {
        u64::from(self.next_u32()) | u64::from(self.next_u32()) << 32
    }

    /// A multiple of 2^-24 in `[0, 1)`, each as likely, from one word.
    #[inline]
    pub fn uniform_f32(&mut self) -> f32 {
        (self.next_u32() >> 8) as f32 / (1u32 << 24) as f32
    }

    /// A multiple of 2^-53 in `[0, 1)`, each as likely, from two words.
    #[inline]
    pub fn uniform_f64(&mut self) -> f64 {
        (self.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// An integer in `0..bound`, each exactly as likely. It takes two words, and tries again with a
    /// probability below `bound` / 2^64.
    ///
    /// # Panics
    ///
    /// If `bound` is zero.
    #[inline]
    #[track_caller]
    pub fn below(&mut self, bound: u64) -> u64 {
        assert!(bound > 0, "no integer is below a bound of 0; give at least 1");
        loop {
            // Lemire's method: without the draws whose fraction is below 2^64 % bound, each result
            // has as many. The first test nearly always saves the division.
            let scaled = u128::from(self.next_u64()) * u128::from(bound);
            let fraction = scaled as u64;
            if fraction >= bound || fraction >= bound.wrapping_neg() % bound {
                return (scaled >> 64) as u64;
            }
        }
    }

    /// A normal deviate of mean 0 and variance 1, from two words by the Box-Muller transform. Its
    /// magnitude is below 6.7.
    #[inline]
    pub fn normal_f32(&mut self) -> f32 {
        // In (0, 1], with all 32 bits near zero, where they make the tails.
        let tail = (self.next_u32() as f32 + 1.0) / (1u64 << 32) as f32;
        // With `fast_math`, the logarithm just below 1 may have either sign.
        (-2.0 * tail.ln()).max(0.0).sqrt() * cospi(2.0 * self.uniform_f32())
    }

    /// As [`normal_f32`](Self::normal_f32), from four words. Its magnitude is below 9.5.
    #[inline]
    pub fn normal_f64(&mut self) -> f64 {
        let tail = (self.next_u64() as f64 + 1.0) / (1u128 << 64) as f64;
        (-2.0 * tail.ln()).sqrt() * cospi(2.0 * self.uniform_f64())
    }
}
