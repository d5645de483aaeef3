//! Algorithms in which a group shares out a range of memory.

use super::{Among, BOTH, Join, Run, scramble};
use crate::areas::sub_group::usual_width;
use crate::support::*;

/// Sizes of a group and of its range: empty, shorter than the group, a multiple of it, and ragged.
const SIZES: [(usize, usize); 7] =
    [(1, 3), (33, 0), (33, 1), (31, 70), (32, 64), (100, 99), (40, 121)];

/// 4.17.3.1 (G6): one element decides, wherever it is, and an empty range has all and none.
#[apply(case)]
fn joint_votes(queue: &Queue) -> Outcome {
    fn vote(group: impl AnyGroup, x: &[usize], odd_one: usize) -> [bool; 3] {
        [
            joint_any_of(group, x, |x| x == odd_one),
            joint_all_of(group, x, |x| x != odd_one),
            joint_none_of(group, x, |x| x == odd_one),
        ]
    }
    for (size, len) in SIZES.into_iter().chain([(256, 1000)]) {
        for odd_one in [0, len / 2, len.saturating_sub(1), len] {
            let (x, out) = (numbered([len]), filled([size], None));
            let kernel = kernel!([odd_one, x = x.read(), out = out.each_mut()] |it: NdItem| {
                *out = Some([vote(it.group(), x, odd_one), vote(it.sub_group(), x, odd_one)]);
            });
            queue.parallel_for(NdRange::new(size, size), kernel)?;
            let is_there = odd_one < len;
            expect(&out, vec![Some([[is_there, !is_there, !is_there]; 2]); size])?;
        }
    }
    Ok(())
}

/// 4.17.3.5 (G5, G6): every element counts once, and so does `init`, which sets the type. Work-items
/// without an element add nothing.
#[apply(case)]
fn joint_reductions(queue: &Queue) -> Outcome {
    fn reduce(group: impl AnyGroup, x: &[u8]) -> (u8, u64) {
        (joint_reduce(group, x, Minimum), joint_reduce_with_init(group, x, 1u64 << 40, Plus))
    }
    for (size, len) in SIZES.into_iter().chain([(256, 1000)]) {
        let bytes = Vec::from_iter((0..len).map(|at| scramble(at) as u8 | 1));
        let (x, out) = (Buffer::from(bytes.clone()), filled([size], None));
        let kernel = kernel!([x = x.read(), out = out.each_mut()] |it: NdItem| {
            *out = Some([reduce(it.group(), x), reduce(it.sub_group(), x)]);
        });
        queue.parallel_for(NdRange::new(size, size), kernel)?;
        let sum = bytes.iter().fold(1 << 40, |sum, &byte| sum + u64::from(byte));
        expect(&out, vec![Some([(bytes.into_iter().min().unwrap_or(255), sum); 2]); size])?;
    }
    Ok(())
}

fn check_scan(queue: &Queue, is_inclusive: bool, init: Option<Run>) -> Outcome {
    fn scan(group: impl AnyGroup, from: &[Run], to: Shared<Run>, form: (bool, Option<Run>)) {
        match form {
            (false, None) => joint_exclusive_scan(group, from, to, Join),
            (true, None) => joint_inclusive_scan(group, from, to, Join),
            (false, Some(init)) => joint_exclusive_scan_with_init(group, from, to, init, Join),
            (true, Some(init)) => joint_inclusive_scan_with_init(group, from, to, init, Join),
        }
    }
    let (width, untouched, form) = (usual_width(queue)?, Run::of(7777), (is_inclusive, init));
    for (size, len) in SIZES {
        let mut sums = vec![init.unwrap_or(Run::IDENTITY)];
        (0..len).for_each(|at| sums.push(Join.apply(sums[at], Run::of(at))));
        let row = [&sums[usize::from(is_inclusive)..][..len], &[untouched]].concat();
        for among in BOTH {
            let rows = if among == Among::Group { 1 } else { size.div_ceil(width) };
            let from = Buffer::from(Vec::from_iter((0..len).map(Run::of)));
            let to = filled([rows * (len + 1)], untouched);
            let kernel = kernel!([among, form, from = from.read(), to = to.read_write()] |it: NdItem| {
                let start = it.sub_group().group_linear_id() * (from.len() + 1);
                match among {
                    Among::Group => scan(it.group(), from, to, form),
                    Among::SubGroup => scan(it.sub_group(), from, to.slice(start..to.len()), form),
                }
            });
            queue.parallel_for(NdRange::new(size, size), kernel)?;
            assert_same(&to.to_vec()?, &row.repeat(rows), &format!("{among:?}, {size}, {len}: "));
        }
    }
    Ok(())
}

/// 4.17.3.6 (G5, G6): an exclusive scan keeps the order, and writes nothing past its input's length.
#[apply(case)]
fn joint_exclusive_scans(queue: &Queue) -> Outcome {
    check_scan(queue, false, None)?;
    check_scan(queue, false, Some(Run::of(9999)))
}

/// 4.17.3.6 (G5, G6): so does an inclusive one.
#[apply(case)]
fn joint_inclusive_scans(queue: &Queue) -> Outcome {
    check_scan(queue, true, None)?;
    check_scan(queue, true, Some(Run::of(9999)))
}

/// 4.17.3.6 (G6): a scan may run in place, and the whole group sees its result at once.
#[apply(case)]
fn joint_scans_in_place(queue: &Queue) -> Outcome {
    #[sycl::kernel]
    fn twice(it: NdItem, x: &[u8], out: &mut u64, #[local] tile: Tile<u64, 150>) {
        joint_inclusive_scan_with_init(it.group(), x, tile, it.group_id()[0] as u64, Plus);
        joint_exclusive_scan(it.group(), tile, tile, Plus);
        *out = tile.get(149 - it.local_id()[0]);
    }
    let (x, out) = (filled([150], 200u8), filled([140], 0));
    queue.parallel_for(NdRange::new(140, 70), twice(x.read(), out.each_mut()))?;
    let sum = |[group, me]: [usize; 2]| (1..150 - me).map(|n| (group + 200 * n) as u64).sum();
    expect(&out, ids([2, 70]).map(sum))
}
