//! Racing and unwritten memory is only for types that accept any bits.

use sycl::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
enum Switch { Off, On }

#[derive(Clone, Copy, DeviceCopy, Pod)]
struct Fields {
    fine: u32,
    flag: bool, //~ ERROR does not accept every bit pattern
    letter: char, //~ ERROR does not accept every bit pattern
    switch: Switch, //~ ERROR does not accept every bit pattern
    maybe: Option<u32>, //~ ERROR does not accept every bit pattern
    count: std::num::NonZero<u32>, //~ ERROR does not accept every bit pattern
}

#[derive(Clone, Copy, Pod)] struct WithoutDeviceCopy(u32); //~ ERROR E0277

#[derive(Clone, Copy, DeviceCopy, Pod)]
struct Wrapper<T>(T);

#[derive(Clone, Copy, DeviceCopy, Pod)] //~ ERROR E0793
#[repr(C, r#packed)]
struct RawPacked(u8, u64);

fn shared(flags: Buffer<bool>, wrapped: Buffer<Wrapper<bool>>, pairs: Buffer<[(u8, bool); 2]>) {
    flags.read_write(); //~ ERROR does not accept every bit pattern
    wrapped.read_write(); //~ ERROR does not accept every bit pattern
    pairs.read_write(); //~ ERROR does not accept every bit pattern
}

fn unwritten(switches: Buffer<Switch>) {
    switches.each_mut().no_init(); //~ ERROR does not accept every bit pattern
    switches.chunks_mut(2).no_init(); //~ ERROR does not accept every bit pattern
    Buffer::<Switch>::zeroed(1); //~ ERROR does not accept every bit pattern
}

fn local() {
    Local::<bool>::new(4); //~ ERROR does not accept every bit pattern
}

#[sycl::kernel] fn tile(_: NdItem, #[local] flags: Tile<bool, 4>) {}
//~^ ERROR does not accept every bit pattern

fn narrow_atomic(bytes: Shared<u8>) {
    bytes.atomic(0); //~ ERROR E0277
}

fn main() {}
