//! The sum of each 256 floats, by trees on the stack.

use std::array;

use rayon::prelude::*;

use crate::harness::{Outcome, Request};
use crate::inputs::smalls;

const GROUP: usize = 256;
const LANES: usize = 32;

/// Adds the upper half to the lower until one element is left.
fn tree<const N: usize>(mut terms: [f32; N]) -> f32 {
    for level in 0..N.ilog2() {
        let (lower, upper) = terms.split_at_mut((N / 2) >> level);
        lower.iter_mut().zip(upper).for_each(|(lower, upper)| *lower += *upper);
    }
    terms[0]
}

pub(super) fn tree_sum(request: Request) -> Outcome {
    sum_groups(request, |&group| tree(group))
}

pub(super) fn sub_group_sum(request: Request) -> Outcome {
    sum_groups(request, |group| {
        let (sub_groups, _) = group.as_chunks::<LANES>();
        tree::<{ GROUP / LANES }>(array::from_fn(|at| tree(sub_groups[at])))
    })
}

fn sum_groups(request: Request, sum: impl Fn(&[f32; GROUP]) -> f32 + Sync) -> Outcome {
    let x = smalls(1, request.size());
    let (groups, _) = x.as_chunks();
    request.time(groups.len(), |totals: &mut [f32]| {
        totals.par_iter_mut().zip(groups).for_each(|(total, group)| *total = sum(group));
    })
}
