//! The `f32` functions that rest on the hardware's approximations, which a target supplies. All but the
//! first are only for `fast_math`.

use core::f32::consts::{LN_2, LOG2_10, LOG2_E, LOG10_2};

use crate::exponential::exp_through;
use crate::power::signed_power;

unsafe extern "C" {
    #[link_name = "sycl.approximate.exp2.float"]
    safe fn exp2(x: f32) -> f32;
    #[link_name = "sycl.approximate.log2.float"]
    safe fn log2(x: f32) -> f32;
}

#[unsafe(export_name = "sycl.hardware.exp.float")]
fn accurate_exp(x: f32) -> f32 {
    exp_through(|rest| exp2(rest), x)
}

#[unsafe(export_name = "sycl.approximate.exp.float")]
fn exp(x: f32) -> f32 {
    exp2(x * LOG2_E)
}

#[unsafe(export_name = "sycl.approximate.exp10.float")]
fn exp10(x: f32) -> f32 {
    exp2(x * LOG2_10)
}

#[unsafe(export_name = "sycl.approximate.log.float")]
fn log(x: f32) -> f32 {
    log2(x) * LN_2
}

#[unsafe(export_name = "sycl.approximate.log10.float")]
fn log10(x: f32) -> f32 {
    log2(x) * LOG10_2
}

#[unsafe(export_name = "sycl.approximate.pow.float")]
fn pow(x: f32, y: f32) -> f32 {
    signed_power(x, y, exp2(y * log2(x.abs())))
}
