//! Relational functions (4.17.10).

use sycl::vector::{Lanes, Supported};
use sycl::{Marray, Vector, math};

use crate::areas::lanes::*;
use crate::support::*;

fn by_top_bits<T: Number, M: math::Integer + Sample, const N: usize>(side: &mut impl Side)
where
    Lanes<N>: Supported,
{
    let (a, b, c) = (side.draw::<T, N>(), side.draw::<T, N>(), side.draw::<M, N>());
    let holds = |at: usize| c[at].to_word() >> (8 * size_of::<M>() - 1) & 1 == 1;
    let (mask, bits) = (Vector::new(c), |at: usize| [a[at], b[at], a[0]].map(T::to_word));
    side.check(math::select(Vector::new(a), Vector::new(b), mask), |at| {
        if holds(at) { b[at] } else { a[at] }
    });
    side.check([math::any(mask), math::all(mask)], |at| [(0..N).any(holds), (0..N).all(holds)][at]);
    side.check(Vector::<T, N>::from_fn(|at| math::bitselect(a[at], b[at], a[0])), |at| {
        let [a, b, c] = bits(at);
        T::from_word(a ^ (a ^ b) & c)
    });
}

fn order<T: Real>(side: &mut impl Side) {
    let [x, y] = side.draw::<T, 2>();
    let found = [math::isordered(x, y), math::isunordered(x, y), math::islessgreater(x, y)];
    side.check(found, |at| {
        let [x, y]: [f64; 2] = [x, y].map(T::into);
        let has_nan = x.is_nan() || y.is_nan();
        [!has_nan, has_nan, x - y > 0.0 || y - x > 0.0][at]
    });
}

/// 4.17.10 (M5, V5): `select` picks its second argument where the condition holds, which for a
/// vector is where a lane's top bit is set.
#[apply(case)]
fn relational_functions(queue: &Queue) -> Outcome {
    probe!(queue, |side| {
        by_top_bits::<f32, i32, 3>(side);
        by_top_bits::<f64, u64, 2>(side);
        by_top_bits::<f16, i16, 1>(side);
        by_top_bits::<i8, u8, 8>(side);

        let (a, b, c) = (side.draw::<u32, 3>(), side.draw::<u32, 3>(), side.draw::<bool, 3>());
        let (flags, expected) = (Marray::new(c), |at: usize| if c[at] { b[at] } else { a[at] });
        side.check(math::select(Marray::new(a), Marray::new(b), flags), expected);
        side.check([math::select(a[0], b[0], c[0])], expected);
        side.check([math::any(flags), math::all(flags), math::any(c[0])], |at| {
            [c != [false; 3], c == [true; 3], c[0]][at]
        });

        order::<f16>(side);
        order::<f32>(side);
        order::<f64>(side);
    })
}
