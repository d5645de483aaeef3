//! `sycl::math` on the host, against the C library.

use math_reference::{FUNCTIONS, evaluate};
use sycl::math;

#[test]
fn every_function_is_within_its_bound() {
    for (index, function) in FUNCTIONS.iter().enumerate() {
        // The methods are the host's own.
        if index >= math_reference::METHODS {
            function.check(|x: f32, y: f32| evaluate!(index, x, y));
            function.check(|x: f64, y: f64| evaluate!(index, x, y));
        }
    }
}

/// Text tells zeros apart, and no NaN from another.
macro_rules! assert_same {
    ($found:expr, $expected:expr $(, $at:expr)?) => {
        assert_eq!(format!("{:?}", $found), format!("{:?}", $expected) $(, "at {:?}", $at)?)
    };
}

macro_rules! exact {
    ($($module:ident: $float:ident, $suffix:literal;)*) => {$(
        mod $module {
            use super::*;

            const INFINITY: $float = $float::INFINITY;
            const NAN: $float = $float::NAN;

            unsafe extern "C" {
                #[link_name = concat!("frexp", $suffix)]
                safe fn frexp(x: $float, exponent: &mut i32) -> $float;
                #[link_name = concat!("modf", $suffix)]
                safe fn modf(x: $float, whole: &mut $float) -> $float;
                #[link_name = concat!("nextafter", $suffix)]
                safe fn nextafter(x: $float, y: $float) -> $float;
                #[link_name = concat!("remquo", $suffix)]
                safe fn remquo(x: $float, y: $float, quotient: &mut i32) -> $float;
            }

            #[test]
            fn parts_agree_with_c() {
                for at @ [x, y] in math_reference::function("remainder").inputs::<$float>(1, 10_000) {
                    let (mut exponent, mut whole, mut quotient) = (0, 0.0, 0);
                    assert_same!(math::frexp(x), (frexp(x, &mut exponent), exponent), at);
                    assert_same!(math::modf(x), (modf(x, &mut whole), whole), at);
                    assert_same!(math::nextafter(x, y), nextafter(x, y), at);
                    // C promises only three bits.
                    if !remquo(x, y, &mut quotient).is_nan() {
                        assert_eq!(math::remquo(x, y).1 % 8, quotient % 8, "at {at:?}");
                    }
                }
                assert_eq!(math::remquo::<$float>(-458.0, 2.0), (0.0, -101));
                let exponents = [0.0, 0.75, -8.0, INFINITY, NAN].map(math::ilogb);
                assert_eq!(exponents, [i32::MIN, -1, 3, i32::MAX, i32::MAX]);
            }

            #[test]
            fn fract_stays_below_one() {
                assert_same!(math::fract::<$float>(-1e-30), ($float::next_down(1.0), -1.0));
                assert_same!(
                    [-1.25, -2.0, -0.0, INFINITY, -INFINITY, NAN].map(math::fract),
                    [(0.75, -2.0), (0.0, -2.0), (-0.0, -0.0), (0.0, INFINITY), (-0.0, -INFINITY), (NAN, NAN)]
                );
            }

            #[test]
            fn common_functions() {
                assert_same!([-3.0, -0.0, 0.0, INFINITY, NAN].map(math::sign), [-1.0, -0.0, 0.0, 1.0, 0.0]);
                let pairs = [(-3.0, 2.0), (2.0, -3.0), (-2.0, 2.0), (NAN, 1.0)];
                assert_eq!(pairs.map(|(x, y)| math::maxmag(x, y)), [-3.0, -3.0, 2.0, 1.0]);
                assert_eq!(pairs.map(|(x, y)| math::minmag(x, y)), [2.0, 2.0, -2.0, 1.0]);
                let points: [$float; 4] = [0.0, 1.0, 2.0, 9.0];
                assert_eq!(points.map(|x| math::step(1.0, x)), [0.0, 1.0, 1.0, 1.0]);
                assert_eq!(points.map(|x| math::smoothstep(1.0, 5.0, x)), [0.0, 0.0, 0.15625, 1.0]);
                assert_eq!(points.map(|x| math::mix(1.0, x, 0.25)), [0.75, 1.0, 1.25, 3.0]);
                assert_eq!(points.map(|x| math::mad(x, 2.0, 1.0)), [1.0, 3.0, 5.0, 19.0]);
            }

            #[test]
            fn small_factorials_are_exact() {
                assert_eq!([1.0, 2.0, 5.0, 9.0].map(math::tgamma::<$float>), [1.0, 1.0, 24.0, 40320.0]);
            }
        }
    )*};
}
exact! {
    single: f32, "f";
    double: f64, "";
}

/// This compiles only if the trait's own methods are hidden.
#[test]
fn the_trait_combines_with_num_traits() {
    fn inverse_length<T: math::Float + num_traits::Float>(x: T) -> T {
        math::rsqrt(x.abs().mul_add(x, T::zero()))
    }
    assert_eq!(inverse_length(4.0f32), 0.25);
}
