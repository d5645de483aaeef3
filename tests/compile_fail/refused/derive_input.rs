//! Types that a derive refuses outright.

use sycl::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
struct Borrowing<'a>(&'a f32); //~ ERROR borrows from the host @ 'a

#[derive(KernelArgs)]
struct BorrowingArguments<'a>(&'a f32); //~ ERROR borrows from the host @ 'a

#[derive(Clone, Copy, DeviceCopy)]
union Either { a: u32, b: f32 } //~ ERROR cannot be derived for a union @ union

#[derive(Clone, Copy, DeviceCopy, Pod)]
enum Switch { Off, On } //~ ERROR only a struct can be `Pod` @ Switch

#[derive(Clone, Copy, DeviceCopy, Pod)]
#[repr(C, packed)] //~ ERROR a packed struct cannot be `Pod` @ packed
struct Packed(u8, u32);

#[derive(Clone, Copy, DeviceCopy, Pod)]
#[cfg_attr(all(), repr(packed(2)))] //~ ERROR a packed struct cannot be `Pod` @ packed
struct PackedByTwo(u8, u32);

macro_rules! with_representation {
    ($representation:meta) => {
        #[derive(Clone, Copy, DeviceCopy, Pod)]
        #[repr($representation)]
        struct PackedByMacro(u8, u32);
    };
}
with_representation!(packed(2)); //~ ERROR a packed struct cannot be `Pod` @ packed

#[derive(KernelArgs)]
enum Choice { A(f32) } //~ ERROR needs a struct with at least one field @ Choice

#[derive(KernelArgs)]
struct Nothing; //~ ERROR needs a struct with at least one field @ Nothing

fn main() {}
