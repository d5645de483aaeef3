//! Compound arithmetic assignment to marrays (4.14.3.1).

use sycl::Marray;

use super::lanes::*;
use crate::support::*;

/// 4.14.3.1 (V4, V5): each assignment takes a marray or a scalar.
#[apply(case)]
fn assignments_work_per_element(queue: &Queue) -> Outcome {
    probe!(queue, |side| {
        assignments!(side, Marray<u8, 3>: += -= *= /= %=);
        assignments!(side, Marray<i64, 2>: += -= *= /= %=);
        assignments!(side, Marray<f16, 1>: += *=);
        assignments!(side, Marray<f32, 9>: += -= *= /=);
    })
}
