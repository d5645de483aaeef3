//! The product on a GPU.
//!
//! A group computes a square tile of the result, which its work-items hold in registers. It goes
//! along the shared dimension in steps. While it multiplies one step's parts of `a` and `b` out of a
//! stage in local memory, the next step's are on their way to registers, and from there to a second
//! stage. So a step needs only one barrier.

use std::marker::PhantomData;
use std::ptr;

use super::element::Element;
use crate::algorithms::executor::Executor;
use crate::algorithms::library_kernel::library_kernel;
use crate::kernel::item::NdItem;
use crate::kernel::shared::Shared;
use crate::kernel::view::View;
use crate::local::Local;
use crate::value::error::Result;
use crate::value::range::NdRange;
use crate::window::Window;

/// For `f32` and its like, with [aligned rows](has_aligned_rows).
pub(super) type LargeAligned<T> = Tiling<T, 2, 4, 8, 4, 128>;
pub(super) type Large<T> = Tiling<T, 4, 2, 8, 1, 128>;
pub(super) type Small<T, const STEP: usize> = Tiling<T, 1, 1, STEP, 1, 64>;

/// Each work-item has `DOWN` by `ACROSS` squares of 4 by 4 sums, spread evenly over a tile of `SIDE`.
/// It fetches elements in runs of `RUN`, which is 1 or as many as make an [`Aligned`].
pub(super) struct Tiling<
    T,
    const DOWN: usize,
    const ACROSS: usize,
    const STEP: usize,
    const RUN: usize,
    const SIDE: usize,
>(PhantomData<T>);

/// What one instruction loads.
#[repr(C, align(16))]
struct Aligned<T>(T);

/// A work-item's share of one step of `a` or `b`. The optimiser drops the runs that are not used.
type Runs<T, const RUN: usize> = [[T; RUN]; 8];

/// A loop of at most 16 rounds that is sure to be unrolled, so that the arrays that it indexes can
/// be registers. It is only for loops that the optimiser finds too large: the copies count against
/// the device compiler's budget for inlining.
macro_rules! unrolled {
    (for $at:ident in $count:expr => $body:expr) => {{
        const { assert!($count <= 16) };
        #[allow(unused_mut)]
        let mut round = |$at: usize| $body;
        unrolled!(round, $count, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    }};
    ($round:ident, $count:expr, $($at:literal)*) => {$(
        if const { $at < $count } {
            $round($at);
        }
    )*};
}

/// Whether each row is whole [`Aligned`] runs. A device aligns its copy of a buffer to more.
pub(super) fn has_aligned_rows<T>(window: &Window<T, 2>) -> bool {
    let (array, rect) = (window.area.array(), window.area.rect);
    let is_whole = |bytes: usize| bytes.is_multiple_of(align_of::<Aligned<u8>>());
    let lengths = [array.extent[0], rect.start[0], rect.end[0]];
    is_whole(array.offset) && lengths.iter().all(|length| is_whole(length * size_of::<T>()))
}

impl<
    T: Element,
    const DOWN: usize,
    const ACROSS: usize,
    const STEP: usize,
    const RUN: usize,
    const SIDE: usize,
> Tiling<T, DOWN, ACROSS, STEP, RUN, SIDE>
{
    pub(super) const SIDE: usize = SIDE;
    const ITEMS_DOWN: usize = SIDE / (4 * DOWN);
    const ITEMS_ACROSS: usize = SIDE / (4 * ACROSS);
    const ITEMS: usize = Self::ITEMS_DOWN * Self::ITEMS_ACROSS;
    /// How many runs of each factor a work-item fetches for a step.
    const RUNS: usize = SIDE * STEP / (Self::ITEMS * RUN);

    /// A stage has a line for each position in the step: a column of `a`, and then a row of `b`. The
    /// padding puts eight lines in different banks, for the stores that transpose `a`.
    const LINE: usize = 2 * SIDE + 4;
    const STAGE: usize = STEP * Self::LINE;

    /// The ranges agree, and none is empty.
    pub(super) fn multiply<E: Executor>(
        executor: &E,
        a: &Window<T, 2>,
        b: &Window<T, 2>,
        c: &Window<T, 2>,
    ) -> Result<E::Output> {
        let kernel = library_kernel!(
            "matmul",
            on_cpu = Never,
            size = [1, Self::ITEMS],
            [
                a = a.read(),
                b = b.read(),
                c = c.read_write().no_init(),
                stages = Local::<T>::new(2 * Self::STAGE),
            ] |it: NdItem<2>| Self::compute(it, a, b, c, stages)
        );
        let [down, across] = c.range().0.map(|extent| extent.div_ceil(SIDE));
        executor.command(|h| {
            h.parallel_for(NdRange::new([down, across * Self::ITEMS], [1, Self::ITEMS]), kernel)
        })
    }

    #[inline]
    #[expect(clippy::needless_range_loop, reason = "a position also says where its element goes")]
    fn compute(it: NdItem<2>, a: View<T, 2>, b: View<T, 2>, c: Shared<T, 2>, stages: Shared<T>) {
        let (me, corner) = (it.local_id()[1], [it.group_id()[0] * SIDE, it.group_id()[1] * SIDE]);
        let ([rows, depth], columns) = (a.range().0, b.range()[1]);
        assert!(depth == b.range()[0] && Self::is_in_runs(a) && Self::is_in_runs(b));

        // Past an edge of the result, the last row or run stands in, and its sums are not stored.
        let fetch = |start: usize, is_first: bool, [of_a, of_b]: &mut [Runs<T, RUN>; 2]| {
            for run in 0..Self::RUNS {
                let [row, k] = Self::place_in_a(me, run);
                let [row, k] = [(corner[0] + row).min(rows - 1), start.wrapping_add(k)];
                if !is_first || k < depth {
                    // SAFETY: `a` is in runs, and every step but the first lies within `depth`.
                    of_a[run] = unsafe { Self::load(a, [row, k]) };
                }
            }
            for run in 0..Self::RUNS {
                let [k, column] = Self::place_in_b(me, run);
                let [k, column] = [start.wrapping_add(k), (corner[1] + column).min(columns - RUN)];
                if !is_first || k < depth {
                    // SAFETY: likewise for `b`.
                    of_b[run] = unsafe { Self::load(b, [k, column]) };
                }
            }
        };
        // With a constant length, the optimiser can drop the bounds checks on a stage.
        let stages = stages.slice(0..2 * Self::STAGE);
        let stage_of = |step: usize| {
            let start = step % 2 * Self::STAGE;
            stages.slice(start..start + Self::STAGE)
        };
        let stage_in = |stage: Shared<T>, [of_a, of_b]: &[Runs<T, RUN>; 2]| {
            for run in 0..Self::RUNS {
                let [row, k] = Self::place_in_a(me, run);
                for (at, &element) in of_a[run].iter().enumerate() {
                    stage.set((k + at) * Self::LINE + row, element);
                }
            }
            for run in 0..Self::RUNS {
                let [k, column] = Self::place_in_b(me, run);
                stage.store(k * Self::LINE + SIDE + column, of_b[run]);
            }
        };

        // Neighbours share a column and the next but one a row, which halves the time of a warp's
        // 128-bit loads from local memory.
        let (y, x) = (me / (2 * Self::ITEMS_ACROSS) * 2 + me % 2, me / 2 % Self::ITEMS_ACROSS);
        let top = |square: usize| 4 * (square * Self::ITEMS_DOWN + y);
        let left = |square: usize| 4 * (square * Self::ITEMS_ACROSS + x);
        let read_line = |stage: Shared<T>, k: usize| {
            let (mut of_a, mut of_b) = ([[T::IDENTITY; 4]; DOWN], [[T::IDENTITY; 4]; ACROSS]);
            for i in 0..DOWN {
                of_a[i] = stage.load(k * Self::LINE + top(i));
            }
            for j in 0..ACROSS {
                of_b[j] = stage.load(k * Self::LINE + SIDE + left(j));
            }
            (of_a, of_b)
        };

        // The short step comes first, after zeros, so that the loop has no edge to check.
        let steps = depth.div_ceil(STEP);
        let mut start = depth.wrapping_sub(steps * STEP);
        let mut fetched = [[[T::IDENTITY; RUN]; 8]; 2];
        fetch(start, true, &mut fetched);
        stage_in(stage_of(0), &fetched);
        start = start.wrapping_add(STEP);
        if start < depth {
            fetch(start, false, &mut fetched);
        }
        it.barrier();

        let mut sums = [[[[T::IDENTITY; 4]; ACROSS]; 4]; DOWN];
        let mut line = read_line(stage_of(0), 0);
        for step in 0..steps {
            let (stage, next_stage) = (stage_of(step), stage_of(step + 1));
            // Each line is read while the one before is multiplied, even across the barrier.
            unrolled!(for k in STEP - 1 => {
                let next = read_line(stage, k + 1);
                Self::accumulate(&mut sums, &line);
                line = next;
            });
            stage_in(next_stage, &fetched);
            start = start.wrapping_add(STEP);
            if start < depth {
                fetch(start, false, &mut fetched);
            }
            it.barrier();
            let next = read_line(next_stage, 0);
            Self::accumulate(&mut sums, &line);
            line = next;
        }

        let store = |row: usize, column: usize, sums: [T; 4]| {
            for (at, &sum) in sums.iter().enumerate() {
                if row < c.range()[0] && column + at < c.range()[1] {
                    c.set([row, column + at], sum);
                }
            }
        };
        unrolled!(for r in 4 * DOWN => {
            let (row, sums) = (corner[0] + top(r / 4) + r % 4, &sums[r / 4][r % 4]);
            unrolled!(for j in ACROSS => store(row, corner[1] + left(j), sums[j]));
        });
    }

    #[inline]
    fn accumulate(
        sums: &mut [[[[T; 4]; ACROSS]; 4]; DOWN],
        (of_a, of_b): &([[T; 4]; DOWN], [[T; 4]; ACROSS]),
    ) {
        unrolled!(for i in DOWN => {
            for r in 0..4 {
                for j in 0..ACROSS {
                    for (sum, &b) in sums[i][r][j].iter_mut().zip(&of_b[j]) {
                        *sum = sum.plus_product(of_a[i][r], b);
                    }
                }
            }
        });
    }

    /// The row in the tile and the position in the step of one of a work-item's runs of `a`.
    /// Neighbours share eight elements of a row, which is one sector of memory.
    #[inline]
    fn place_in_a(me: usize, run: usize) -> [usize; 2] {
        let row = run * (Self::ITEMS * RUN / 8);
        [row % SIDE + me * RUN / 8, row / SIDE * 8 + me * RUN % 8]
    }

    /// The position in the step and the column in the tile of one of its runs of `b`.
    #[inline]
    fn place_in_b(me: usize, run: usize) -> [usize; 2] {
        [run * (Self::ITEMS * RUN / SIDE) + me * RUN / SIDE, me * RUN % SIDE]
    }

    /// Whether `matrix` has elements, and each row is whole runs that [`Self::load`] can load.
    #[inline]
    fn is_in_runs(matrix: View<T, 2>) -> bool {
        let [rows, columns] = matrix.range().0;
        // Rows are evenly spaced, so two speak for all.
        let is_aligned = |row: usize| matrix.row(row).as_ptr().cast::<Aligned<T>>().is_aligned();
        let fills_runs = size_of::<[T; RUN]>() == size_of::<Aligned<T>>() && columns % RUN == 0;
        rows > 0
            && columns > 0
            && (RUN == 1 || fills_runs && is_aligned(0) && (rows == 1 || is_aligned(1)))
    }

    /// # Safety
    ///
    /// `matrix` [is in runs](Self::is_in_runs), and one of them starts at `row` and `column`.
    #[inline]
    unsafe fn load(matrix: View<T, 2>, [row, column]: [usize; 2]) -> [T; RUN] {
        // SAFETY: the caller's promise.
        unsafe {
            let run = matrix.element_unchecked([row, column]);
            if const { RUN == 1 } {
                ptr::read(run.cast())
            } else {
                run.cast::<Aligned<_>>().read().0
            }
        }
    }
}
