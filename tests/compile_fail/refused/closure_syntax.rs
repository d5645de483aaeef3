//! Input that `kernel!` and `device_fn!` cannot read.

use sycl::prelude::*;

fn lists(x: Buffer<f32>, a: f32) {
    kernel!([x.read()] |_: Item| ()); //~ ERROR an expression needs a name @ x
    kernel!([&x] |_: Item| ()); //~ ERROR expected a variable or `name = expression` @ &
    kernel!([a, a = 1] |_: Item| ()); //~ ERROR E0415 @ a
}

fn items() {
    kernel!([] |i| ()); //~ ERROR give the item a type @ i
    kernel!([] |i: usize| ()); //~ ERROR first parameter must be written as @ usize
    kernel!([] |i: NdItem<0>| ()); //~ ERROR 1, 2 or 3 dimensions @ 0
    kernel!([] |i: Item, a: f32| ()); //~ ERROR takes only its item @ a: f32
}

fn bodies() {
    kernel!([] items); //~ ERROR expected a closure @ items
    kernel!([] async |i: Item| ()); //~ ERROR expected a closure
    device_fn!(f32::abs); //~ ERROR expected a closure @ f32::abs
}

fn main() {}
