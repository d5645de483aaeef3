//! Ids (4.9.1.3).

use super::lanes::*;
use crate::support::*;

/// Checks every operator of an id or a range against the scalar ones.
macro_rules! coordinates {
    ($side:ident, $name:ident<$d:literal>) => {
        coordinates! {
            $side, $name<$d>,
            (+ +=) (- -=) (* *=) (/ /=) (% %=) (<< <<=) (>> >>=) (& &=) (| |=) (^ ^=);
            (each_eq ==) (each_ne !=) (each_lt <) (each_le <=) (each_gt >) (each_ge >=)
        }
    };
    ($side:ident, $name:ident<$d:literal>, $(($op:tt $assign:tt))*; $(($method:ident $test:tt))*) => {
        $(
            let (a, b, scalar) = $side.operands::<usize, $d>(stringify!($op));
            let (mut by_array, mut by_scalar) = ($name::new(a), $name::new(a));
            by_array $assign b;
            by_scalar $assign scalar;
            $side.check($name::new(a) $op $name::new(b), |d| a[d] $op b[d]);
            $side.check($name::new(a) $op scalar, |d| a[d] $op scalar);
            $side.check(scalar $op $name::new(b), |d| scalar $op b[d]);
            $side.check(by_array, |d| a[d] $op b[d]);
            $side.check(by_scalar, |d| a[d] $op scalar);
        )*
        let (a, b) = ($side.draw::<usize, $d>(), $side.draw::<usize, $d>());
        $(
            $side.check($name::new(a).$method($name::new(b)), |d| usize::from(a[d] $test b[d]));
            $side.check($name::new(a).$method(a[0]), |d| usize::from(a[d] $test a[0]));
        )*
        $side.check($name::new(a).each_and(b), |d| a[d].min(b[d]).min(1));
        $side.check($name::new(a).each_or(b), |d| a[d].max(b[d]).min(1));
    };
}
pub(super) use coordinates;

/// 4.9.1.3 (IX4): every operator works per element, with a scalar on either side, and comparisons
/// give 0 or 1.
#[apply(case)]
fn every_operator(queue: &Queue) -> Outcome {
    probe!(queue, |side| {
        coordinates!(side, Id<3>);
        let (a, b, _) = side.operands::<usize, 2>("%");
        side.check(Id::new(a) % Range::new(b), |d| a[d] % b[d]);
    })
}

/// 4.9.1.3 (IX4): arithmetic works per element, with an id or an array on the right.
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

/// 4.9.1.3 (IX4): a 1-D id mixes with `usize`, and indexes a slice.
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
