//! A kernel or device function can use only what its list names.

use sycl::prelude::*;

fn value(y: Buffer<f32>, a: f32) {
    kernel!([y = y.each_mut()] |_: Item| *y *= a); //~ ERROR E0308
}

// `Copy + 'static` alone would let this host pointer through.
fn leaked_slice(y: Buffer<f32>) {
    let table: &'static [f32] = vec![1.0].leak();
    kernel!([y = y.each_mut()] move |i: Item| *y = table[i]); //~ ERROR E0308
}

fn in_a_single_task(y: Buffer<f32>, a: f32) {
    kernel!([y = y.each_mut()] || *y = a); //~ ERROR E0308
}

fn buffer(x: Buffer<f32>, y: Buffer<usize>) {
    kernel!([y = y.each_mut()] |_: Item| *y = x.len()); //~ ERROR E0308
}

fn value_in_a_device_fn(a: f32, b: f32) {
    device_fn!([a] |x: f32| a * x + b); //~ ERROR E0308
}

fn leaked_slice_in_a_device_fn() {
    let table: &'static [f32] = vec![1.0].leak();
    device_fn!(move |at: usize| table[at]); //~ ERROR E0308
}

fn listed_in_a_device_fn(table: &'static [f32], heap: Vec<f32>, x: Buffer<f32>) {
    device_fn!([table] || ()); //~ ERROR `device_fn!` cannot capture @ table
    device_fn!([heap] || ()); //~ ERROR `device_fn!` cannot capture @ heap
    device_fn!([x = x.read()] || ()); //~ ERROR `device_fn!` cannot capture @ x.read()
    //~^ ERROR cannot be copied to a device @ x
}

fn main() {}
