//! Mistakes that show only once every type and constant is known.
//@ build

use sycl::prelude::*;

fn capturing_closure(table: &'static [f32]) {
    DeviceFn::new(move |at: usize| table[at]); //~ ERROR this closure captures something
}

#[sycl::kernel]
fn square_tile(_: NdItem, #[local] tile: Tile<f32, 4, 4>) {
    tile.get(0); //~? ERROR this tile needs more indices
}

fn too_few_indices() {
    Queue::new().unwrap().parallel_for(NdRange::new(4, 4), square_tile());
}

#[sycl::kernel(reqd_work_group_size(N))] //~ ERROR must be at least 1
fn sized<const N: usize>(_: NdItem) {}

fn zero_size() {
    Queue::new().unwrap().parallel_for(NdRange::new(4, 4), sized::<0>());
}

fn four_dimensions() {
    Buffer::<f32, 4>::zeroed([1; 4]); //~? ERROR have 1, 2 or 3 dimensions
}

fn main() {
    capturing_closure(&[1.0]);
    too_few_indices();
    zero_size();
    four_dimensions();
}
