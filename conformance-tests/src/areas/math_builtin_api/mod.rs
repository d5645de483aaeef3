//! The math functions meet their bounds in kernels. An argument selects one, to keep the build short.

mod geometric;
mod halves;
mod integer;
mod relational;

use math_reference::{FUNCTIONS, evaluate};
use sycl::math;

use super::lanes::*;
use crate::support::*;

/// Launches a kernel with these options that maps each input, and gives the results.
macro_rules! map {
    ($queue:ident, $inputs:expr, $(#[$option:ident])? [$($capture:ident),*] |$input:pat_param| $body:expr) => {{
        let (from, to) = (Buffer::from(&$inputs[..]), Buffer::zeroed($inputs.len())?);
        let kernel = kernel!($(#[$option])? [$($capture,)* from = from.read(), to = to.each_mut()] |i: Item| {
            let $input = from[i];
            *to = $body;
        });
        $queue.parallel_for($inputs.len(), kernel)?;
        to.to_vec()?
    }};
}

/// 4.17.4 (M1): the bounds are OpenCL's.
#[apply(case)]
fn every_f32_function_is_within_its_bound(queue: &Queue) -> Outcome {
    for (index, function) in FUNCTIONS.iter().enumerate() {
        let inputs = function.inputs::<f32>(1, 4000);
        let results: Vec<f32> = map!(queue, inputs, [index] | [x, y] | evaluate!(index, x, y));
        function.check_results(&inputs, &results);
    }
    Ok(())
}

/// 4.17.4 (M1): fusing operations breaks no bound.
#[apply(case)]
fn every_f64_function_is_within_its_bound_even_under_fma(queue: &Queue) -> Outcome {
    for (index, function) in FUNCTIONS.iter().enumerate() {
        let inputs = function.inputs::<f64>(2, 4000);
        let results: Vec<f64> = map!(
            queue,
            inputs,
            #[fma]
            [index]
                | [x, y]
                | evaluate!(index, x, y)
        );
        function.check_results(&inputs, &results);
    }
    Ok(())
}

#[track_caller]
fn assert_close<const N: usize>(found: [f32; N], expected: [f32; N], tolerance: f32, x: f32) {
    for (at, (found, expected)) in found.into_iter().zip(expected).enumerate() {
        let is_close = (found - expected).abs() <= tolerance * expected.abs().max(1.0);
        assert!(is_close, "result {at} for {x} is {found}, not {expected}");
    }
}

fn moderate() -> Vec<f32> {
    (1..400u16).map(|n| f32::from(n) / 128.0).collect()
}

/// 4.17.4 (M1): these are built on the others, or are turned into others by the optimiser.
#[apply(case)]
fn derived_forms(queue: &Queue) -> Outcome {
    fn forms(x: f32) -> [f32; 10] {
        let ((sin, cos), whole) = (x.sin_cos(), (x * 8.0) as i32 as f32);
        let powers = [x.powf(2.0), x.powf(0.5), 2f32.powf(whole)];
        let areas = [x.asinh(), (x + 2.0).acosh(), (x / 4.0).atanh()];
        [
            sin,
            cos,
            x.log(3.0),
            whole.exp2(),
            powers[0],
            powers[1],
            powers[2],
            areas[0],
            areas[1],
            areas[2],
        ]
    }
    let inputs = moderate();
    for (&x, found) in inputs.iter().zip(map!(queue, inputs, [] | x | forms(x))) {
        assert_close(found, forms(x), 1e-6, x);
    }
    Ok(())
}

/// 4.17.5 (M2): native precision is the device's, but is close for moderate arguments.
#[apply(case)]
fn fast_math_is_close(queue: &Queue) -> Outcome {
    fn forms(x: f32) -> [f32; 12] {
        let cube = (-x).powf(x.ceil());
        [
            x.exp(),
            x.exp2(),
            x.ln(),
            x.log2(),
            x.log10(),
            x.powf(x),
            cube,
            x.sin(),
            x.cos(),
            x.tanh(),
            math::exp10(x),
            math::rsqrt(x),
        ]
    }
    let inputs = moderate();
    for (&x, found) in inputs.iter().zip(map!(
        queue,
        inputs,
        #[fast_math]
        [] | x
            | forms(x)
    )) {
        assert_close(found, forms(x), 1e-5, x);
    }
    Ok(())
}

/// 4.17.4, 4.17.8 (M1, M3): these have one right result.
#[apply(case)]
fn exact_functions_agree_with_the_host(queue: &Queue) -> Outcome {
    fn forms(x: f32, y: f32) -> [f32; 14] {
        let ((m, e), (fraction, floor), (part, whole)) =
            (math::frexp(x), math::fract(x), math::modf(x));
        // Rust leaves open the sign of the greater of two zeros.
        let picks = [math::maxmag(x, y) + 0.0, math::minmag(x, y) + 0.0];
        let counts = [e, math::ilogb(x), math::remquo(x, y).1].map(|count| count as f32);
        [
            m,
            fraction,
            floor,
            part,
            whole,
            picks[0],
            picks[1],
            counts[0],
            counts[1],
            counts[2],
            math::nextafter(x, y),
            math::sign(x),
            math::step(x, y),
            math::mix(x, y, 0.3),
        ]
    }
    let inputs = math_reference::function("remainder").inputs::<f32>(3, 1000);
    let results: Vec<[f32; 14]> = map!(queue, inputs, [] | [x, y] | forms(x, y));
    for (&[x, y], found) in inputs.iter().zip(results) {
        assert_eq!(format!("{found:?}"), format!("{:?}", forms(x, y)), "for {x} and {y}");
    }
    Ok(())
}

/// 4.17.4, 4.17.8 (M1, M2, M3): `min` and `max` ignore one NaN, ties round as each function says,
/// `fract` stays below 1, `sign` keeps a zero, and the common functions meet their bounds.
#[apply(case)]
fn rounding_and_common_functions(queue: &Queue) -> Outcome {
    probe!(queue, |side| {
        let [x, y, z] = side.draw::<f32, 3>();
        // The greater of two zeros may have either sign.
        side.check([x.min(y) + 0.0, x.max(y) + 0.0], |at| {
            [libm::fminf, libm::fmaxf][at](x, y) + 0.0
        });
        side.check([x.round(), x.round_ties_even()], |at| [libm::roundf, libm::rintf][at](x));
        side.check([math::fma(x, y, z)], |_| libm::fmaf(x, y, z));
        side.check([math::sign(x)], |_| {
            if x.is_nan() { 0.0 } else { f32::from(u8::from(x != 0.0)).copysign(x) }
        });
        side.check_close(
            [x.to_degrees(), x.to_radians()],
            2,
            || 0.0,
            |at| f64::from(x) * (180.0 / std::f64::consts::PI).powi([1, -1][at]),
        );

        let [x] = side.draw_if(|_, x: f32| x.is_finite() && x != 0.0);
        side.check([math::fract(x).0], |_| (x - libm::floorf(x)).min(0.999_999_94));

        let [x, y, t] = side.draw_if(|_, x: f32| (0.0..=1.0).contains(&x));
        let [a, b, c] = [x, y, t].map(f64::from);
        side.check_close([math::mix(x, y, t)], 2, || 1.0, |_| a * (1.0 - c) + b * c);
        side.check_close(
            [math::smoothstep(-x, y + 0.5, t)],
            8,
            || 1.0,
            |_| {
                let t = ((c + a) / (b + 0.5 + a)).min(1.0);
                3.0 * t.powi(2) - 2.0 * t.powi(3)
            },
        );
    })
}
