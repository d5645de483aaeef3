//! The derives refuse a field that points into the host.

use sycl::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
struct Pointers {
    fine: f32,
    slice: &'static [f32], //~ ERROR cannot be copied to a device
    function: fn(), //~ ERROR cannot be copied to a device
    nested: Option<[&'static u8; 2]>, //~ ERROR cannot be copied to a device
}

#[derive(Clone, Copy, DeviceCopy)] struct Raw( //~ ERROR E0277
    *const f32, //~ ERROR cannot be copied to a device
);

#[derive(Clone, Copy, DeviceCopy)] struct Heap { //~ ERROR E0204
    vector: Vec<f32>, //~ ERROR cannot be copied to a device
    boxed: Box<f32>, //~ ERROR cannot be copied to a device
}

#[derive(Clone, Copy, DeviceCopy)]
enum Variant {
    Fine(u32),
    Named { name: &'static str }, //~ ERROR cannot be copied to a device
}

// No layout of it is ever asked for, so only the check of the definition can object.
#[derive(Clone, Copy, DeviceCopy)]
struct Generic<T: 'static> {
    borrowed: &'static T, //~ ERROR cannot be copied to a device
}

#[derive(Clone, Copy, DeviceCopy)]
struct Wrapper<T>(T);

fn wrapped(a: Wrapper<&'static f32>) {
    kernel!([a] || ()); //~ ERROR E0277
}

#[derive(KernelArgs)]
struct Arguments {
    fine: sycl::accessor::Read<f32>,
    slice: &'static [f32], //~ ERROR cannot be passed to a kernel
    //~^ ERROR E0277
}

#[derive(KernelArgs)]
struct WithoutAccessor {
    buffer: Buffer<f32>, //~ ERROR cannot be passed to a kernel
}

fn main() {}
