//! Geometric functions (4.17.9).

use std::array;

use sycl::{Float3, Marray, Vector, math};

use crate::areas::lanes::*;
use crate::support::*;

/// The length and the direction of a finite vector.
fn polar<const N: usize>(v: [f64; N]) -> (f64, [f64; N]) {
    let exponent = libm::frexp(v.into_iter().map(f64::abs).fold(0.0, f64::max)).1;
    let scaled = v.map(|lane| libm::scalbn(lane, -exponent));
    let length = scaled.into_iter().fold(0.0, libm::hypot);
    (libm::scalbn(length, exponent), if length == 0.0 { v } else { scaled.map(|x| x / length) })
}

/// Lanes whose products neither overflow nor vanish, even as `f16`.
fn moderate<T: Real, const N: usize>(side: &mut impl Side) -> [T; N] {
    side.draw_if(|_, x: T| x == T::default() || (0.01..100.0).contains(&x.into().abs()))
}

/// The greatest product of a lane of each.
fn greatest_product<const N: usize>(a: [f64; N], b: [f64; N]) -> f64 {
    let [a, b] = [a, b].map(|v| v.into_iter().map(f64::abs).fold(f64::MIN_POSITIVE, f64::max));
    (a * b).max(f64::MIN_POSITIVE)
}

fn measure<T: Real, const N: usize, V: Copy + From<[T; N]> + Into<[T; N]>>(side: &mut impl Side) {
    let (wide, none) = (|v: [T; N]| -> [f64; N] { v.map(T::into) }, || 0.0);
    let gap = |a, b| polar::<N>(array::from_fn(|at| wide(a)[at] - wide(b)[at])).0;

    let a: [T; N] = side.draw_if(|_, a: T| a.into().is_finite());
    let b: [T; N] = side.draw_if(|at, b| (a[at] - b).into().is_finite());
    let (x, y) = (V::from(a), V::from(b));
    side.check_close([math::length(x)], N + 1, none, |_| polar(wide(a)).0);
    side.check_close([math::distance(x, y)], N + 2, none, |_| gap(a, b));
    side.check_close(math::normalize(x), N + 2, none, |at| polar(wide(a)).1[at]);

    let (a, b) = (moderate::<T, N>(side), moderate::<T, N>(side));
    let (x, y, floor) = (V::from(a), V::from(b), || greatest_product(wide(a), wide(b)));
    let dot = |_| (0..N).fold(0.0, |sum, at| libm::fma(wide(a)[at], wide(b)[at], sum));
    side.check_close([math::dot(x, y)], 2 * N - 1, floor, dot);
    side.check_close([math::fast_length(x)], N + 1, none, |_| polar(wide(a)).0);
    side.check_close([math::fast_distance(x, y)], N + 2, none, |_| gap(a, b));
    side.check_close(math::fast_normalize(x), N + 3, none, |at| polar(wide(a)).1[at]);
}

fn cross<T: Real, const N: usize, V: From<[T; N]> + Into<[T; N]>>(side: &mut impl Side) {
    let (x, y) = (moderate::<T, N>(side), moderate::<T, N>(side));
    let [a, b]: [[f64; N]; 2] = [x, y].map(|v| v.map(T::into));
    let minor = |i: usize, j: usize| libm::fma(a[i], b[j], -a[j] * b[i]);
    let expected = |at: usize| [minor(1, 2), minor(2, 0), minor(0, 1), 0.0][at];
    side.check_close(math::cross(V::from(x), V::from(y)), 3, || greatest_product(a, b), expected);
}

/// 4.17.9 (M2, V5): each is within its bound, and lengths neither overflow nor vanish on the way.
#[apply(case)]
fn geometric_functions(queue: &Queue) -> Outcome {
    probe!(queue, |side| {
        measure::<f32, 1, [f32; 1]>(side);
        measure::<f32, 3, Float3>(side);
        measure::<f64, 2, Marray<f64, 2>>(side);
        measure::<f16, 4, Vector<f16, 4>>(side);
        cross::<f32, 3, Float3>(side);
        cross::<f64, 4, Marray<f64, 4>>(side);
        cross::<f16, 3, Vector<f16, 3>>(side);
    })
}

/// 4.17.9 (M2): zeros, infinities, NaN, and lanes at the ends of the range.
#[apply(case)]
fn geometric_special_values(queue: &Queue) -> Outcome {
    let (inf, nan, least) = (f32::INFINITY, f32::NAN, f32::from_bits(1));
    let (huge, tiny) = (2f32.powi(100), 0.5f32.powi(100));
    let cases = [
        ([0.0, -0.0, 0.0], 0.0, [0.0, -0.0, 0.0]),
        ([-inf, -5.0, f32::MAX], inf, [-1.0, -0.0, 0.0]),
        ([inf, nan, 1.0], nan, [nan; 3]),
        ([3.0 * least, 0.0, -4.0 * least], 5.0 * least, [0.6, 0.0, -0.8]),
        ([3.0 * huge, 4.0 * huge, 5.0], 5.0 * huge, [0.6, 0.8, tiny]),
    ];
    let data = Buffer::from(cases.map(|(v, ..)| (0.0, Float3::new(v))));
    let kernel = kernel!([x = data.each_mut()] |_: Item| {
        *x = (math::length(x.1), math::normalize(x.1));
    });
    queue.parallel_for(cases.len(), kernel)?;
    let expected = cases.map(|(_, length, direction)| (length, direction));
    assert_eq!(format!("{:?}", data.to_vec()?), format!("{expected:?}"));
    Ok(())
}
