//! The bodies of the transcendental methods of `f32` and `f64`, for every target.
//!
//! Each is written once for both types, and exported under the name that LLVM or C gives it. None
//! may panic or call into `core`. They are linked after a kernel's options are applied, so every
//! operation here rounds as written.

#![cfg_attr(not(test), no_std)]
#![allow(unreachable_pub, reason = "the compiler finds functions by their exported names")]

#[cfg(not(test))]
mod approximate;
mod coefficients;
mod exponential;
mod hyperbolic;
mod inverse_trigonometric;
mod logarithm;
mod pair;
mod power;
mod real;
mod reduction;
#[cfg(test)]
mod tests;
mod trigonometric;

macro_rules! export {
    ($($module:ident::$name:ident($($parameter:ident),*);)*) => {$(
        export!(@one f32, "float", $module::$name($($parameter),*));
        export!(@one f64, "double", $module::$name($($parameter),*));
    )*};
    (@one $float:ty, $type:literal, $module:ident::$name:ident($($parameter:ident),*)) => {
        const _: () = {
            #[unsafe(export_name = concat!("sycl.math.", stringify!($name), ".", $type))]
            fn exported($($parameter: $float),*) -> $float {
                $module::$name($($parameter),*)
            }
        };
    };
}
export! {
    exponential::exp(x);
    exponential::exp2(x);
    exponential::exp10(x);
    exponential::expm1(x);
    hyperbolic::acosh(x);
    hyperbolic::asinh(x);
    hyperbolic::atanh(x);
    hyperbolic::cosh(x);
    hyperbolic::sinh(x);
    hyperbolic::tanh(x);
    inverse_trigonometric::acos(x);
    inverse_trigonometric::asin(x);
    inverse_trigonometric::atan(x);
    inverse_trigonometric::atan2(y, x);
    logarithm::log(x);
    logarithm::log10(x);
    logarithm::log1p(x);
    logarithm::log2(x);
    power::cbrt(x);
    power::fdim(x, y);
    power::hypot(x, y);
    power::pow(x, y);
    trigonometric::cos(x);
    trigonometric::sin(x);
    trigonometric::tan(x);
}

#[unsafe(export_name = "sycl.math.ldexp.float")]
fn ldexp_f32(x: f32, exponent: i32) -> f32 {
    exponential::ldexp(x, exponent)
}

#[unsafe(export_name = "sycl.math.ldexp.double")]
fn ldexp_f64(x: f64, exponent: i32) -> f64 {
    exponential::ldexp(x, exponent)
}
