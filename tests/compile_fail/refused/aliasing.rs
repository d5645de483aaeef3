//! Safe code cannot hold two `&mut` to one element.

use sycl::prelude::*;

// Item (1, 0) with a width of 5 and item (0, 5) with any width would both reach element 5, but a
// work-item has no say in which element it gets.
fn index_with_a_width_of_its_own(x: Buffer<u32>) {
    kernel!([x = x.each_mut()] |i: Item<2>| {
        let width = if i.id()[0] == 1 { 5 } else { 100 };
        x[i.id()[0] * width + i.id()[1]] = 1; //~ ERROR E0608
    });
}

fn the_same_through_shared(x: Buffer<u32>) {
    kernel!([x = x.read_write()] |i: Item<2>| {
        let width = if i.id()[0] == 1 { 5 } else { 100 };
        x[i.id()[0] * width + i.id()[1]] = 1; //~ ERROR E0608
    });
}

#[sycl::kernel]
fn whole_slice(_: Item, x: &mut [u32]) {}

fn whole_buffer_for_everyone(x: Buffer<u32>) {
    whole_slice(x.read_write()); //~ ERROR E0271
}

fn borrow_twice(x: Buffer<u32, 2>) {
    kernel!([tile = x.tiles_mut([2, 2])] |_: Item<2>| {
        let first = &mut tile[[0, 0]];
        let second = &mut tile[[0, 0]]; //~ ERROR E0499
        *first = *second;
    });
}

fn copy_a_tile(x: Buffer<u32, 2>) {
    kernel!([tile = x.tiles_mut([2, 2])] |_: Item<2>| {
        let mut copy = tile;
        tile[[0, 0]] = copy[[0, 0]]; //~ ERROR E0382
    });
}

fn write_under_a_view(mut tile: ViewMut<u32, 2>) {
    let view = tile.as_view();
    tile[[0, 0]] = 1; //~ ERROR E0502
    view[[0, 0]];
}

#[derive(KernelArgs)]
struct Output(sycl::accessor::EachMut<u32>);

#[sycl::kernel]
fn copy_derived_arguments(_: Item, output: OutputInKernel) {
    let copy = output;
    *output.0 = *copy.0; //~ ERROR E0382
}

type Narrow = std::marker::PhantomData<for<'any> fn(&'any ())>;
type Wide = std::marker::PhantomData<fn(&'static ())>;

// What is written as a supertype would be read through a clone as the subtype.
fn widened_window(x: Window<Narrow>) -> Window<Wide> {
    x //~ ERROR E0308
}

fn widened_constant(x: SpecializationId<Narrow>) -> SpecializationId<Wide> {
    x //~ ERROR E0308
}

fn widened_reduction(x: sycl::Reduction<Narrow, Plus>) -> sycl::Reduction<Wide, Plus> {
    x //~ ERROR E0308
}

fn main() {}
