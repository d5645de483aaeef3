//! Nothing that points into the host can be a kernel's argument.

use sycl::prelude::*;

fn references(slice: &'static [f32], text: &'static str, exclusive: &'static mut f32) {
    kernel!([slice] || ()); //~ ERROR cannot be passed to a kernel @ slice
    kernel!([text] || ()); //~ ERROR cannot be passed to a kernel @ text
    kernel!([exclusive] || ()); //~ ERROR cannot be passed to a kernel @ exclusive
}

// A method call would see through this one to the `f32`.
fn reference_to_a_value(a: &'static f32) {
    kernel!([a] || ()); //~ ERROR cannot be passed to a kernel @ a
}

fn heap(vector: Vec<f32>, boxed: Box<f32>, counted: std::sync::Arc<f32>) {
    kernel!([vector] || ()); //~ ERROR cannot be passed to a kernel @ vector
    kernel!([boxed] || ()); //~ ERROR cannot be passed to a kernel @ boxed
    kernel!([counted] || ()); //~ ERROR cannot be passed to a kernel @ counted
}

fn pointers(raw: *mut f32, function: fn(f32) -> f32) {
    kernel!([raw] || ()); //~ ERROR cannot be passed to a kernel @ raw
    kernel!([function] || ()); //~ ERROR cannot be passed to a kernel @ function
}

fn plain_closure(table: &'static [f32]) {
    let look_up = move |at: usize| table[at];
    kernel!([look_up] || ()); //~ ERROR cannot be passed to a kernel @ look_up
}

fn inside_containers(a: &'static f32) {
    kernel!([maybe = Some(a)] || ()); //~ ERROR E0277
    kernel!([array = [a; 2]] || ()); //~ ERROR E0277
    kernel!([pair = (1, a)] || ()); //~ ERROR E0277
}

fn buffer_without_an_accessor(x: Buffer<f32>, window: Window<f32>) {
    kernel!([x] || ()); //~ ERROR cannot be passed to a kernel @ x
    kernel!([window] || ()); //~ ERROR cannot be passed to a kernel @ window
}

fn guard(x: Buffer<f32>) {
    let guard = x.host_read().unwrap();
    kernel!([guard] || ()); //~ ERROR cannot be passed to a kernel @ guard
}

#[sycl::kernel]
fn named(_: Item, x: &[f32]) {}

fn to_a_named_kernel(slice: &'static [f32], x: Buffer<f32>) {
    named(slice); //~ ERROR cannot be passed to a kernel
    named(x); //~ ERROR cannot be passed to a kernel
}

fn as_elements(a: &'static f32) {
    Buffer::from_vec(vec![a], 1); //~ ERROR cannot be copied to a device
}

fn main() {}
