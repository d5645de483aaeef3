//! A `#[local]` parameter is a `Tile`, which the host does not pass.

use sycl::prelude::*;

#[sycl::kernel] fn array(_: NdItem, #[local] scratch: [f32; 4]) {}
//~^ ERROR a `#[local]` parameter must be a `Tile`

#[sycl::kernel] fn reference(_: NdItem, #[local] scratch: &mut [f32]) {}
//~^ ERROR a `#[local]` parameter must be a `Tile`

#[sycl::kernel] fn unsized_shared(_: NdItem, #[local] scratch: Shared<f32>) {}
//~^ ERROR a `#[local]` parameter must be a `Tile`

#[sycl::kernel]
fn tiled(_: NdItem, #[local] scratch: Tile<f32, 4>) {}

fn passed_by_the_host() {
    tiled(Local::<f32>::new(4)); //~ ERROR E0061
}

fn main() {}
