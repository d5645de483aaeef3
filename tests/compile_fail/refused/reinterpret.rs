//! Reinterpreting a type with padding would show bytes that nobody wrote.
//@ build

use sycl::prelude::*;

#[derive(Clone, Copy, DeviceCopy, Pod)]
#[repr(C)]
struct Padded(u8, u32);

fn from_padding(x: Buffer<Padded>) {
    x.reinterpret::<u8, 1>(8); //~? ERROR a type with padding cannot be reinterpreted
}

fn to_padding_in_an_array(x: Buffer<u64>) {
    x.reinterpret::<[Padded; 2], 1>(1); //~? ERROR a type with padding cannot be reinterpreted
}

fn main() {
    from_padding(Buffer::zeroed(1).unwrap());
    to_padding_in_an_array(Buffer::zeroed(2).unwrap());
}
