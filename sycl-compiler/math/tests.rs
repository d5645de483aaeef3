//! Runs the device's functions on the host, against the C library's more precise ones.

use math_reference::function;

use crate::exponential::*;
use crate::hyperbolic::*;
use crate::inverse_trigonometric::*;
use crate::logarithm::*;
use crate::power::*;
use crate::trigonometric::*;

macro_rules! within_bounds {
    ($($name:ident: |$x:pat_param, $y:pat_param| $body:expr;)*) => {$(
        #[test]
        fn $name() {
            let function = function(stringify!($name));
            function.check::<f32>(|$x, $y| $body);
            function.check::<f64>(|$x, $y| $body);
        }
    )*};
}

mod bounds {
    within_bounds! {
        exp: |x, _| super::exp(x);
        exp2: |x, _| super::exp2(x);
        exp10: |x, _| super::exp10(x);
        exp_m1: |x, _| super::expm1(x);
        ln: |x, _| super::log(x);
        log2: |x, _| super::log2(x);
        log10: |x, _| super::log10(x);
        ln_1p: |x, _| super::log1p(x);
        powf: |x, y| super::pow(x, y);
        cbrt: |x, _| super::cbrt(x);
        hypot: |x, y| super::hypot(x, y);
        abs_sub: |x, y| super::fdim(x, y);
        sin: |x, _| super::sin(x);
        cos: |x, _| super::cos(x);
        tan: |x, _| super::tan(x);
        asin: |x, _| super::asin(x);
        acos: |x, _| super::acos(x);
        atan: |x, _| super::atan(x);
        atan2: |y, x| super::atan2(y, x);
        sinh: |x, _| super::sinh(x);
        cosh: |x, _| super::cosh(x);
        tanh: |x, _| super::tanh(x);
        asinh: |x, _| super::asinh(x);
        acosh: |x, _| super::acosh(x);
        atanh: |x, _| super::atanh(x);
        ldexp: |x, n| super::ldexp(x, n as i32);
    }

    use super::function;
}

#[test]
fn exp_needs_no_subnormals_of_the_hardware() {
    let flushing = |x: f32| Some(x.exp2()).filter(|power| !power.is_subnormal()).unwrap_or(0.0);
    function("exp").check::<f32>(|x, _| exp_through(flushing, x));
    assert_eq!(exp_through(flushing, 0.0), 1.0);
}

#[test]
fn the_angle_nearest_a_multiple_of_half_pi_keeps_its_precision() {
    let x = 6381956970095103.0 * 2f64.powi(797);
    assert!(function("cos").error(x, 0.0, cos(x)) < 1.0);
    assert!(function("tan").error(x, 0.0, tan(x)) < 2.0);
}

#[test]
fn small_whole_results_are_exact() {
    for n in 1..=10u8 {
        let (whole, two_to_n) = (f32::from(n), f32::from(1u16 << n));
        assert_eq!((exp2(whole), log2(two_to_n), pow(2.0, whole)), (two_to_n, whole, two_to_n));
        assert_eq!((cbrt(whole.powi(3)), hypot(3.0 * whole, 4.0 * whole)), (whole, 5.0 * whole));
        assert_eq!(log10(10f32.powi(n.into())), whole);
        assert_eq!(log10(10f64.powi(n.into())), whole.into());
    }
}
