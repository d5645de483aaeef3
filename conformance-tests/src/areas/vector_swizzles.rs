//! Reading some of a vector's lanes (4.14.2.1, 4.14.2.2).

use sycl::vector::{Halves, Lanes, Supported};
use sycl::{Vector, swizzle};

use super::lanes::*;
use super::panics::panic_of;
use crate::support::*;

/// 4.14.2.2 (V1): names pick lanes, with repeats, to any length, and swizzles nest and compute.
#[apply(case)]
fn by_name(queue: &Queue) -> Outcome {
    probe!(queue, |side| {
        let a = side.draw::<f32, 4>();
        let v = Vector::new(a);
        side.check(swizzle!(v, z), |_| a[2]);
        side.check(swizzle!(v, wzyx), |at| a[3 - at]);
        side.check(swizzle!(v, bgra), |at| a[[2, 1, 0, 3][at]]);
        side.check(swizzle!(v, xxyyzzww), |at| a[at / 2]);
        side.check(swizzle!(swizzle!(v, wzy), zx), |at| a[[1, 3][at]]);
        side.check(swizzle!(v, xy) * swizzle!(v, zw), |at| a[at] * a[at + 2]);

        let a = side.draw::<u8, 16>();
        side.check(swizzle!(Vector::new(a), sFEDCBA9876543210), |at| a[15 - at]);
        side.check(swizzle!(Vector::new(a), sa0f), |at| a[[10, 0, 15][at]]);
    })
}

fn halves<T: Number, const N: usize, const H: usize>(side: &mut impl Side)
where
    Lanes<N>: Halves<H>,
    Lanes<H>: Supported,
{
    let a = side.draw::<T, N>();
    let (v, lane) = (Vector::new(a), |at: usize| if at < N { a[at] } else { T::from_word(0) });
    side.check(v.lo(), lane);
    side.check(v.hi(), |at| lane(H + at));
    side.check(v.even(), |at| lane(2 * at));
    side.check(v.odd(), |at| lane(2 * at + 1));
    let indices: [usize; H] = side.draw_if(|_, index| index < N);
    side.check(v.swizzle(indices), |at| a[indices[at]]);
}

/// 4.14.2.1 (V1): `lo`, `hi`, `even` and `odd` count three lanes as four; indices may vary.
#[apply(case)]
fn by_half_and_by_index(queue: &Queue) -> Outcome {
    probe!(queue, |side| {
        halves::<f64, 2, 1>(side);
        halves::<i32, 3, 2>(side);
        halves::<f16, 4, 2>(side);
        halves::<u64, 8, 4>(side);
        halves::<i8, 16, 8>(side);
    })
}

/// 4.14.2.1 (V1): no index reaches the room after three lanes.
#[apply(case)]
fn an_index_out_of_bounds_panics(queue: &Queue) -> Outcome {
    let (data, at) = (Buffer::from([Vector::new([1, 2, 3])]), 3usize);
    let kernel = kernel!([at, v = data.each_mut()] |_: Item| *v = v.swizzle([0, 1, at]));
    let panic = panic_of(queue.parallel_for(1, kernel))?;
    assert_mentions(&panic.message, "the len is 3 but the index is 3");
    assert_eq!(panic.file, file!());
    Ok(())
}
