//! A copy of the unsorted keys, and then rayon's sort.

use rayon::prelude::*;

use super::CHUNK;
use crate::harness::{Outcome, Request};
use crate::inputs::hash;
use crate::threads::tabulate;

pub(super) fn sort(request: Request) -> Outcome {
    let unsorted = tabulate(request.size(), |at| hash(1, at));
    request.time(unsorted.len(), |keys: &mut [u32]| {
        let chunks = keys.par_chunks_mut(CHUNK).zip(unsorted.par_chunks(CHUNK));
        chunks.for_each(|(keys, unsorted)| keys.copy_from_slice(unsorted));
        keys.par_sort_unstable();
    })
}
