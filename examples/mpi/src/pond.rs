//! The problem, and how it is divided.

use std::ops;

/// The square of the distance, in cells, that a wave goes in a step. The scheme is stable up to a half.
pub(crate) const SPEED_SQUARED: f32 = 0.45;

/// Each drop's centre and radius, as fractions of the pond's sides.
const DROPS: [([f32; 2], f32); 3] = [([0.3, 0.35], 0.04), ([0.55, 0.7], 0.06), ([0.8, 0.2], 0.03)];

/// A grid of heights. Those just outside it stay at zero, so its banks reflect.
#[derive(Clone, Copy)]
pub(crate) struct Pond {
    pub(crate) rows: usize,
    pub(crate) columns: usize,
}

impl Pond {
    /// The slabs differ by at most one row.
    pub(crate) fn rows_of(self, rank: i32, ranks: i32) -> ops::Range<usize> {
        let first_row = |rank: i32| self.rows * rank as usize / ranks as usize;
        first_row(rank)..first_row(rank + 1)
    }

    /// Drops on a gentle swell, which leaves no cell at zero. It is all polynomials, as `exp` and `sin`
    /// may round differently on different machines.
    pub(crate) fn first_height(self, row: usize, column: usize) -> f32 {
        let y = (row + 1) as f32 / (self.rows + 1) as f32;
        let x = (column + 1) as f32 / (self.columns + 1) as f32;
        let drop = |&([drop_y, drop_x], radius): &([f32; 2], f32)| {
            let distance_squared = (y - drop_y) * (y - drop_y) + (x - drop_x) * (x - drop_x);
            let dome = (1.0 - distance_squared / (radius * radius)).max(0.0);
            dome * dome
        };
        0.1 * x * (1.0 - x) * y * (1.0 - y) + DROPS.iter().map(drop).sum::<f32>()
    }

    /// One cell's part of the checksum. Parts combine by XOR, so their order does not matter.
    /// The mixing is SplitMix64's.
    pub(crate) fn fingerprint(cell: usize, height: f32) -> u64 {
        let place = (cell as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mut bits = place ^ u64::from(height.to_bits());
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ (bits >> 31)
    }
}
