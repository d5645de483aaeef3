//! The host reaches a buffer only while it holds a guard, and only as the guard allows.

use sycl::prelude::*;

fn slice_outlives_its_guard(x: Buffer<f32>) {
    let guard = x.host_read().unwrap();
    let slice: &[f32] = &guard;
    drop(guard); //~ ERROR E0505
    slice[0];
}

fn row_outlives_its_guard(x: Buffer<f32, 2>) {
    let guard = x.host_read().unwrap();
    let row = guard.view().row(0);
    drop(guard); //~ ERROR E0505
    row[0];
}

fn two_mutable_views(x: Buffer<f32, 2>) {
    let mut guard = x.host_write().unwrap();
    let mut first = guard.view_mut();
    let second = guard.view_mut(); //~ ERROR E0499
    first[[0, 0]] = second[[0, 0]];
}

fn write_through_a_read_guard(x: Buffer<f32>) {
    let mut guard = x.host_read().unwrap();
    guard[0] = 1.0; //~ ERROR E0594|E0596
}

fn clone_a_write_guard(x: Buffer<f32>) {
    Clone::clone(&x.host_write().unwrap()); //~ ERROR E0277
}

// Its rows are not contiguous: a slice would cover elements outside the window.
fn window_as_a_slice(x: Window<f32, 2>) {
    let _: &[f32] = &x.host_read().unwrap(); //~ ERROR E0308
    let _: &mut [f32] = &mut x.host_write().unwrap(); //~ ERROR E0308
}

fn main() {}
