//! Special values, and seeded inputs that crowd where functions go wrong.

use std::f64::consts::{FRAC_PI_2, SQRT_2};

use fastrand::Rng;

use crate::{Float, Function, Second};

impl Function {
    /// Every special value or pair of them, and then `count` random ones.
    pub fn inputs<T: Float>(&self, seed: u64, count: usize) -> Vec<[T; 2]> {
        let seconds = match self.second {
            Second::None => vec![0.0],
            Second::Float => special::<T>(),
            Second::Integer => {
                [0.0, 1.0, 2.0, 3.0, 150.0, 2100.0, 2e9].iter().flat_map(|&n| [n, -n]).collect()
            }
        };
        let special = special::<T>().into_iter().flat_map(|x| seconds.iter().map(move |&y| [x, y]));
        let mut rng = Rng::with_seed(seed);
        let random = (0..count).map(|_| {
            let x: f64 = T::of(random::<T>(&mut rng)).into();
            let y = match (self.second, rng.u8(..4)) {
                (Second::None, _) => 0.0,
                (Second::Integer, _) => f64::from(rng.i32(-2200..2200) >> rng.u8(..10)),
                // A power anywhere in the type's range.
                (Second::Float, 0) => signed(&mut rng) * T::MAX.ln() * 1.2 / x.abs().ln(),
                (Second::Float, 1) => x * signed(&mut rng) * 4.0,
                (Second::Float, _) => random::<T>(&mut rng),
            };
            [x, y]
        });
        special.chain(random).map(|pair| pair.map(T::of)).collect()
    }
}

fn special<T: Float>() -> Vec<f64> {
    let (least, whole) = (T::MIN_POSITIVE * T::EPSILON, 1.0 / T::EPSILON);
    let small =
        [0.0, least, 3.0 * least, T::MIN_POSITIVE, T::EPSILON, 0.25, 0.5, 1.0 - T::EPSILON / 2.0];
    let middling = [1.0, 1.0 + T::EPSILON, 1.5, FRAC_PI_2, 2.0, 2.5, 3.0, 10.0, 31.0, 1e22];
    let large = [whole - 0.5, whole + 1.0, 2.0 * whole, T::MAX, f64::INFINITY, f64::NAN];
    small.into_iter().chain(middling).chain(large).flat_map(|x| [x, -x]).collect()
}

/// Between -1 and 1, with every bit of the significand random.
fn signed(rng: &mut Rng) -> f64 {
    rng.i64(..) as f64 / i64::MAX as f64
}

fn random<T: Float>(rng: &mut Rng) -> f64 {
    let nudge = signed(rng) * 0.5f64.powi(rng.i32(0..55));
    match rng.u8(..10) {
        0 | 1 => T::with_bits(rng.u64(..)).into(),
        2 => signed(rng) * T::MIN_POSITIVE * 0.5f64.powi(rng.i32(-4..20)),
        3 => signed(rng) * T::MAX.ln() * 1.2,
        4 => f64::from(rng.i32(-400..400) >> rng.u8(..9)) / 2.0 + nudge,
        5 => (rng.i64(..) >> rng.u8(28..64)) as f64 * FRAC_PI_2 + nudge,
        6 => SQRT_2.powi(rng.i32(-2..3)) + nudge,
        7 => signed(rng) * 2f64.powi(rng.i32(-30..70)),
        _ => signed(rng) * 2f64.powi(rng.i32(0..6)),
    }
}
