//! The prices of `size` European options: `exp`, `ln`, `sqrt` and division, at full precision.

use std::f64::consts::TAU;

use sycl::prelude::*;

use crate::Result;
use crate::check::expect_length;
use crate::inputs::{sample, unit};
use crate::job::{InOpenCl, Job, Outcome, Plan, Target};
use crate::peers::opencl::Program;
use crate::threads::tabulate;
use crate::timing::time;

const RATE: f32 = 0.02;
const VOLATILITY: f32 = 0.3;

/// An option's spot price, strike price and years to expiry.
fn terms(at: usize) -> [f32; 3] {
    [16.0 + 32.0 * unit(1, at), 8.0 + 64.0 * unit(2, at), 0.25 + 8.0 * unit(3, at)]
}

/// The normal distribution function, by the usual polynomial of degree five.
fn normal(d: f32) -> f32 {
    let k = 1.0 / (1.0 + 0.231_641_9 * d.abs());
    let high = 1.781_477_9 + k * (-1.821_255_9 + k * 1.330_274_5);
    let polynomial = k * (0.319_381_53 + k * (-0.356_563_78 + k * high));
    let tail = 0.398_942_3 * (-0.5 * d * d).exp() * polynomial;
    if d > 0.0 { 1.0 - tail } else { tail }
}

#[sycl::kernel(fma)]
fn price(i: Item, spots: &[f32], strikes: &[f32], years: &[f32], call: &mut f32, put: &mut f32) {
    let (spot, strike, years) = (spots[i], strikes[i], years[i]);
    let spread = VOLATILITY * years.sqrt();
    let d1 = ((spot / strike).ln() + (RATE + 0.5 * VOLATILITY * VOLATILITY) * years) / spread;
    let (n1, n2) = (normal(d1), normal(d1 - spread));
    let discounted = strike * (-RATE * years).exp();
    *call = spot * n1 - discounted * n2;
    *put = discounted * (1.0 - n2) - spot * (1.0 - n1);
}

/// The normal distribution function again, from its Taylor series.
fn exact_normal(d: f64) -> f64 {
    let d = d.clamp(-8.0, 8.0);
    let terms = (1..200).scan(d, |term, k| {
        *term *= d * d / f64::from(2 * k + 1);
        Some(*term)
    });
    0.5 + (d + terms.sum::<f64>()) * (-d * d / 2.0).exp() / TAU.sqrt()
}

pub(super) struct BlackScholes;

impl Job for BlackScholes {
    const WORK: &str = "2²⁵ options";
    const WORK_ON_CPU: &str = "2²² options";
    const AGAINST_RAYON: Option<Target> = Some(Target::RAYON_COMPUTE_BOUND);
    const ON_GPU: Plan = Plan { size: 1 << 25, launches: 40 };
    const ON_CPU: Plan = Plan { size: 1 << 22, launches: 2 };
    const IN_TESTS: Plan = Plan { size: 1001, launches: 1 };
    /// The calls, and then the puts.
    type Output = f32;

    fn run(queue: &Queue, Plan { size, launches }: Plan) -> sycl::Result<Outcome<f32>> {
        let [spots, strikes, years] =
            [0, 1, 2].map(|term| Buffer::from(tabulate(size, |at| terms(at)[term])));
        let (calls, puts) = (Buffer::zeroed(size)?, Buffer::zeroed(size)?);
        let microseconds = time(queue, launches, |_| {
            let (calls, puts) = (calls.each_mut(), puts.each_mut());
            queue.parallel_for(size, price(spots.read(), strikes.read(), years.read(), calls, puts))
        })?;
        let output = [&calls.host_read()?[..], &puts.host_read()?[..]].concat();
        Ok(Outcome { microseconds, output })
    }

    fn check(size: usize, output: &[f32]) -> Result<()> {
        expect_length(output, 2 * size)?;
        let (rate, variance) = (f64::from(RATE), f64::from(VOLATILITY).powi(2));
        for at in sample(size, size.min(20_000)) {
            let [spot, strike, years] = terms(at).map(f64::from);
            let (discounted, spread) = (strike * (-rate * years).exp(), (variance * years).sqrt());
            let middle = (spot / discounted).ln() / spread;
            let call = spot * exact_normal(middle + spread / 2.0)
                - discounted * exact_normal(middle - spread / 2.0);
            // The put follows from put-call parity.
            for (at, expected) in [(at, call), (size + at, call - spot + discounted)] {
                let found = output[at];
                if found.is_nan() || (f64::from(found) - expected).abs() > 2e-6 * (spot + strike) {
                    return Err(format!("price {at} is {found}, not {expected}").into());
                }
            }
        }
        Ok(())
    }
}

impl InOpenCl for BlackScholes {
    fn in_opencl(cl: &Program, Plan { size, launches }: Plan) -> Result<Outcome<f32>> {
        let upload = |term: usize| cl.uploaded(tabulate(size, |at| terms(at)[term]));
        let (spots, strikes, years) = (upload(0)?, upload(1)?, upload(2)?);
        let (calls, puts) = (cl.zeroed(size)?, cl.zeroed(size)?);
        let kernel =
            cl.kernel(c"price", cl.each(size), &[&spots, &strikes, &years, &calls, &puts])?;
        let microseconds = cl.time(launches, |_| kernel.enqueue())?;
        Ok(Outcome { microseconds, output: [cl.read(&calls)?, cl.read(&puts)?].concat() })
    }
}
