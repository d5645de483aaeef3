//! Ids (4.9.1.3).

use crate::support::*;

/// Arithmetic works per element, with an id or an array on the right.
#[apply(case)]
fn arithmetic_is_per_element(queue: &Queue) -> Outcome {
    let (out, step) = (Buffer::<[Id<2>; 6], 2>::zeroed([3, 4])?, Id::new([2, 3]));
    let compute = kernel!([step, out = out.each_mut()] |i: Item<2>| {
        let id = i.id();
        *out = [id + step, id + [5, 7] - step, id * step, id / step, id % step, Id::default()];
    });
    queue.parallel_for(out.range(), compute)?;
    let expected = |[y, x]: [usize; 2]| {
        [[y + 2, x + 3], [y + 3, x + 4], [y * 2, x * 3], [y / 2, x / 3], [y % 2, x % 3], [0, 0]]
    };
    expect(&out, ids([3, 4]).map(|id| expected(id).map(Id::new)))
}

/// A 1-D id mixes with `usize`, and indexes a slice.
#[apply(case)]
fn one_dimension_acts_as_a_number(queue: &Queue) -> Outcome {
    let (from, out) = (numbered([20]), numbered([9]));
    let gather = kernel!([from = from.read(), out = out.each_mut()] |i: Item| {
        let mut id = i.id() * 2;
        id[0] += 1;
        *out = 100 * from[id] + usize::from(i.id());
    });
    queue.parallel_for(9, gather)?;
    expect(&out, (0..9).map(|i| 100 * (2 * i + 1) + i))
}
