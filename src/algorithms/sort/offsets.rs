//! How a tile learns where its keys of each digit go.
//!
//! Each tile has a word for each digit. It first posts its own count there, and later the position
//! after its last such key. A tile adds up earlier tiles' counts until it comes to a position.

use super::key::RADIX;
use crate::MemoryOrder::Relaxed;
use crate::algorithms::look_back::{COUNTER_WORDS, Patience};
use crate::kernel::intrinsics::sycl_intrinsic_unroll;
use crate::{NdItem, Shared};

/// A word's top byte says what it holds. Each pass has higher marks than the last, whose words
/// therefore need no clearing.
const MARK_SHIFT: u32 = 56;
const NUMBER: u64 = (1 << MARK_SHIFT) - 1;

/// The words for `tiles`, after a counter for each pass.
pub(super) fn words(tiles: usize) -> usize {
    COUNTER_WORDS + tiles * RADIX
}

#[derive(Clone, Copy)]
pub(super) struct Offsets<'item> {
    pub(super) it: NdItem<'item>,
    pub(super) words: Shared<'item, u64>,
    /// How many of all the keys have each digit, in each place.
    pub(super) totals: &'item [usize],
    pub(super) place: u32,
    pub(super) tile: usize,
}

impl Offsets<'_> {
    #[inline]
    fn count_mark(self) -> u64 {
        u64::from(2 * self.place + 1) << MARK_SHIFT
    }

    #[inline]
    fn position_mark(self) -> u64 {
        u64::from(2 * self.place + 2) << MARK_SHIFT
    }

    #[inline]
    fn post(self, digit: usize, word: u64) {
        self.words.atomic(COUNTER_WORDS + self.tile * RADIX + digit).store(word, Relaxed);
    }

    #[inline]
    pub(super) fn post_count(self, digit: usize, count: usize) {
        // Nothing comes before the first tile, so the others must wait for its position.
        if self.tile > 0 {
            self.post(digit, self.count_mark() | count as u64);
        }
    }

    /// The position of the tile's first key with `digit`, of which it has `count`. It reads `AHEAD`
    /// tiles' words at a time.
    #[inline]
    pub(super) fn settle<const AHEAD: usize>(self, digit: usize, count: usize) -> usize {
        let start = match self.tile {
            0 => self.totals[self.place as usize * RADIX..][..digit].iter().sum(),
            _ => self.look_back::<AHEAD>(digit),
        };
        self.post(digit, self.position_mark() | (start + count) as u64);
        start
    }

    #[inline]
    fn look_back<const AHEAD: usize>(self, digit: usize) -> usize {
        let column = self.words.slice(COUNTER_WORDS + digit..COUNTER_WORDS + self.tile * RADIX);
        let (mut unread, mut sum) = (self.tile, 0u64);
        let mut patience = Patience::new(self.it);
        loop {
            let mut words = [0; AHEAD];
            for (back, word) in words.iter_mut().enumerate() {
                sycl_intrinsic_unroll();
                let at = unread.saturating_sub(back + 1) * RADIX;
                if at < column.len() {
                    *word = column.atomic(at).load(Relaxed);
                }
            }
            for &word in &words {
                sycl_intrinsic_unroll();
                if word < self.count_mark() {
                    patience.wait();
                    break;
                }
                (unread, sum) = (unread - 1, sum.wrapping_add(word));
                if word >= self.position_mark() {
                    return (sum & NUMBER) as usize;
                }
            }
        }
    }
}
