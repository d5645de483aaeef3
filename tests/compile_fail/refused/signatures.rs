//! Functions that cannot be kernels.

use sycl::prelude::*;

#[sycl::kernel]
fn no_item() {} //~ ERROR takes an `Item` or an `NdItem` first @ no_item

#[sycl::kernel]
fn item_second(x: &[f32], _: Item) {} //~ ERROR first parameter must be written as @ &[f32]

#[sycl::kernel]
fn four_dimensions(_: Item<4>) {} //~ ERROR 1, 2 or 3 dimensions @ 4

#[sycl::kernel]
fn returning(_: Item) -> f32 { 0.0 } //~ ERROR a kernel returns nothing @ f32

#[sycl::kernel]
fn with_a_lifetime<'a>(_: Item, x: &'a [f32]) {} //~ ERROR leave lifetimes out @ 'a

#[sycl::kernel]
async fn asynchronous(_: Item) {} //~ ERROR cannot be `async` @ async

#[sycl::kernel]
const fn constant(_: Item) {} //~ ERROR cannot be `const` @ const

#[sycl::kernel]
fn anonymous(_: Item, f: impl Fn()) {} //~ ERROR name this type as a generic parameter @ impl Fn()

struct Solver;

impl Solver {
    #[sycl::kernel]
    fn method(&self, _: Item) {} //~ ERROR a kernel is a free function @ &self
}

fn main() {}
