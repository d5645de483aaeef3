//! An accessor is a ticket on the host, and grants a kernel only what it says.

use sycl::prelude::*;

fn index_on_the_host(x: Buffer<f32>) {
    x[0]; //~ ERROR E0608
    x.read()[0]; //~ ERROR E0608
    x.each_mut()[0]; //~ ERROR E0608
    *x.each_mut() = 1.0; //~ ERROR E0614
    x.read_write().get(0); //~ ERROR E0599
}

fn write_through_read(x: Buffer<f32>) {
    kernel!([x = x.read()] |i: Item| {
        x[i] = 1.0; //~ ERROR E0594|E0596
    });
}

fn write_through_a_view(x: Buffer<f32, 2>) {
    kernel!([x = x.read()] |i: Item<2>| {
        x[i] = 1.0; //~ ERROR E0594|E0596
        x.row(0)[0] = 1.0; //~ ERROR E0594|E0596
    });
}

fn reference_out_of_shared(x: Buffer<f32>) {
    kernel!([x = x.read_write()] |i: Item| {
        let _ = &x[i]; //~ ERROR E0608
        let _: &f32 = x.get(i); //~ ERROR E0308
        let _: &[f32] = &*x; //~ ERROR E0614
    });
}

#[sycl::kernel]
fn reference_out_of_a_tile(_: NdItem, #[local] tile: Tile<f32, 4>) {
    let _ = &tile[0]; //~ ERROR E0608
}

fn main() {}
