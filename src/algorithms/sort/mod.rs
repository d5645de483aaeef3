//! A radix sort from the least significant byte, which reads the keys once to count all their digits,
//! and then once for each byte.

mod key;
mod offsets;
mod pass;

use self::key::RADIX;
pub use self::key::SortKey;
use self::offsets::Offsets;
use self::pass::{GROUP, Pass, Workspace, lone_tile, share};
use super::executor::{Executor, in_steps};
use super::histogram::{self, Division, Tally};
use super::library_kernel::library_kernel;
use super::look_back::{COUNTER_WORDS, take_tile, take_tile_alone};
use super::{checks, plan};
use crate::kernel::intrinsics::sycl_intrinsic_unroll;
use crate::{Buffer, Local, Pod, Recorder, Result, Window};

/// Sorts `keys` into ascending order. Floats are ordered by `total_cmp`.
///
/// Until it has run, it holds a second copy of `keys`, and 2 KiB for each few thousand of them.
///
/// ```
/// # use sycl::prelude::*;
/// # let queue = Queue::new()?;
/// let x = Buffer::from([2.5f32, -1.0, 0.0]);
/// sycl::algorithms::sort(&queue, &x)?;
/// assert_eq!(x.to_vec()?, [-1.0, 0.0, 2.5]);
/// # sycl::Result::Ok(())
/// ```
///
/// # Errors
///
/// [`Errc::MemoryAllocation`](crate::Errc::MemoryAllocation) if there is no room for that.
pub fn sort<K: SortKey, E: Executor>(executor: &E, keys: &Window<K>) -> Result<E::Output> {
    let nothing = Buffer::<()>::zeroed(keys.len())?;
    in_steps(executor, "sort", |steps| sort_pairs(steps, keys, &nothing))
}

/// As [`sort`], and moves each element of `values` with its key. Those with equal keys keep their
/// order.
///
/// ```
/// # use sycl::prelude::*;
/// # let queue = Queue::new()?;
/// let (ages, people) = (Buffer::from([30u8, 20, 30, 10]), Buffer::from([0, 1, 2, 3]));
/// sycl::algorithms::sort_by_key(&queue, &ages, &people)?;
/// assert_eq!(people.to_vec()?, [3, 1, 0, 2]);
/// # sycl::Result::Ok(())
/// ```
///
/// # Errors
///
/// [`Errc::Invalid`](crate::Errc::Invalid) if the lengths differ, or the windows overlap.
/// [`Errc::MemoryAllocation`](crate::Errc::MemoryAllocation) if there is no room for a copy of both.
pub fn sort_by_key<K: SortKey, V: Pod, E: Executor>(
    executor: &E,
    keys: &Window<K>,
    values: &Window<V>,
) -> Result<E::Output> {
    checks::same_length("sort_by_key", ("keys", keys), ("values", values))?;
    checks::apart("sort_by_key", ("keys", keys), ("values", values))?;
    in_steps(executor, "sort_by_key", |steps| sort_pairs(steps, keys, values))
}

fn sort_pairs<K: SortKey, V: Pod>(
    steps: &Recorder,
    keys: &Window<K>,
    values: &Window<V>,
) -> Result<()> {
    let queue = &steps.queue;
    let (length, whole) = (keys.len(), GROUP * share::<K, V>());
    let cursors = |width: usize| GROUP / width * RADIX;
    let tile_bytes = whole * (size_of::<K>() + size_of::<V>());
    let local_bytes = |width| tile_bytes + 4 * cursors(width) + 8 * RADIX + plan::RESERVED_BYTES;
    let width = plan::sub_groups(queue, GROUP, local_bytes).filter(|_| whole > 0);
    let tiles = length.div_ceil(if width.is_some() { whole } else { lone_tile::<K, V>() });

    let spare = (plan::scratch::<K>(queue, length)?, plan::scratch::<V>(queue, length)?);
    let totals = count_digits(steps, keys)?;
    let words = plan::zeros::<u64>(steps, offsets::words(tiles))?;
    let run = |place: u32| {
        let (own, spare) = ((keys, values), (&*spare.0, &*spare.1));
        let (from, to) = if place.is_multiple_of(2) { (own, spare) } else { (spare, own) };
        let from = (from.0.read(), from.1.read());
        let to = (to.0.read_write().no_init(), to.1.read_write().no_init());
        let (words, totals) = (words.read_write(), totals.read());
        if const { share::<K, V>() > 0 }
            && let Some(width) = width
        {
            let sorted = (Local::<K>::new(whole), Local::<V>::new(whole));
            let (cursors, shifts) = (Local::<u32>::new(cursors(width)), Local::<usize>::new(RADIX));
            let kernel = library_kernel!(
                "sort",
                on_cpu = Never,
                size = [GROUP],
                [from, to, words, totals, place, sorted, cursors, shifts] |it: NdItem<1>| {
                    let tile = take_tile(it, words.slice(place as usize..COUNTER_WORDS));
                    let pass = Pass::new(from, to, Offsets { it, words, totals, place, tile });
                    pass.run_together(Workspace { sorted, cursors, shifts });
                }
            );
            return plan::launch(steps, tiles, GROUP, kernel);
        }
        let bytes = lone_tile::<K, V>() * (size_of::<K>() + size_of::<V>()) + plan::RESERVED_BYTES;
        let fits = bytes <= queue.device().0.properties.local_memory;
        let staged = if fits { lone_tile::<K, V>() } else { 0 };
        let sorted = (Local::<K>::new(staged), Local::<V>::new(staged));
        let kernel = library_kernel!(
            "sort_alone",
            size = [1],
            [from, to, words, totals, place, sorted] |it: NdItem<1>| {
                let tile = take_tile_alone(words.slice(place as usize..COUNTER_WORDS));
                Pass::new(from, to, Offsets { it, words, totals, place, tile }).run_alone(sorted);
            }
        );
        plan::launch(steps, tiles, 1, kernel)
    };
    (0..size_of::<K>() as u32).try_for_each(run)?;
    if const { size_of::<K>() % 2 == 1 } {
        let from = (spare.0.read(), spare.1.read());
        let to = (keys.each_mut().no_init(), values.each_mut().no_init());
        let kernel = library_kernel!(
            "sort_back",
            [from, to] |i: Item<1>| (*to.0, *to.1) = (from.0[i], from.1[i])
        );
        steps.parallel_for(length, kernel)?;
    }
    Ok(())
}

/// How many keys have each digit, in each place.
fn count_digits<K: SortKey>(steps: &Recorder, keys: &Window<K>) -> Result<Buffer<usize>> {
    let totals = plan::zeros(steps, size_of::<K>() * RADIX)?;
    let Division { tiles, group, tile_length, local } =
        histogram::divide(&steps.queue, keys.len(), totals.len());
    let kernel = library_kernel!(
        "sort_count",
        on_cpu = Scalar,
        [keys = keys.read(), counts = totals.read_write(), local, tile_length] |it: NdItem<1>| {
            let tally = Tally { it, local: local.slice(0..size_of::<K>() * RADIX), counts };
            tally.count(keys, tile_length, |batch| {
                for key in batch {
                    sycl_intrinsic_unroll();
                    for place in 0..size_of::<K>() {
                        tally.add_locally(place * RADIX + key.digit(place as u32));
                    }
                }
            });
        }
    );
    plan::launch(steps, tiles, group, kernel)?;
    Ok(totals)
}
