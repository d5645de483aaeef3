//! Comparisons and logical operators on marrays (4.14.3.1).

use sycl::Marray;

use super::lanes::*;
use crate::support::*;

/// 4.14.3.1 (V4, V5): they give `bool`s, and with a NaN only `!=` holds.
#[apply(case)]
fn comparisons_give_bools(queue: &Queue) -> Outcome {
    probe!(queue, |side| {
        comparisons!(side, Marray<i8, 9>, bool::from);
        comparisons!(side, Marray<u64, 1>, bool::from);
        comparisons!(side, Marray<f16, 2>, bool::from);
        comparisons!(side, Marray<f32, 5>, bool::from);
    })
}
