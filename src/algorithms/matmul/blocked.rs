//! The product on a CPU. A work-item owns a block of the result, and needs no barrier.

use std::array;

use super::element::Element;
use crate::algorithms::executor::Executor;
use crate::algorithms::library_kernel::library_kernel;
use crate::kernel::view::{View, ViewMut};
use crate::value::error::Result;
use crate::window::Window;

/// A work-item's part of the result. `DEPTH` columns of its rows of `a` stay in the second cache.
const BLOCK: [usize; 2] = [96, 128];
/// How many rows of `b` are copied together, into a panel that stays in the first cache.
const DEPTH: usize = 256;
/// How many rows of sums are in registers. At two vectors each they take 12 of AVX2's 16.
const ROWS: usize = 6;

/// The ranges agree, and none is empty.
pub(super) fn multiply<T: Element, E: Executor>(
    executor: &E,
    a: &Window<T, 2>,
    b: &Window<T, 2>,
    c: &Window<T, 2>,
) -> Result<E::Output> {
    let kernel = library_kernel!(
        "matmul",
        on_cpu = Scalar,
        [a = a.read(), b = b.read(), c = c.tiles_mut(BLOCK).no_init()] |i: Item<2>| {
            let corner = [i.id()[0] * BLOCK[0], i.id()[1] * BLOCK[1]];
            let block = Block { a, b, c, corner };
            // A program for any x86-64 would otherwise call a function for each `mul_add`.
            #[cfg(target_arch = "x86_64")]
            if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
                // SAFETY: the processor has both features.
                return unsafe { block.compute_with_avx2() };
            }
            block.compute();
        }
    );
    executor.command(|h| h.parallel_for([0, 1].map(|d| c.range()[d].div_ceil(BLOCK[d])), kernel))
}

struct Block<'a, T> {
    a: View<'a, T, 2>,
    b: View<'a, T, 2>,
    c: ViewMut<'a, T, 2>,
    /// Where `c` starts in the whole result.
    corner: [usize; 2],
}

// What is always inlined takes on the features of `compute_with_avx2`.
impl<T: Element> Block<'_, T> {
    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,fma")]
    fn compute_with_avx2(self) {
        self.compute();
    }

    #[inline(always)]
    fn compute(self) {
        if const { size_of::<T>() <= 4 } { self.by_panels::<16>() } else { self.by_panels::<8>() }
    }

    #[inline(always)]
    fn by_panels<const COLUMNS: usize>(self) {
        let Self { a, b, mut c, corner } = self;
        let ([height, width], depth) = (c.range().0, b.range()[0]);
        let mut panel = [[T::IDENTITY; COLUMNS]; DEPTH];
        for start in (0..depth).step_by(DEPTH) {
            let panel = &mut panel[..DEPTH.min(depth - start)];
            for left in (0..width).step_by(COLUMNS) {
                for (k, row) in panel.iter_mut().enumerate() {
                    *row = padded(&b[start + k][corner[1] + left..]);
                }
                for top in (0..height).step_by(ROWS) {
                    // The last row stands in for those past the edge.
                    let rows: [_; ROWS] = array::from_fn(|r| (top + r).min(height - 1));
                    let mut sums = [[T::IDENTITY; COLUMNS]; ROWS];
                    if start > 0 {
                        sums = rows.map(|row| padded(&c[row][left..]));
                    }
                    let factors = rows.map(|row| &a[corner[0] + row][start..]);
                    for (row, sums) in rows.into_iter().zip(accumulate(sums, factors, panel)) {
                        store(sums, &mut c[row][left..]);
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn accumulate<T: Element, const COLUMNS: usize>(
    sums: [[T; COLUMNS]; ROWS],
    factors: [&[T]; ROWS],
    panel: &[[T; COLUMNS]],
) -> [[T; COLUMNS]; ROWS] {
    // A variable for each row is what keeps them all in registers.
    let [mut s0, mut s1, mut s2, mut s3, mut s4, mut s5] = sums;
    let row = |r: usize| &factors[r][..panel.len()];
    let (a0, a1, a2, a3, a4, a5) = (row(0), row(1), row(2), row(3), row(4), row(5));
    for (k, b) in panel.iter().enumerate() {
        add_scaled(&mut s0, a0[k], b);
        add_scaled(&mut s1, a1[k], b);
        add_scaled(&mut s2, a2[k], b);
        add_scaled(&mut s3, a3[k], b);
        add_scaled(&mut s4, a4[k], b);
        add_scaled(&mut s5, a5[k], b);
    }
    [s0, s1, s2, s3, s4, s5]
}

#[inline(always)]
fn add_scaled<T: Element, const N: usize>(sums: &mut [T; N], a: T, b: &[T; N]) {
    for at in 0..N {
        sums[at] = sums[at].plus_product(a, b[at]);
    }
}

/// The first `N` elements, with zeros for any that are missing.
#[inline]
fn padded<T: Element, const N: usize>(from: &[T]) -> [T; N] {
    from.first_chunk().copied().unwrap_or_else(|| {
        let mut all = [T::IDENTITY; N];
        all[..from.len()].copy_from_slice(from);
        all
    })
}

/// Stores as many as there is room for.
#[inline]
fn store<T: Copy, const N: usize>(all: [T; N], to: &mut [T]) {
    match to.first_chunk_mut() {
        Some(room) => *room = all,
        None => to.copy_from_slice(&all[..to.len()]),
    }
}
