//! Running combinations, in one pass over memory.

use super::executor::{Executor, in_steps};
use super::library_kernel::library_kernel;
use super::look_back::{self, Board, scan_lanes, take_tile, take_tile_alone};
use super::sent::Sent;
use super::staging::{self, GROUP, share, tile_length};
use super::{checks, plan};
use crate::group::AnyGroup;
use crate::kernel::operator::merge;
use crate::{DeviceOperator, Local, Operator, Pod, Result, Shared, Window};

/// Sets each element of `output` to the combination of those of `input` up to its own position. The
/// two may be the same window.
///
/// The operator must be associative, and need not be commutative. The same input gives the same
/// bits every run on one device. Any run of neighbours may be combined first: so rounding can make a
/// float sum of positive numbers step down, and signed sums that could overflow on the way need
/// [`Wrapping`](std::num::Wrapping).
///
/// ```
/// # use sycl::prelude::*;
/// # let queue = Queue::new()?;
/// let (x, highest) = (Buffer::from([3, 1, 4, 1]), Buffer::zeroed(4)?);
/// sycl::algorithms::inclusive_scan(&queue, &x, &highest, Maximum)?;
/// assert_eq!(highest.to_vec()?, [3, 3, 4, 4]);
/// # sycl::Result::Ok(())
/// ```
///
/// # Errors
///
/// [`Errc::Invalid`](crate::Errc::Invalid) if the lengths differ, or the windows overlap without being
/// the same.
pub fn inclusive_scan<T: Pod, E: Executor>(
    executor: &E,
    input: &Window<T>,
    output: &Window<T>,
    operator: impl DeviceOperator<T>,
) -> Result<E::Output> {
    scan("inclusive_scan", executor, input, output, [], operator)
}

/// As [`inclusive_scan`], with `init` and the elements before each position. The last element of
/// `input` is combined with nothing, so the grand total need not fit.
///
/// ```
/// # use sycl::prelude::*;
/// # let queue = Queue::new()?;
/// let lengths = Buffer::from([3, 1, 4, 1]);
/// sycl::algorithms::exclusive_scan(&queue, &lengths, &lengths, 0, Plus)?;
/// assert_eq!(lengths.to_vec()?, [0, 3, 4, 8]);
/// # sycl::Result::Ok(())
/// ```
pub fn exclusive_scan<T: Pod, E: Executor>(
    executor: &E,
    input: &Window<T>,
    output: &Window<T>,
    init: T,
    operator: impl DeviceOperator<T>,
) -> Result<E::Output> {
    scan("exclusive_scan", executor, input, output, [init], operator)
}

/// It is exclusive if `init` has an element.
fn scan<T: Pod, const INIT: usize, E: Executor>(
    name: &'static str,
    executor: &E,
    input: &Window<T>,
    output: &Window<T>,
    init: [T; INIT],
    operator: impl DeviceOperator<T>,
) -> Result<E::Output> {
    checks::same_length(name, ("input", input), ("output", output))?;
    let length = input.len();
    let (input, output) = match checks::is_in_place(name, ("input", input), ("output", output))? {
        true => (None, output.read_write()),
        // SAFETY: the kernels write only `output`.
        false => (Some(unsafe { plan::read_as_shared(input) }), output.read_write().no_init()),
    };
    let operator = Sent(operator);
    let local_bytes =
        |_| (tile_length::<T>() + look_back::SLOTS) * size_of::<T>() + plan::RESERVED_BYTES;
    in_steps(executor, name, |steps| {
        if const { share::<T>() > 0 }
            && plan::sub_groups(&steps.queue, GROUP, local_bytes).is_some()
        {
            let tiles = length.div_ceil(tile_length::<T>());
            let words = look_back::board::<T>(steps, tiles)?.read_write();
            let (staged, slots) = (Local::<T>::new(tile_length::<T>()), look_back::slots::<T>());
            let kernel = library_kernel!(
                "scan",
                on_cpu = Never,
                size = [GROUP],
                [input, output, init, operator, words, staged, slots] |it: NdItem<1>| {
                    let board = Board { it, words, tile: take_tile(it, words) };
                    let job = Job { input: input.unwrap_or(output), output, init, operator };
                    job.scan_together(board, staged, slots);
                }
            );
            return plan::launch(steps, tiles, GROUP, kernel);
        }
        let tiles = length.div_ceil(plan::lone_tile::<T>());
        let words = look_back::board::<T>(steps, tiles)?.read_write();
        let kernel = library_kernel!(
            "scan_alone",
            size = [1],
            [input, output, init, operator, words] |it: NdItem<1>| {
                let job = Job { input: input.unwrap_or(output), output, init, operator };
                job.scan_alone(Board { it, words, tile: take_tile_alone(words) });
            }
        );
        plan::launch(steps, tiles, 1, kernel)
    })
}

#[derive(Clone, Copy)]
struct Job<'item, T, Op, const INIT: usize> {
    input: Shared<'item, T>,
    output: Shared<'item, T>,
    init: [T; INIT],
    operator: Op,
}

impl<T: Pod, Op: Operator<T>, const INIT: usize> Job<'_, T, Op, INIT> {
    /// The part of the job in one tile, and how many of its elements go into some result.
    #[inline]
    fn narrow(self, tile: usize, tile_length: usize) -> (Self, u32) {
        let start = tile * tile_length;
        let rest = self.output.len() - start;
        let bounds = start..start + rest.min(tile_length);
        let (input, output) = (self.input.slice(bounds.clone()), self.output.slice(bounds));
        (Self { input, output, ..self }, (rest - INIT).min(tile_length) as u32)
    }

    /// Only the first `combined` elements take part.
    #[inline]
    fn total(self, combined: usize) -> T {
        let mut total = self.input.get(0);
        for at in 1..combined.min(self.input.len()) {
            total = self.operator.apply(total, self.input.get(at));
        }
        total
    }

    /// Writes the results. `before` is the combination of all earlier elements.
    #[inline]
    fn run_through(self, before: Option<T>, combined: usize) {
        let Self { input, output, init, operator } = self;
        let combined = combined.min(input.len());
        if let Some(&init) = init.first() {
            let mut sum = before.map_or(init, |before| operator.apply(init, before));
            for at in 0..combined {
                let element = input.get(at);
                output.set(at, sum);
                sum = operator.apply(sum, element);
            }
            if combined < output.len() {
                output.set(combined, sum);
            }
        } else {
            let mut sum =
                before.map_or(input.get(0), |before| operator.apply(before, input.get(0)));
            output.set(0, sum);
            for at in 1..combined {
                sum = operator.apply(sum, input.get(at));
                output.set(at, sum);
            }
        }
    }

    /// Scans the tile by itself, so that reading memory overlaps writing it. What lies before the tile is
    /// then put in front of each result, in the cache.
    #[inline]
    fn scan_alone(self, board: Board<'_>) {
        let (tile, combined) = self.narrow(board.tile, const { plan::lone_tile::<T>() });
        let Self { input, output, init, operator } = tile;
        let (mut sum, combined) = (input.get(0), (combined as usize).min(output.len()));
        output.set(0, sum);
        for at in 1..combined {
            let next = operator.apply(sum, input.get(at));
            output.set(at, if INIT == 0 { next } else { sum });
            sum = next;
        }
        if combined < output.len() {
            output.set(combined, sum);
        }
        let before = board.before_tile(sum, operator);
        if let Some(before) = merge(operator, init.first().copied(), before) {
            if INIT == 1 {
                output.set(0, before);
            }
            for at in INIT..output.len() {
                output.set(at, operator.apply(before, output.get(at)));
            }
        }
    }

    /// Each work-item has a run of neighbouring elements, which it reaches through local memory.
    #[inline]
    fn scan_together(self, board: Board<'_>, staged: Shared<'_, T>, slots: Shared<'_, T>) {
        let (share, whole) = const { (share::<T>(), tile_length::<T>()) };
        let (it, operator, staged) = (board.it, self.operator, staged.slice(0..whole));
        let (tile, combined) = self.narrow(board.tile, whole);
        staging::copy(it, tile.input, staged, tile.input.len());

        let (lanes, first) = (it.sub_group(), it.local_linear_id() * share);
        let run = staged.slice(first..first + share);
        let mine = Job { input: run, output: run, init: self.init, operator };
        // With a constant count, a whole tile's loops unroll.
        let is_whole = combined as usize == whole;
        let combined = combined.saturating_sub(first as u32) as usize;
        let total = if is_whole { mine.total(share) } else { mine.total(combined) };
        let sums = scan_lanes(lanes, total, combined > 0, operator);
        let lane = lanes.local_linear_id() as u32;
        let in_sub_group = Some(lanes.team().shuffle(sums, lane.wrapping_sub(1)));
        let has_results = first < tile.output.len();
        let before = board.before_sub_group(slots, sums, has_results, operator);
        if has_results {
            let before = merge(operator, before, in_sub_group.filter(|_| lane > 0));
            if is_whole {
                mine.run_through(before, share)
            } else {
                mine.run_through(before, combined)
            }
        }
        staging::copy(it, staged, tile.output, tile.output.len());
    }
}
