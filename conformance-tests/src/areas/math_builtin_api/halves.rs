//! The math functions of `f16`. Its methods are `num_traits::Float`'s.

use std::cmp::Ordering::{Equal, Greater, Less};

use num_traits::Float;
use sycl::RoundingMode::{Rte, Rtn, Rtp};
use sycl::math;

use crate::areas::lanes::*;
use crate::support::*;

macro_rules! functions {
    (|$x:ident, $y:ident| $($name:ident $bound:literal $body:expr;)*) => {
        const BOUNDS: &[(&str, f64)] = &[$((stringify!($name), $bound)),*];

        fn evaluate(index: usize, $x: f16, $y: f16) -> f16 {
            #[allow(non_camel_case_types)]
            enum Index { $($name),* }
            $(if index == Index::$name as usize { $body } else)* { f16::NAN }
        }
    };
}
functions! {
    |x, y|
    // Every method is the `f32` one between two conversions, so a few stand for all.
    exp 1.0 x.exp(); ln 1.0 x.ln(); sin 1.0 x.sin(); hypot 1.0 x.hypot(y);
    asinh 1.0 math::asinh(x); acosh 1.0 math::acosh(x); atanh 1.0 math::atanh(x);
    erf 1.0 math::erf(x); erfc 1.0 math::erfc(x);
    tgamma 1.0 math::tgamma(x); lgamma 1.0 math::lgamma(x);
    exp10 1.0 math::exp10(x); rsqrt 1.0 math::rsqrt(x); powr 1.0 math::powr(x, y);
    sinpi 1.0 math::sinpi(x); cospi 1.0 math::cospi(x); tanpi 1.0 math::tanpi(x);
    asinpi 1.0 math::asinpi(x); acospi 1.0 math::acospi(x); atanpi 1.0 math::atanpi(x);
    atan2pi 1.0 math::atan2pi(x, y); rootn 1.0 math::rootn(x, y.to_f32() as i32);
    ldexp 0.5 math::ldexp(x, y.to_f32() as i32); fdim 0.5 math::fdim(x, y);
    remainder 0.0 math::remainder(x, y); logb 0.0 math::logb(x);
}

/// 4.17.4 (M1, V5): the functions of `f16` are within 1 ULP, which is OpenCL's bound or tighter.
#[apply(case)]
fn f16_functions_are_within_their_bounds(queue: &Queue) -> Outcome {
    for (index, &(name, bound)) in BOUNDS.iter().enumerate() {
        let function = math_reference::function(name);
        let mut inputs = function.inputs::<Half>(4, 4000);
        if function.second == math_reference::Second::Integer {
            inputs.retain(|[_, n]| n.0.is_finite());
        }
        let data = Buffer::from_iter(inputs.iter().map(|[x, y]| (x.0, y.0)));
        let kernel =
            kernel!([index, x = data.each_mut()] |_: Item| x.0 = evaluate(index, x.0, x.1));
        queue.parallel_for(data.range(), kernel)?;
        let results = Vec::from_iter(data.to_vec()?.into_iter().map(|(found, _)| Half(found)));
        let math_reference::Worst { error, at } = function.worst(&inputs, &results);
        assert!(error <= bound, "{name} is off by {error:.2} ULP at {at:?}");
    }
    Ok(())
}

/// 4.17.4, 4.17.8 (M1, M3, V5): arithmetic is correctly rounded, and parts and steps are `f16`'s own.
#[apply(case)]
fn exact_f16_functions(queue: &Queue) -> Outcome {
    probe!(queue, |side| {
        let [x, y, z] = side.draw::<f16, 3>();
        let ([a, b, c], half) = ([x, y, z].map(f64::from), |v: f64| f16::rounded(v.value(), Rte));
        side.check([x + y, x - y, x * y, x / y, x.sqrt(), math::fma(x, y, z)], |at| {
            half([a + b, a - b, a * b, a / b, libm::sqrt(a), libm::fma(a, b, c)][at])
        });
        let ((m, e), (part, whole)) = (math::frexp(x), math::modf(x));
        side.check([m, part, whole], |at| {
            half([libm::frexp(a).0, libm::modf(a).0, libm::modf(a).1][at])
        });
        side.check([e], |_| libm::frexp(a).1);
        side.check([math::sign(x), math::step(x, y)], |at| {
            let sign = if a.is_nan() { 0.0 } else { f64::from(u8::from(a != 0.0)).copysign(a) };
            half([sign, if b < a { 0.0 } else { 1.0 }][at])
        });
        side.check([math::nextafter(x, y)], |_| match a.partial_cmp(&b) {
            Some(Less) => f16::rounded(a.next_up().value(), Rtp),
            Some(Greater) => f16::rounded(a.next_down().value(), Rtn),
            Some(Equal) => y,
            None => f16::NAN,
        });

        let [x] = side.draw_if(|_, x: f16| x.is_finite() && x != f16::ZERO);
        let (a, below_one) = (f64::from(x), 1.0 - 0.5f64.powi(11));
        side.check([math::fract(x).0], |_| half((a - a.floor()).min(below_one)));

        // The product is a tie, which an `f32` cannot tell from the sum.
        let [addend] = side.draw_if(|_, z: f16| z.to_bits() == 1);
        let found = math::fma(f16::from_f32(3.0), f16::from_f32(683.0), addend);
        side.check([found], |_| f16::from_f32(2050.0));
    })
}
