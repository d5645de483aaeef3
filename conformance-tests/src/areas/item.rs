//! Items, with and without an offset (4.9.1.4).

use std::array;

use crate::support::*;

fn check<const D: usize>(queue: &Queue, start: [usize; D], extent: [usize; D]) -> Outcome {
    let seen = Buffer::<(Id<D>, Id<D>, Range<D>)>::zeroed(extent.iter().product::<usize>())?;
    let record = kernel!([seen = seen.read_write()] |i: Item<D>| {
        seen.set(i.linear_id(), (i.id(), i.offset(), i.range()));
    });
    queue.parallel_for(array::from_fn::<_, D, _>(|d| start[d]..start[d] + extent[d]), record)?;
    let shifted = |id: [usize; D]| Id::new(array::from_fn(|d| start[d] + id[d]));
    expect(&seen, ids(extent).map(|id| (shifted(id), Id::new(start), Range::new(extent))))
}

/// 3.11.1 (IX1, IX5): the last dimension varies fastest, and the range is the user's, not a padded one.
#[apply(case)]
fn ids_and_ranges(queue: &Queue) -> Outcome {
    check(queue, [0], [1009])?;
    check(queue, [0; 2], [13, 37])?;
    check(queue, [0; 3], [3, 5, 41])
}

/// 4.9.1.4 (IX1): ids include the offset; linear ids subtract it.
#[apply(case)]
fn offsets(queue: &Queue) -> Outcome {
    check(queue, [7], [300])?;
    check(queue, [2, 5], [13, 37])?;
    check(queue, [1, 2, 3], [3, 5, 41])
}

/// Ids keep all 64 bits.
#[apply(case)]
fn offsets_beyond_32_bits(queue: &Queue) -> Outcome {
    check(queue, [(1 << 32) - 5], [10])?;
    check(queue, [usize::MAX - 9], [9])?;
    check(queue, [1 << 40, (1 << 31) - 1, 1 << 63], [2, 3, 4])
}

/// Under an offset launch every argument is indexed by the same id, and the border is left alone.
#[apply(case)]
fn a_stencil_indexes_every_field_alike(queue: &Queue) -> Outcome {
    let [n, m] = [21, 45];
    let (from, to) = (numbered([n, m]), filled([n, m], 7));
    let stencil = kernel!([from = from.read(), to = to.each_mut()] |i: Item<2>| {
        *to = from[i.id() - [2, 0]] * from[i.id() - [0, 2]] + from[i];
    });
    queue.parallel_for([2..n, 2..m], stencil)?;
    let inner = |at: usize| (at - 2 * m) * (at - 2) + at;
    expect(&to, ids([n, m]).map(|[y, x]| if y < 2 || x < 2 { 7 } else { inner(y * m + x) }))
}
