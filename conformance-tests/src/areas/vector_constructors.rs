//! Making vectors (4.14.2.1).

use sycl::vector::{Lanes, Supported};
use sycl::{Float2, Float4, Marray, Uchar16, Vector, swizzle};

use super::lanes::*;
use crate::support::*;

fn construct<T: Number, const N: usize>(side: &mut impl Side)
where
    Lanes<N>: Supported,
{
    let a = side.draw::<T, N>();
    side.check(Vector::<T, N>::default(), |_| T::from_word(0));
    side.check(Vector::new(a), |at| a[at]);
    side.check(Vector::<T, N>::from(a).to_array(), |at| a[at]);
    side.check(Vector::<T, N>::splat(a[0]), |_| a[0]);
    side.check(Vector::<T, N>::from(a[N - 1]), |_| a[N - 1]);
    side.check(Vector::<T, N>::from_fn(|at| a[N - 1 - at]), |at| a[N - 1 - at]);
}

/// 4.14.2.1 (V1, V5): zeros, a splat, an array and a function, at every length.
#[apply(case)]
fn every_length(queue: &Queue) -> Outcome {
    probe!(queue, |side| {
        construct::<usize, 1>(side);
        construct::<f64, 2>(side);
        construct::<f16, 3>(side);
        construct::<f32, 4>(side);
        construct::<i64, 8>(side);
        construct::<i8, 16>(side);
    })
}

/// 4.14.2.1 (V1): scalars, vectors and swizzles join in order, and three lanes give three.
#[apply(case)]
fn concatenation(queue: &Queue) -> Outcome {
    const ORIGIN: Float2 = Float2::splat(0.0);
    probe!(queue, |side| {
        let all @ [x, y, z, w] = side.draw::<f32, 4>();
        side.check(Float4::concat((x, y, z, w)), |at| all[at]);
        side.check(Float4::concat((Vector::new([x, y, z]), w)), |at| all[at]);
        side.check(Float4::concat((x, Marray::new([y, z]), Vector::new([w]))), |at| all[at]);
        let parts = (swizzle!(Float4::new(all), wx), ORIGIN);
        side.check(Float4::concat(parts), |at| [w, x, 0.0, 0.0][at]);

        let all @ [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p] = side.draw::<u8, 16>();
        let parts = (a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p);
        side.check(Uchar16::concat(parts), |at| all[at]);
        let (three, eight) = (Vector::new([a, b, c]), Vector::new([e, f, g, h, i, j, k, l]));
        side.check(Uchar16::concat((three, d, eight, Vector::new([m, n, o, p]))), |at| all[at]);
    })
}
