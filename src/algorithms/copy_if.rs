//! Selection that keeps the order.

use super::executor::{Executor, in_steps};
use super::library_kernel::library_kernel;
use super::look_back::{self, Board, take_tile, take_tile_alone};
use super::staging::{self, GROUP, Stripe, count_lanes, share, tile_length};
use super::{checks, plan};
use crate::group::{group_ballot, group_barrier};
use crate::value::error::error;
use crate::{DeviceFn, Local, Plus, Pod, Recorder, Result, Shared, Window};

/// Copies the elements of `input` for which `predicate` holds to the start of `output`, in order, and
/// sets the one element of `count` to their number. The rest of `output` keeps its values, so
/// a failure that `output` carries stays until it is filled.
///
/// The predicate is called once for each element.
///
/// ```
/// # use sycl::prelude::*;
/// # let queue = Queue::new()?;
/// let (x, odd, count) = (Buffer::from([3, 2, 4, 1]), Buffer::zeroed(4)?, Buffer::from([0]));
/// sycl::algorithms::copy_if(&queue, &x, &odd, &count, device_fn!([] |x: i32| x % 2 != 0))?;
/// assert_eq!(odd.slice(0..count.host_read()?[0])?.to_vec()?, [3, 1]);
/// # sycl::Result::Ok(())
/// ```
///
/// # Errors
///
/// [`Errc::Invalid`](crate::Errc::Invalid) if `output` is shorter than `input`, `count` does not have
/// one element, or any two of the windows overlap.
pub fn copy_if<T: Pod, E: Executor>(
    executor: &E,
    input: &Window<T>,
    output: &Window<T>,
    count: &Window<usize>,
    predicate: DeviceFn<impl Fn(T) -> bool + Copy + Send + Sync + 'static>,
) -> Result<E::Output> {
    let (length, room) = (input.len(), output.len());
    if room < length {
        return Err(error!(
            Invalid,
            "`copy_if` was given {length} elements as `input` and only {room} as `output`; give \
             room for all of them"
        ));
    }
    checks::one_element("copy_if", ("count", count))?;
    checks::apart("copy_if", ("input", input), ("output", output))?;
    checks::apart("copy_if", ("input", input), ("count", count))?;
    checks::apart("copy_if", ("output", output), ("count", count))?;
    let output = output.slice(0..length)?;
    in_steps(executor, "copy_if", |steps| select(steps, input, &output, count, predicate))
}

fn select<T: Pod>(
    steps: &Recorder,
    input: &Window<T>,
    output: &Window<T>,
    count: &Window<usize>,
    predicate: DeviceFn<impl Fn(T) -> bool + Copy + Send + Sync + 'static>,
) -> Result<()> {
    let (length, output, count) = (input.len(), output.read_write(), count.read_write().no_init());
    let local_bytes = |_| tile_length::<T>() * size_of::<T>() + plan::RESERVED_BYTES;
    if const { share::<T>() > 0 } && plan::sub_groups(&steps.queue, GROUP, local_bytes).is_some() {
        // Even with no elements, a tile must write the count.
        let tiles = length.div_ceil(tile_length::<T>()).max(1);
        let words = look_back::board::<usize>(steps, tiles)?.read_write();
        // SAFETY: the kernel only copies from it.
        let input = unsafe { plan::read_as_shared(input) };
        let (staged, slots) = (Local::<T>::new(tile_length::<T>()), look_back::slots::<usize>());
        let kernel = library_kernel!(
            "copy_if",
            on_cpu = Never,
            size = [GROUP],
            [input, output, count, predicate, words, staged, slots] |it: NdItem<1>| {
                let board = Board { it, words, tile: take_tile(it, words) };
                let end = select_together(board, input, output, staged, slots, predicate);
                if board.is_last() && it.local_linear_id() == GROUP - 1 {
                    count.set(0, end);
                }
            }
        );
        return plan::launch(steps, tiles, GROUP, kernel);
    }
    let tiles = length.div_ceil(plan::lone_tile::<T>()).max(1);
    let words = look_back::board::<usize>(steps, tiles)?.read_write();
    let marks = Local::<u64>::new(plan::lone_tile::<T>().div_ceil(64));
    let kernel = library_kernel!(
        "copy_if_alone",
        size = [1],
        [input = input.read(), output, count, predicate, words, marks] |it: NdItem<1>| {
            let board = Board { it, words, tile: take_tile_alone(words) };
            let end = select_alone(board, input, output, marks, predicate);
            if board.is_last() {
                count.set(0, end);
            }
        }
    );
    plan::launch(steps, tiles, 1, kernel)
}

/// Returns the position after the tile's last element in `output`.
#[inline]
fn select_alone<T: Pod>(
    board: Board<'_>,
    input: &[T],
    output: Shared<'_, T>,
    marks: Shared<'_, u64>,
    predicate: impl Fn(T) -> bool,
) -> usize {
    let whole = const { plan::lone_tile::<T>() };
    let rest = &input[board.tile * whole..];
    let (tile, mut kept) = (&rest[..rest.len().min(whole)], 0);
    for (at, chunk) in tile.chunks(64).enumerate() {
        let mut bits = 0u64;
        for (bit, &element) in chunk.iter().enumerate() {
            bits |= u64::from(predicate(element)) << bit;
        }
        marks.set(at, bits);
        kept += bits.count_ones() as usize;
    }
    let mut end = board.before_tile(kept, Plus).unwrap_or(0);
    for (at, chunk) in tile.chunks(64).enumerate() {
        let mut bits = marks.get(at);
        while bits != 0 {
            output.set(end, chunk[bits.trailing_zeros() as usize]);
            (end, bits) = (end + 1, bits & (bits - 1));
        }
    }
    end
}

/// Each sub-group closes the gaps in its stretch of the tile, and then copies that out. Returns the
/// position after its last element in `output`.
#[inline]
fn select_together<T: Pod>(
    board: Board<'_>,
    input: Shared<'_, T>,
    output: Shared<'_, T>,
    staged: Shared<'_, T>,
    slots: Shared<'_, usize>,
    predicate: impl Fn(T) -> bool,
) -> usize {
    let (share, whole) = const { (share::<T>(), tile_length::<T>()) };
    let (it, staged) = (board.it, staged.slice(0..whole));
    let rest = input.slice(board.tile * whole..input.len());
    let length = rest.len().min(whole);
    staging::copy(it, rest, staged, length);

    let (lanes, stripe) = (it.sub_group(), Stripe::of(it, share));
    let lane = lanes.local_linear_id();
    let (start, mut kept) = (stripe.at(0) - lane, 0);
    for step in 0..share {
        let element = staged.get(stripe.at(step));
        let is_kept = stripe.at(step) < length && predicate(element);
        let keepers = group_ballot(lanes, is_kept);
        // Nobody may overwrite an element that is yet to be read.
        group_barrier(lanes);
        if is_kept {
            staged.set(start + kept + count_lanes(lanes, keepers & ((1 << lane) - 1)), element);
        }
        kept += count_lanes(lanes, keepers);
    }

    let before = board.before_sub_group(slots, kept, true, Plus).unwrap_or(0);
    let (from, to) = (staged.slice(start..start + kept), output.slice(before..before + kept));
    let mut at = lane;
    while at < kept {
        to.set(at, from.get(at));
        at += lanes.max_local_range().size();
    }
    before + kept
}
