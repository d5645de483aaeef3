//! The host reaches an allocation only through a guard, and no view makes an invalid value.

use sycl::prelude::*;

fn usm_as_a_slice(mut x: Usm<f32>) {
    let _: &[f32] = &x; //~ ERROR E0308
    let _: &mut [f32] = &mut x; //~ ERROR E0308
    x[0]; //~ ERROR E0608
}

fn follow_an_address(p: DevicePtr<u32>) {
    p.read(0); //~ ERROR E0133
    p.write(0, 1); //~ ERROR E0133
    p.atomic(0); //~ ERROR E0133
}

fn address_of_a_buffer(x: Buffer<f32>) {
    x.ptr(); //~ ERROR E0599
}

fn zeros_of_any_type(queue: Queue) {
    Usm::<bool>::device(1, &queue); //~ ERROR E0599
}

fn bytes_as_any_type(bytes: Buffer<u8>, flags: Buffer<bool>) {
    bytes.reinterpret::<bool, 1>(1); //~ ERROR E0277
    flags.reinterpret::<u8, 1>(1); //~ ERROR E0277
}

fn main() {}
