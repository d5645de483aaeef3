//! A work-group's asynchronous copies (4.9.1.7, 4.7.6.13).

use super::group_functions::panicked_at;
use crate::support::*;

/// 4.9.1.7 (G8): a copy counts elements, and after the wait every work-item sees all of it.
#[apply(case)]
fn copies_in_and_out(queue: &Queue) -> Outcome {
    for (local, len) in [([1, 1], 5), ([3, 11], 0), ([3, 11], 7), ([4, 8], 64), ([10, 10], 257)] {
        let values = Vec::from_iter((0..2 * len).map(|at| (at as u8, !(at as u64))));
        let (from, to) = (Buffer::from(values.clone()), filled([2 * (len + 1)], (9u8, 9u64)));
        let (tile, sums) = (Local::<(u8, u64)>::new(len), filled([local[0], 2 * local[1]], 1u64));
        let relay = kernel!([
            tile, from = from.read(), to = to.read_write(), sum = sums.each_mut(),
        ] |it: NdItem<2>| {
            let (group, number, len) = (it.group(), it.group_linear_id(), tile.len());
            group.async_work_group_copy(tile, &from[number * len..][..len]).wait();
            *sum = (0..len).map(|at| !tile.get(at).1).sum();
            group.async_work_group_copy(to.slice(number * (len + 1)..to.len()), tile).wait();
        });
        queue.parallel_for(NdRange::new(sums.range(), local), relay)?;
        expect(&to, [&values[..len], &[(9, 9)], &values[len..], &[(9, 9)]].concat())?;
        let sum = |group: usize| (group * len..(group + 1) * len).sum::<usize>() as u64;
        expect(&sums, ids([local[0], 2, local[1]]).map(|[_, group, _]| sum(group)))?;
    }
    Ok(())
}

/// 4.9.1.7 (G8): the stride is the global side's, which need reach only the last element. One wait
/// serves several copies.
#[apply(case)]
fn strided_copies(queue: &Queue) -> Outcome {
    #[sycl::kernel]
    fn restride(
        it: NdItem,
        [gap_in, gap_out]: [usize; 2],
        from: &[usize],
        to: Shared<usize>,
        #[local] spread: Tile<usize, 50>,
        #[local] dense: Tile<usize, 50>,
    ) {
        let group = it.group();
        group.wait_for([
            group.async_work_group_gather(spread, from, gap_in),
            group.async_work_group_copy(dense, &from[..50]),
        ]);
        for at in (it.local_id()[0]..50).step_by(it.local_range()[0]) {
            spread.set(49 - at, 1000 * spread.get(49 - at) + dense.get(49 - at));
        }
        it.barrier();
        group.async_work_group_scatter(to, spread, gap_out).wait();
    }
    for (size, gap_in, gap_out) in [(1, 2, 3), (33, 1, 1), (33, 7, 2), (100, 3, 5)] {
        let (from, to) = (numbered([49 * gap_in + 1]), filled([49 * gap_out + 1], 7));
        let kernel = restride([gap_in, gap_out], from.read(), to.read_write());
        queue.parallel_for(NdRange::new(size, size), kernel)?;
        let value = |at| if at % gap_out == 0 { at / gap_out * (1000 * gap_in + 1) } else { 7 };
        expect(&to, (0..to.len()).map(value))?;
    }
    Ok(())
}

/// 4.9.1.7 (G8): a copy that does not fit is the caller's panic, even if its reach overflows.
#[apply(case)]
fn copies_that_do_not_fit_panic(queue: &Queue) -> Outcome {
    for (call, stride) in [(0u32, 1usize), (1, 3), (2, 3), (1, 1 << 63), (2, 1 << 63)] {
        let (short, long) = (Local::<usize>::new(3), numbered([6]).read_write());
        let first_line = line!() + 2;
        let kernel = kernel!([call, stride, short, long] |it: NdItem| match call {
            0 => it.group().async_work_group_copy(short, long).wait(),
            1 => it.group().async_work_group_gather(short, long, stride).wait(),
            _ => it.group().async_work_group_scatter(long, short, stride).wait(),
        });
        let result = queue.parallel_for(NdRange::new(2, 2), kernel)?.wait();
        assert_mentions(&panicked_at(result, file!(), first_line + call), "out of range");
    }
    Ok(())
}
