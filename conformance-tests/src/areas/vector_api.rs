//! A vector's methods: lanes, conversions and reinterpretation (4.14.2.1, 4.14.2.5).

use sycl::RoundingMode::{self, Automatic, Rte, Rtn, Rtp, Rtz};
use sycl::{Double4, Float4, Half4, Vector, math};

use super::lanes::*;
use crate::support::*;

const MODES: [RoundingMode; 5] = [Automatic, Rte, Rtz, Rtp, Rtn];

/// Converts from `T` to `U`, with `convert` and in a mode chosen at run time.
fn convert<T: Number, U: Number>(side: &mut impl Side) {
    let (a, [mode]) = (side.draw::<T, 2>(), side.draw_if(|_, mode: u8| mode < 5));
    let mode = MODES[usize::from(mode) % 5];
    side.check(Vector::new(a).convert_with::<U>(mode), |at| U::rounded(a[at].value(), mode));
    side.check(Vector::new([a[0]]).convert::<U>(), |_| U::rounded(a[0].value(), Automatic));
}

/// Converts in every mode, each a constant.
fn convert_in_every_mode<T: Number, U: Number>(side: &mut impl Side) {
    let [a] = side.draw::<T, 1>();
    let to = |mode| Vector::new([a]).convert_with::<U>(mode)[0];
    let found = [to(Automatic), to(Rte), to(Rtz), to(Rtp), to(Rtn)];
    side.check(found, |at| U::rounded(a.value(), MODES[at]));
}

/// 4.14.2.5 (V3, V5): a float rounds to an integer as the mode says, and saturates.
#[apply(case)]
fn floats_become_integers(queue: &Queue) -> Outcome {
    probe!(queue, |side| {
        convert_in_every_mode::<f32, i32>(side);
        convert_in_every_mode::<f64, u64>(side);
        convert_in_every_mode::<f16, i8>(side);
        convert::<f32, u8>(side);
        convert::<f32, i64>(side);
        convert::<f64, i16>(side);
        convert::<f16, u32>(side);
    })
}

/// 4.14.2.5 (V3, V5): an integer rounds to a float as the mode says, and wraps to an integer.
#[apply(case)]
fn integers_become_anything(queue: &Queue) -> Outcome {
    probe!(queue, |side| {
        convert_in_every_mode::<i32, f32>(side);
        convert_in_every_mode::<i64, f32>(side);
        convert_in_every_mode::<u64, f32>(side);
        convert_in_every_mode::<i64, f64>(side);
        convert_in_every_mode::<u64, f64>(side);
        convert_in_every_mode::<i64, f16>(side);
        convert::<u16, f16>(side);
        convert::<u32, f32>(side);
        convert::<i8, f64>(side);
        convert::<i8, u64>(side);
        convert::<u32, i16>(side);
    })
}

/// 4.14.2.5 (V3, V5): a float rounds to another as the mode says, even where it overflows or vanishes.
#[apply(case)]
fn floats_become_floats(queue: &Queue) -> Outcome {
    probe!(queue, |side| {
        convert_in_every_mode::<f64, f32>(side);
        convert_in_every_mode::<f64, f16>(side);
        convert_in_every_mode::<f32, f16>(side);
        convert::<f64, f16>(side);
        convert::<f16, f64>(side);
        convert::<f32, f64>(side);
        convert::<f32, f32>(side);
    })
}

/// 4.14.2.5 (V3, V5): `f64` becomes `f16` by one rounding, though an `f32` would see a tie.
#[apply(case)]
fn doubles_round_to_halves_once(queue: &Queue) -> Outcome {
    let (tie, least_tie) = (1.0 + 0.5f64.powi(11), 0.5f64.powi(25));
    let from =
        Double4::new([tie.next_up(), 65520f64.next_down(), -least_tie.next_up(), -least_tie]);
    let (modes, out) = (Buffer::from(MODES), Buffer::<Half4>::zeroed(5)?);
    let kernel = kernel!([from, modes = modes.read(), out = out.each_mut()] |i: Item| {
        *out = from.convert_with(modes[i]);
    });
    queue.parallel_for(5, kernel)?;
    let found = Vec::from_iter(out.to_vec()?.iter().map(|v| v.to_array().map(f16::to_bits)));
    let nearest = [0x3c01, 0x7bff, 0x8001, 0x8000];
    let toward_zero = [0x3c00, 0x7bff, 0x8000, 0x8000];
    let (up, down) = ([0x3c01, 0x7c00, 0x8000, 0x8000], [0x3c00, 0x7bff, 0x8001, 0x8001]);
    assert_eq!(found, [nearest, nearest, toward_zero, up, down]);
    Ok(())
}

/// 4.14.2.1 (V1): `as` keeps the bits, and lanes are reached by name, index, iterator and `map`.
#[apply(case)]
fn bits_and_lanes(queue: &Queue) -> Outcome {
    probe!(queue, |side| {
        let a = side.draw::<f32, 4>();
        let v = Float4::new(a);
        side.check(v.reinterpret::<u32, 4>(), |at| a[at].to_bits());
        side.check(v.reinterpret::<u8, 16>(), |at| a[at / 4].to_ne_bytes()[at % 4]);
        let b = side.draw::<i16, 3>();
        side.check(Vector::new(b).reinterpret::<f16, 3>(), |at| f16::from_bits(b[at] as u16));

        side.check([v.x(), v.y(), v.z(), v.w()], |at| a[at]);
        side.check([Vector::new(b).into_iter().count()], |_| 3);
        let ([at], mut changed) = (side.draw_if(|_, at: usize| at < 4), v);
        changed[at] = v[3 - at];
        side.check(changed, |other| a[if other == at { 3 - at } else { other }]);

        let c = side.draw::<f32, 4>();
        side.check(v.map(f32::floor), |at| libm::floorf(a[at]));
        side.check(v.zip_map(c.into(), math::nextafter), |at| libm::nextafterf(a[at], c[at]));
        side.check(v.mask(f32::is_nan), |at| truth::<i32>(a[at].is_nan()));
    })
}
