//! Local memory (4.7.6.11).

use std::array;

use crate::support::*;

/// The id that mirrors `id` within its group.
fn mirrored<const D: usize>(id: [usize; D], local: [usize; D]) -> [usize; D] {
    array::from_fn(|d| id[d] / local[d] * local[d] + (local[d] - 1 - id[d] % local[d]))
}

/// Checks a kernel that mirrors each of three groups a dimension.
fn check_mirror<const D: usize, K: Kernel<Space = NdRange<D>>>(
    queue: &Queue,
    local: [usize; D],
    kernel: impl FnOnce(&Buffer<usize, D>) -> K,
) -> Outcome {
    let global = local.map(|extent| extent * 3);
    let data = numbered(global);
    queue.parallel_for(NdRange::new(global, local), kernel(&data))?;
    expect(&data, ids(global).map(|id| rank(mirrored(id, local), global)))
}

#[sycl::kernel]
fn mirror<const D: usize>(it: NdItem<D>, x: &mut usize, scratch: Shared<usize, D>) {
    scratch.set(it.local_id(), *x);
    it.barrier();
    *x = scratch.get(Id::new(scratch.range().into()) - [1; D] - it.local_id());
}

/// 4.7.6.11 (ACC5): each group has its own memory, of a shape chosen at launch.
#[apply(case)]
fn local_in_each_dimension(queue: &Queue) -> Outcome {
    for size in [1, 33, 256] {
        check_mirror(queue, [size], |x| mirror::<1>(x.each_mut(), Local::new(size)))?;
    }
    check_mirror(queue, [7, 12], |x| mirror::<2>(x.each_mut(), Local::new([7, 12])))?;
    check_mirror(queue, [3, 4, 5], |x| mirror::<3>(x.each_mut(), Local::new([3, 4, 5])))
}

/// 4.7.6.11 (ACC5): a `#[local]` tile does the same with a shape known at compile time.
#[apply(case)]
fn tiles_in_each_dimension(queue: &Queue) -> Outcome {
    #[sycl::kernel]
    fn line(it: NdItem, x: &mut usize, #[local] tile: Tile<usize, 70>) {
        tile.set(it.local_id(), *x);
        it.barrier();
        *x = tile.get(69 - it.local_id()[0]);
    }
    #[sycl::kernel]
    fn plane(it: NdItem<2>, #[local] tile: Tile<usize, 7, 12>, x: &mut usize) {
        tile.set(it.local_id(), *x);
        it.barrier();
        *x = tile.get(Id::new([6, 11]) - it.local_id());
    }
    #[sycl::kernel]
    fn block(it: NdItem<3>, x: &mut usize, #[local] tile: Tile<usize, 3, 4, 5>) {
        tile.set(it.local_id(), *x);
        it.barrier();
        *x = tile.as_shared().get(Id::new([2, 3, 4]) - it.local_id());
    }
    check_mirror(queue, [70], |x| line(x.each_mut()))?;
    check_mirror(queue, [7, 12], |x| plane(x.each_mut()))?;
    check_mirror(queue, [3, 4, 5], |x| block(x.each_mut()))
}

/// Requests of any kind, size and alignment stay apart.
#[apply(case)]
fn requests_do_not_overlap(queue: &Queue) -> Outcome {
    #[sycl::kernel]
    fn crowd(
        it: NdItem,
        bytes: Shared<u8>,
        #[local] wide: Tile<u128, 37>,
        [first, empty, second]: [Shared<u16>; 3],
        #[local] rows: Tile<f32, 37, 4>,
        out: &mut (u8, u128, [u16; 3], [f32; 4]),
    ) {
        let (me, other) = (it.local_id()[0], 36 - it.local_id()[0]);
        bytes.set(me, me as u8);
        wide.set(me, u128::MAX - me as u128);
        first.set(me, 1000 + me as u16);
        second.set(me, 2000 + me as u16);
        rows.store([me, 0], [me as f32, 1.0, 2.0, 3.0]);
        it.barrier();
        let shorts = [first.get(other), empty.len() as u16, second.get(other)];
        *out = (bytes.get(other), wide.get(other), shorts, rows.load([other, 0]));
    }
    let out = Buffer::zeroed(37)?;
    let shorts = [37, 0, 37].map(Local::<u16>::new);
    queue.parallel_for(NdRange::new(37, 37), crowd(Local::new(37), shorts, out.each_mut()))?;
    let expected = (0..37u16).rev().map(|n| {
        (n as u8, u128::MAX - u128::from(n), [1000 + n, 0, 2000 + n], [n.into(), 1.0, 2.0, 3.0])
    });
    expect(&out, expected)
}

/// 4.7.6.11 (ACC5): local memory needs work-groups.
#[apply(case)]
fn ungrouped_launches_are_refused(queue: &Queue) -> Outcome {
    #[sycl::kernel]
    fn tiled(_: Item, #[local] tile: Tile<u32, 4>) {
        tile.set(0, 1);
    }
    let scratch = Local::<u32>::new(4);
    refused(queue.single_task(kernel!([scratch] || scratch.set(0, 1))), Errc::KernelArgument);
    let ranged = kernel!([scratch] |_: Item| scratch.set(0, 1));
    refused(queue.parallel_for(4, ranged), Errc::KernelArgument);
    refused(queue.parallel_for(4, tiled()), Errc::KernelArgument);
    Ok(())
}

/// Fills all of `scratch`, then has each work-item sum what its neighbour wrote.
#[sycl::kernel]
pub(super) fn sweep(it: NdItem, scratch: Shared<u32>, sum: &mut usize) {
    let (me, size) = (it.local_id()[0], it.local_range()[0]);
    (me..scratch.len()).step_by(size).for_each(|at| scratch.set(at, at as u32));
    it.barrier();
    *sum = ((me + 1) % size..scratch.len()).step_by(size).map(|at| scratch.get(at) as usize).sum();
}

pub(super) fn check_sweep(queue: &Queue, bytes: usize, local: usize) -> Outcome {
    let sums = numbered([2 * local]);
    let kernel = sweep(Local::new(bytes / 4), sums.each_mut());
    queue.parallel_for(NdRange::new(2 * local, local), kernel)?;
    expect(&sums, (1..=2 * local).map(|next| (next % local..bytes / 4).step_by(local).sum()))
}

/// 4.6.4.4: all of `LocalMemSize` can be used, and no more.
#[apply(case)]
fn the_reported_size_is_the_limit(queue: &Queue) -> Outcome {
    let limit = queue.device().get_info::<info::device::LocalMemSize>()? as usize;
    for words in [limit / 4 + 1, 1 << 30, usize::MAX] {
        let kernel = sweep(Local::new(words), numbered([64]).each_mut());
        refused(queue.parallel_for(NdRange::new(64, 64), kernel), Errc::MemoryAllocation);
    }
    for bytes in [1024, limit, 1024] {
        check_sweep(queue, bytes, 64)?;
    }
    Ok(())
}
