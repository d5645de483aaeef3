//! Unary operators on marrays, and what stands for `++` and `--` (4.14.3.1).

use sycl::Marray;

use super::lanes::*;
use crate::support::*;

/// 4.14.3.1 (V4): `+= 1` and `-= 1` step every element, and leave an earlier copy alone.
#[apply(case)]
fn increment_and_decrement(queue: &Queue) -> Outcome {
    probe!(queue, |side| {
        let a: [u8; 5] = side.draw_if(|_, a| a != u8::MAX);
        let mut x = Marray::new(a);
        let before = x;
        x += 1;
        side.check(x, |at| a[at] + 1);
        side.check(before, |at| a[at]);

        let a = side.draw::<f64, 3>();
        let mut x = Marray::new(a);
        x -= 1.0;
        side.check(x, |at| a[at] - 1.0);
    })
}

/// 4.14.3.1 (V4, V5): `-` flips even a zero's sign, and `!` is C++'s `~`.
#[apply(case)]
fn negation_and_complement(queue: &Queue) -> Outcome {
    probe!(queue, |side| {
        let a: [i32; 5] = side.draw_if(|_, a| a != i32::MIN);
        side.check(-Marray::new(a), |at| 0 - a[at]);
        side.check(!Marray::new(a), |at| -1 - a[at]);
        let a = side.draw::<f16, 7>();
        side.check(-Marray::new(a), |at| f16::from_bits(a[at].to_bits() ^ 0x8000));
        let a = side.draw::<bool, 3>();
        side.check(!Marray::new(a), |at| !a[at]);
    })
}
