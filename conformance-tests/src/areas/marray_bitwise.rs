//! Bit operators and shifts on marrays (4.14.3.1).

use sycl::Marray;

use super::lanes::*;
use crate::support::*;

/// 4.14.3.1 (V4): each operator and its assignment works per element; `>>` keeps a sign.
#[apply(case)]
fn operators_work_per_element(queue: &Queue) -> Outcome {
    probe!(queue, |side| {
        binary!(side, Marray<i16, 3>: & | ^ << >>);
        binary!(side, Marray<usize, 2>: & | ^ << >>);
        assignments!(side, Marray<i8, 5>: &= |= ^= <<= >>=);
        assignments!(side, Marray<u32, 1>: &= |= ^= <<= >>=);

        let (a, b) = (side.draw::<bool, 5>(), side.draw::<bool, 5>());
        let (x, y) = (Marray::new(a), Marray::new(b));
        side.check(x & y, |at| a[at] && b[at]);
        side.check(x | b[0], |at| a[at] || b[0]);
        side.check(x ^ y, |at| a[at] != b[at]);
    })
}
