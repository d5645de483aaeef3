//! SplitMix64. It is written out so that no dependency's update changes what a seed means.

use std::ops::RangeInclusive;

pub(crate) struct Random(u64);

impl Random {
    /// One of a seed's independent streams.
    pub(crate) fn new(seed: u64, stream: usize) -> Self {
        Self(Self(Self(seed).next() ^ stream as u64).next())
    }

    pub(crate) fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ bits >> 31
    }

    pub(crate) fn below(&mut self, end: usize) -> usize {
        (self.next() % end as u64) as usize
    }

    pub(crate) fn within(&mut self, range: RangeInclusive<usize>) -> usize {
        range.start() + self.below(range.end() - range.start() + 1)
    }

    pub(crate) fn percent(&mut self, chance: usize) -> bool {
        self.below(100) < chance
    }

    pub(crate) fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    /// One of the elements that are wanted, if there is any.
    pub(crate) fn pick_if<T: Clone>(
        &mut self,
        all: &[T],
        wanted: impl Fn(&T) -> bool,
    ) -> Option<T> {
        let choices: Vec<_> = all.iter().filter(|choice| wanted(choice)).collect();
        (!choices.is_empty()).then(|| self.pick(&choices).clone())
    }
}
