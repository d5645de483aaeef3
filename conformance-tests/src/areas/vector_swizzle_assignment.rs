//! Assigning some of a vector's lanes (4.14.2.1, 4.14.2.2).

use sycl::vector::{Halves, Lanes, Supported};
use sycl::{Vector, swizzle};

use super::lanes::*;
use crate::support::*;

/// 4.14.2.2 (V1): a named swizzle takes a vector or a scalar, reads before it writes, and leaves the
/// other lanes alone.
#[apply(case)]
fn by_name(queue: &Queue) -> Outcome {
    probe!(queue, |side| {
        let ([x, y, z, w], [p, q]) = (side.draw::<f32, 4>(), side.draw::<f32, 2>());
        let mut v = Vector::new([x, y, z, w]);
        swizzle!(v, wx = Vector::new([p, q]));
        side.check(v, |at| [q, y, z, p][at]);
        swizzle!(v, xyz = swizzle!(v, zxy));
        side.check(v, |at| [z, q, y, p][at]);
        swizzle!(v, ga = x);
        side.check(v, |at| [z, x, y, x][at]);
        swizzle!(v, zx -= swizzle!(v, xy));
        side.check(v, |at| [z - x, x, y - z, x][at]);

        let a = side.draw::<u8, 16>();
        let (mut pair, mut evaluations) = ([Vector::new(a); 2], 0..);
        swizzle!(pair[evaluations.next().unwrap_or(1)], sF07 ^= a[1]);
        side.check(pair[0], |at| if [15, 0, 7].contains(&at) { a[at] ^ a[1] } else { a[at] });
        side.check(pair[1], |at| a[at]);
        side.check([evaluations.start], |_| 1usize);
    })
}

fn halves<T: Number, const N: usize, const H: usize>(side: &mut impl Side)
where
    Lanes<N>: Halves<H>,
    Lanes<H>: Supported,
{
    let (a, b) = (side.draw::<T, N>(), side.draw::<T, H>());
    let indices: [usize; H] = side.draw_if(|_, index| index < N);
    let [mut lo, mut hi, mut even, mut odd, mut picked] = [Vector::new(a); 5];
    lo.set_lo(b);
    hi.set_hi(Vector::new(b));
    even.set_even(b[0]);
    odd.set_odd(b);
    picked.set_swizzle(indices, b);
    side.check(lo, |at| if at < H { b[at] } else { a[at] });
    side.check(hi, |at| if at < H { a[at] } else { b[at - H] });
    side.check(even, |at| if at % 2 == 0 { b[0] } else { a[at] });
    side.check(odd, |at| if at % 2 == 0 { a[at] } else { b[at / 2] });
    side.check(picked, |at| indices.iter().rposition(|&i| i == at).map_or(a[at], |last| b[last]));
}

/// 4.14.2.1 (V1): halves count three lanes as four, and of two equal indices the later wins.
#[apply(case)]
fn by_half_and_by_index(queue: &Queue) -> Outcome {
    probe!(queue, |side| {
        halves::<i64, 2, 1>(side);
        halves::<f32, 3, 2>(side);
        halves::<u32, 4, 2>(side);
        halves::<f16, 8, 4>(side);
        halves::<u8, 16, 8>(side);
    })
}
