//! The functions, with the bounds of OpenCL C's full profile, which has none for `lgamma`.

use crate::precise::{self, Precise, c};
use crate::{Function, Second};

/// Gives a macro each function's name, bound, second argument, body and true value.
#[doc(hidden)]
#[macro_export]
macro_rules! with_functions {
    ($($macro:ident)::+, $($argument:tt)*) => {
        $($macro)::+! {
            [$($argument)*]
            exp, 3.0, None, |x, _| x.exp() => c!(exp(x));
            exp2, 3.0, None, |x, _| x.exp2() => c!(exp2(x));
            exp_m1, 3.0, None, |x, _| x.exp_m1() => c!(expm1(x));
            ln, 3.0, None, |x, _| x.ln() => c!(log(x));
            log2, 3.0, None, |x, _| x.log2() => c!(log2(x));
            log10, 3.0, None, |x, _| x.log10() => c!(log10(x));
            ln_1p, 2.0, None, |x, _| x.ln_1p() => c!(log1p(x));
            cbrt, 2.0, None, |x, _| x.cbrt() => c!(cbrt(x));
            sin, 4.0, None, |x, _| x.sin() => c!(sin(x));
            cos, 4.0, None, |x, _| x.cos() => c!(cos(x));
            tan, 5.0, None, |x, _| x.tan() => c!(tan(x));
            asin, 4.0, None, |x, _| x.asin() => c!(asin(x));
            acos, 4.0, None, |x, _| x.acos() => c!(acos(x));
            atan, 5.0, None, |x, _| x.atan() => c!(atan(x));
            sinh, 4.0, None, |x, _| x.sinh() => c!(sinh(x));
            cosh, 4.0, None, |x, _| x.cosh() => c!(cosh(x));
            tanh, 5.0, None, |x, _| x.tanh() => c!(tanh(x));
            powf, 16.0, Float, |x, y| x.powf(y) => c!(pow(x, y));
            hypot, 4.0, Float, |x, y| x.hypot(y) => c!(hypot(x, y));
            atan2, 6.0, Float, |x, y| x.atan2(y) => c!(atan2(x, y));
            abs_sub, 0.5, Float, |x, y| x.abs_sub(y) => c!(fdim(x, y));
            asinh, 4.0, None, |x, _| sycl::math::asinh(x) => c!(asinh(x));
            acosh, 4.0, None, |x, _| sycl::math::acosh(x) => c!(acosh(x));
            atanh, 5.0, None, |x, _| sycl::math::atanh(x) => c!(atanh(x));
            erf, 16.0, None, |x, _| sycl::math::erf(x) => c!(erf(x));
            erfc, 16.0, None, |x, _| sycl::math::erfc(x) => c!(erfc(x));
            tgamma, 16.0, None, |x, _| sycl::math::tgamma(x) => c!(tgamma(x));
            lgamma, 16.0, None, |x, _| sycl::math::lgamma(x) => c!(lgamma(x));
            exp10, 3.0, None, |x, _| sycl::math::exp10(x) => c!(pow(10.0, x));
            rsqrt, 2.0, None, |x, _| sycl::math::rsqrt(x) => precise::rsqrt(x);
            sinpi, 4.0, None, |x, _| sycl::math::sinpi(x) => precise::sinpi(x);
            cospi, 4.0, None, |x, _| sycl::math::cospi(x) => precise::cospi(x);
            tanpi, 6.0, None, |x, _| sycl::math::tanpi(x) => precise::tanpi(x);
            asinpi, 5.0, None, |x, _| sycl::math::asinpi(x) => c!(asin(x)).over_pi();
            acospi, 5.0, None, |x, _| sycl::math::acospi(x) => c!(acos(x)).over_pi();
            atanpi, 5.0, None, |x, _| sycl::math::atanpi(x) => c!(atan(x)).over_pi();
            atan2pi, 6.0, Float, |x, y| sycl::math::atan2pi(x, y) => c!(atan2(x, y)).over_pi();
            powr, 16.0, Float, |x, y| sycl::math::powr(x, y) => precise::powr(x, y);
            rootn, 16.0, Integer, |x, y| sycl::math::rootn(x, y as i32) => precise::rootn(x, y);
            ldexp, 0.5, Integer, |x, y| sycl::math::ldexp(x, y as i32) => precise::ldexp(x, y);
            fdim, 0.5, Float, |x, y| sycl::math::fdim(x, y) => c!(fdim(x, y));
            remainder, 0.0, Float, |x, y| sycl::math::remainder(x, y) => c!(remainder(x, y));
            logb, 0.0, None, |x, _| sycl::math::logb(x) => c!(logb(x));
        }
    };
}

/// `evaluate!(index, x, y)` is `sycl`'s value for the function at that index of [`FUNCTIONS`], so
/// that one kernel can run them all.
#[macro_export]
macro_rules! evaluate {
    ([$index:expr, $first:expr, $second:expr]
     $($name:ident, $bound:literal, $kind:ident, |$x:pat_param, $y:pat_param| $body:expr => $true:expr;)*) => {{
        #[allow(non_camel_case_types)]
        enum Index { $($name),* }
        #[allow(deprecated)]
        match ($index, $first, $second) {
            $((index, $x, $y) if index == Index::$name as usize => $body,)*
            _ => panic!("there is no such function"),
        }
    }};
    ($index:expr, $first:expr, $second:expr) => {
        $crate::with_functions!(math_reference::evaluate, $index, $first, $second)
    };
}

macro_rules! table {
    ([] $($name:ident, $bound:literal, $kind:ident, |$x:pat_param, $y:pat_param| $body:expr => $true:expr;)*) => {
        &[$(Function {
            name: stringify!($name),
            bound: $bound,
            second: Second::$kind,
            reference: |$x, $y| $true,
        }),*]
    };
}

/// Every function that has a bound.
pub const FUNCTIONS: &[Function] = with_functions!(table,);

/// How many of those, at the start, are methods of `f32` and `f64`. The rest are `sycl::math`'s.
pub const METHODS: usize = 21;
