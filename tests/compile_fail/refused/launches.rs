//! A launch's range and arguments must suit the kernel.

use sycl::prelude::*;

fn barrier_without_a_group() {
    kernel!(|i: Item| {
        i.barrier(); //~ ERROR E0599
    });
}

fn wrong_kind_of_range(queue: Queue) {
    queue.parallel_for(NdRange::new(8, 4), kernel!(|_: Item| ())); //~ ERROR E0277
    queue.parallel_for(8, kernel!(|_: NdItem| ())); //~ ERROR E0277
    queue.parallel_for(8, kernel!(|| ())); //~ ERROR E0277
    queue.single_task(kernel!(|_: Item| ())); //~ ERROR E0271
}

fn wrong_dimensions(queue: Queue) {
    queue.parallel_for([8, 8], kernel!(|_: Item| ())); //~ ERROR E0277
    queue.parallel_for(8, kernel!(|_: Item<2>| ())); //~ ERROR E0277
    queue.parallel_for(NdRange::<1>::new(8, 4), kernel!(|_: NdItem<2>| ())); //~ ERROR E0277
    NdRange::<2>::new([8, 8], 4); //~ ERROR E0277
}

fn index_of_wrong_dimensions(x: Buffer<f32>, grid: Buffer<f32, 2>) {
    kernel!([x = x.read(), grid = grid.read()] |i: Item<3>| {
        x[i]; //~ ERROR E0277
        grid[i]; //~ ERROR E0277
    });
}

fn closure_without_the_macro(queue: Queue) {
    queue.parallel_for(8, |_: Item| ()); //~ ERROR is not a kernel
}

fn result(x: Buffer<f32>) {
    kernel!([x = x.read()] |i: Item| {
        x[i] //~ ERROR E0308
    });
}

#[sycl::kernel]
fn scale(i: Item, from: &[f32], to: &mut f32) {}

fn wrong_accessors(x: Buffer<f32>, y: Buffer<f32>, grid: Buffer<f32, 2>, counts: Buffer<u32>) {
    scale(x.read(), y.read()); //~ ERROR E0271
    scale(x.read_write(), y.each_mut()); //~ ERROR E0271
    scale(x.read(), y.each_mut().padded()); //~ ERROR E0271
    scale(grid.read(), y.each_mut()); //~ ERROR E0271
    scale(counts.read(), y.each_mut()); //~ ERROR E0271
    scale(x.read(), 1.0f32); //~ ERROR E0271
    scale(x.read()); //~ ERROR E0061
}

fn kernel_without_its_arguments(queue: Queue) {
    queue.parallel_for(8, scale); //~ ERROR is not a kernel
}

fn main() {}
