//! Making marrays, and reaching their elements (4.14.3).

use sycl::{Marray, Vector};

use super::lanes::*;
use super::scalars::{round_trip, share};
use crate::support::*;

/// 4.14.3.1 (V4): constructors, indexing, iteration and mapping.
#[apply(case)]
fn constructors_and_elements(queue: &Queue) -> Outcome {
    probe!(queue, |side| {
        let (a, [at]) = (side.draw::<i16, 7>(), side.draw_if(|_, at: usize| at < 7));
        side.check(Marray::<i16, 7>::default(), |_| 0);
        side.check(Marray::<_, 33>::splat(a[0]), |_| a[0]);
        side.check(Marray::<_, 7>::from_fn(|at| a[6 - at]), |at| a[6 - at]);
        let parts = (a[0], Marray::new([a[1], a[2], a[3]]), Vector::new([a[4], a[5]]), a[6]);
        side.check(Marray::<i16, 7>::concat(parts), |at| a[at]);
        let flags = side.draw::<bool, 3>();
        let parts = (Marray::new([flags[0], flags[1]]), flags[2]);
        side.check(Marray::<bool, 3>::concat(parts), |at| flags[at]);

        let mut x: Marray<i16, 7> = a.into();
        side.check([x[at], x.len() as i16], |which| [a[at], 7][which]);
        side.check([x.into_iter().map(i32::from).sum()], |_| a.map(i32::from).iter().sum::<i32>());
        side.check(x.map(i16::is_negative), |at| a[at] < 0);
        side.check(x.zip_map(Marray::splat(3), i16::rotate_left), |at| a[at].rotate_left(3));
        x[at] = 5;
        side.check(x.to_array(), |other| if other == at { 5 } else { a[other] });
    })
}

/// 4.14.3.3 (V4): a marray is laid out as an array, wherever it lives.
#[apply(case)]
fn layout_is_an_arrays(queue: &Queue) -> Outcome {
    assert_eq!((size_of::<Marray<f32, 3>>(), align_of::<Marray<f32, 3>>()), (12, 4));
    assert_eq!((size_of::<Marray<bool, 5>>(), align_of::<Marray<bool, 5>>()), (5, 1));
    round_trip(queue, Marray::new([true, false, true]), Marray::new([false, true, true]))?;
    share(queue, Marray::new([1u16, 2, 3, 4, 5]), Marray::new([6, 7, 8, 9, u16::MAX]))
}
