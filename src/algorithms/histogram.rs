//! Counts by bin.

use super::executor::{Executor, in_steps};
use super::library_kernel::library_kernel;
use super::{checks, plan};
use crate::MemoryOrder::Relaxed;
use crate::kernel::intrinsics::sycl_intrinsic_unroll;
use crate::kernel::word::Form;
use crate::{DeviceCopy, DeviceFn, Local, NdItem, Queue, Result, Shared, Window};

const GROUP: usize = 256;
/// The bytes that a work-item has on their way at once.
const BATCH_BYTES: usize = 64;
const MOST_IN_BATCH: usize = 16;
/// The most bins that a group counts in its local memory.
const MOST_LOCAL_BINS: usize = 12 << 10;
/// A group's counts have 32 bits.
const LONGEST_TILE: usize = 1 << 28;

/// Sets each element of `counts` to the number of elements of `input` for which `bin` gives its
/// position. An element whose bin is past the end is not counted.
///
/// ```
/// # use sycl::prelude::*;
/// # let queue = Queue::new()?;
/// let (ages, decades) = (Buffer::from([4u8, 25, 21, 90]), Buffer::zeroed(3)?);
/// sycl::algorithms::histogram(&queue, &ages, &decades, device_fn!([] |age: u8| usize::from(age / 10)))?;
/// assert_eq!(decades.to_vec()?, [1, 0, 2]);
/// # sycl::Result::Ok(())
/// ```
///
/// # Errors
///
/// [`Errc::Invalid`](crate::Errc::Invalid) if the windows overlap.
pub fn histogram<T: DeviceCopy, E: Executor>(
    executor: &E,
    input: &Window<T>,
    counts: &Window<usize>,
    bin: DeviceFn<impl Fn(T) -> usize + Copy + Send + Sync + 'static>,
) -> Result<E::Output> {
    checks::apart("histogram", ("input", input), ("counts", counts))?;
    let Division { tiles, group, tile_length, local } =
        divide(executor.queue(), input.len(), counts.len());
    let kernel = library_kernel!(
        "histogram",
        on_cpu = Scalar,
        [input = input.read(), counts = counts.read_write(), local, tile_length, bin] |it: NdItem<1>| {
            let tally = Tally { it, local, counts };
            tally.count(input, tile_length, |batch| batch.iter().for_each(|&x| tally.add(bin(x))));
        }
    );
    in_steps(executor, "histogram", |steps| {
        steps.memset(counts, 0)?;
        plan::launch(steps, tiles.max(1), group, kernel)
    })
}

pub(super) struct Division {
    pub(super) tiles: usize,
    pub(super) group: usize,
    pub(super) tile_length: usize,
    /// A count for each bin, or nothing if there are too many.
    pub(super) local: Local<u32>,
}

pub(super) fn divide(queue: &Queue, length: usize, bins: usize) -> Division {
    let device = &queue.device().0.properties;
    let group = plan::sub_groups(queue, GROUP, |_| 0).map_or(1, |_| GROUP);
    let local_bins = if bins <= MOST_LOCAL_BINS.min(device.local_memory / 4) { bins } else { 0 };
    // Enough tiles to keep the device busy to the end, each long enough to repay its own counts.
    let wanted = 32 * device.compute_units.unwrap_or(64).max(1) as usize;
    let tile_length = (length / wanted).clamp(4 * local_bins + 1, LONGEST_TILE);
    let tile_length = tile_length.next_multiple_of(GROUP * MOST_IN_BATCH);
    let tiles = length.div_ceil(tile_length);
    Division { tiles, group, tile_length, local: Local::new(local_bins) }
}

/// One group's counting.
#[derive(Clone, Copy)]
pub(super) struct Tally<'item> {
    pub(super) it: NdItem<'item>,
    pub(super) local: Shared<'item, u32>,
    pub(super) counts: Shared<'item, usize>,
}

impl Tally<'_> {
    #[inline]
    pub(super) fn add(self, bin: usize) {
        if bin < self.local.len() {
            self.add_locally(bin);
        } else if bin < self.counts.len() {
            self.counts.atomic(bin).fetch_add(1, Relaxed);
        }
    }

    #[inline]
    pub(super) fn add_locally(self, bin: usize) {
        // A processor's atomics are slow even when nobody contends. An image is spared the choice,
        // and on the CPU has no need of it.
        if matches!(self.it.form, Form::Plain) && self.it.local_range()[0] == 1 {
            self.local.set(bin, self.local.get(bin) + 1);
        } else {
            self.local.atomic(bin).fetch_add(1, Relaxed);
        }
    }

    /// Calls `visit`, which adds to this tally, on the group's tile, in batches of constant length.
    #[inline]
    pub(super) fn count<T: Copy>(self, input: &[T], tile_length: usize, visit: impl Fn(&[T])) {
        let Self { it, local, counts } = self;
        let (rank, size) = (it.local_linear_id(), it.local_range()[0]);
        for_each_step(rank, local.len(), size, |bin| local.set(bin, 0));
        it.barrier();

        let rest = &input[it.group_linear_id() * tile_length..];
        let mut rest = &rest[..rest.len().min(tile_length)];
        // Copies of large elements would fill the stack.
        if const { batch::<T>() > 1 } {
            rest = visit_batches(it, rest, &visit);
        }
        for_each_step(rank, rest.len(), size, |at| visit(&rest[at..][..1]));
        it.barrier();

        for_each_step(rank, local.len(), size, |bin| {
            let count = local.get(bin);
            if count > 0 {
                counts.atomic(bin).fetch_add(count as usize, Relaxed);
            }
        });
    }
}

/// Visits as many elements as give each work-item whole batches, and returns the rest.
#[inline]
fn visit_batches<'a, T: Copy>(it: NdItem<'_>, mut rest: &'a [T], visit: impl Fn(&[T])) -> &'a [T] {
    let (rank, size, batch) = (it.local_linear_id(), it.local_range()[0], const { batch::<T>() });
    while let Some((elements, later)) = rest.split_at_checked(batch * size) {
        let mut loaded = [elements[rank]; MOST_IN_BATCH];
        for (step, element) in loaded[..batch].iter_mut().enumerate() {
            sycl_intrinsic_unroll();
            // SAFETY: `rank` is less than `size`, and `step` than `batch`.
            *element = unsafe { *elements.get_unchecked(step * size + rank) };
        }
        visit(&loaded[..batch]);
        rest = later;
    }
    rest
}

const fn batch<T>() -> usize {
    if size_of::<T>() <= 4 { MOST_IN_BATCH } else { BATCH_BYTES.div_ceil(size_of::<T>()) }
}

/// As `step_by`, which would divide.
#[inline]
pub(super) fn for_each_step(mut at: usize, end: usize, step: usize, mut visit: impl FnMut(usize)) {
    while at < end {
        visit(at);
        at += step;
    }
}
