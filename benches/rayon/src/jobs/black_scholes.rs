//! The prices of European options, with the standard library's `exp` and `ln`.

use rayon::prelude::*;

use crate::harness::{Outcome, Request};
use crate::inputs::unit;
use crate::threads::tabulate;

const RATE: f32 = 0.02;
const VOLATILITY: f32 = 0.3;

fn normal(d: f32) -> f32 {
    let k = 1.0 / d.abs().mul_add(0.231_641_9, 1.0);
    let high = k.mul_add(k.mul_add(1.330_274_5, -1.821_255_9), 1.781_477_9);
    let polynomial = k * k.mul_add(k.mul_add(high, -0.356_563_78), 0.319_381_53);
    let tail = 0.398_942_3 * (-0.5 * d * d).exp() * polynomial;
    if d > 0.0 { 1.0 - tail } else { tail }
}

/// The call and the put.
fn price(spot: f32, strike: f32, years: f32) -> (f32, f32) {
    let spread = VOLATILITY * years.sqrt();
    let d1 = years.mul_add(RATE + 0.5 * VOLATILITY * VOLATILITY, (spot / strike).ln()) / spread;
    let (n1, n2) = (normal(d1), normal(d1 - spread));
    let discounted = strike * (-RATE * years).exp();
    (spot.mul_add(n1, -discounted * n2), discounted.mul_add(1.0 - n2, -spot * (1.0 - n1)))
}

pub(super) fn black_scholes(request: Request) -> Outcome {
    let n = request.size();
    let uniform = |seed, least: f32, width: f32| tabulate(n, |at| least + width * unit(seed, at));
    let (spots, strikes) = (uniform(1, 16.0, 32.0), uniform(2, 8.0, 64.0));
    let years = uniform(3, 0.25, 8.0);
    request.time(2 * n, |prices: &mut [f32]| {
        let (calls, puts) = prices.split_at_mut(n);
        (calls, puts, &spots, &strikes, &years).into_par_iter().for_each(
            |(call, put, &spot, &strike, &years)| (*call, *put) = price(spot, strike, years),
        );
    })
}
