//! The macros' own `unsafe` covers none of the user's code.

use sycl::prelude::*;

unsafe fn dangerous() -> f32 {
    0.0
}

fn unchecked(x: Buffer<f32>, grid: Buffer<f32, 2>) {
    kernel!([x = x.read_write(), grid = grid.read()] |i: Item| {
        x.get_unchecked(i); //~ ERROR E0133
        x.set_unchecked(i, 0.0); //~ ERROR E0133
        grid.get_unchecked([0, 0]); //~ ERROR E0133
    });
}

fn in_a_kernel() {
    kernel!([
        a = dangerous(), //~ ERROR E0133
    ] || {
        dangerous(); //~ ERROR E0133
    });
}

fn in_a_device_fn() {
    device_fn!([
        a = dangerous(), //~ ERROR E0133
    ] || {
        dangerous() //~ ERROR E0133
    });
}

#[sycl::kernel]
fn in_a_named_kernel(_: Item) {
    dangerous(); //~ ERROR E0133
}

#[sycl::kernel]
unsafe fn trusting(_: Item) {}

fn call_an_unsafe_kernel() {
    trusting(); //~ ERROR E0133
}

fn vouch_for_a_type(table: &'static [f32]) {
    sycl::Opaque::new(table); //~ ERROR E0133
}

fn main() {}
