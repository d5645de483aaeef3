//! A histogram: each chunk counts in bins of its own, and those are added up.

use std::array;

use rayon::prelude::*;

use super::CHUNK;
use crate::harness::{Outcome, Request};
use crate::inputs::hash;
use crate::threads::tabulate;

const BINS: usize = 256;

fn count(keys: &[u32]) -> [u32; BINS] {
    let mut bins = [0; BINS];
    keys.iter().for_each(|&key| bins[key as usize] += 1);
    bins
}

pub(super) fn histogram(request: Request) -> Outcome {
    let keys = tabulate(request.size(), |at| hash(1, at) >> 24);
    request.time(1, |totals: &mut [[u32; BINS]]| {
        let parts = keys.par_chunks(4 * CHUNK).map(count);
        totals[0] = parts.reduce(|| [0; BINS], |a, b| array::from_fn(|bin| a[bin] + b[bin]));
    })
}
