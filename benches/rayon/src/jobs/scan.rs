//! Running sums on one thread, as rayon has no scan.

use crate::harness::{Outcome, Request};
use crate::inputs::hash;
use crate::threads::tabulate;

pub(super) fn scan(request: Request) -> Outcome {
    let terms = tabulate(request.size(), |at| hash(1, at) >> 28);
    request.time(terms.len(), |sums: &mut [u32]| {
        let mut total = 0;
        for (sum, term) in sums.iter_mut().zip(&terms) {
            total += term;
            *sum = total;
        }
    })
}
