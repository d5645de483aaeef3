//! A seeded order of any number of things, which takes no memory.

#[derive(Clone, Copy)]
pub(in crate::backend::cpu) struct Shuffle {
    count: usize,
    /// Ones, in as many bits as the last number has.
    mask: u64,
    keys: [u64; 3],
}

/// SplitMix64's output function.
fn scramble(bits: u64) -> u64 {
    let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

impl Shuffle {
    /// Each `stream` of a seed has an order of its own.
    pub(super) fn new(count: usize, seed: u64, stream: u64) -> Self {
        let start = scramble(seed).wrapping_add(stream.wrapping_mul(3));
        let mask = u64::MAX.unbounded_shr((count.saturating_sub(1) as u64).leading_zeros());
        Self { count, mask, keys: [1, 2, 3].map(|at| scramble(start.wrapping_add(at))) }
    }

    /// What comes in this `turn`, which is below the count.
    #[inline]
    pub(in crate::backend::cpu) fn at(&self, turn: usize) -> usize {
        let (mut number, half) = (turn as u64, self.mask.count_ones().div_ceil(2).max(1));
        // Each step permutes the numbers up to the mask, so this comes back below the count.
        loop {
            for key in self.keys {
                number = number.wrapping_mul(key >> 32 | 1).wrapping_add(key) & self.mask;
                number ^= number >> half;
            }
            if number < self.count as u64 {
                return number as usize;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    fn order(count: usize, seed: u64) -> Vec<usize> {
        Vec::from_iter((0..count).map(|turn| Shuffle::new(count, seed, 0).at(turn)))
    }

    #[test]
    fn everything_comes_once() {
        for count in (0..70).chain([255, 256, 257, 1000]) {
            let mut sorted = order(count, count as u64);
            sorted.sort();
            assert_eq!(sorted, Vec::from_iter(0..count));
        }
    }

    #[test]
    fn seeds_give_every_order_of_a_few() {
        for (count, orders) in [(2, 2), (3, 6), (4, 24)] {
            assert_eq!(HashSet::<_>::from_iter((0..500).map(|it| order(count, it))).len(), orders);
        }
    }
}
