//! What a work-item receives cannot outlive it.

use sycl::prelude::*;

fn keep<T: 'static>(_: T) {}

fn element(x: Buffer<f32>) {
    kernel!([x = x.each_mut()] |_: Item| {
        keep(x); //~ ERROR lifetime
    });
}

fn slice_into_a_static(x: Buffer<f32>) {
    static KEPT: std::sync::OnceLock<&[f32]> = std::sync::OnceLock::new();
    kernel!([x = x.read()] |_: Item| {
        KEPT.set(x); //~ ERROR lifetime
    });
}

fn row(x: Buffer<f32, 2>) {
    kernel!([x = x.read()] |_: Item| {
        keep(x.row(0)); //~ ERROR lifetime
    });
}

fn shared(x: Buffer<f32>) {
    kernel!([x = x.read_write()] |_: Item| {
        keep(x); //~ ERROR lifetime
    });
}

fn atomic(x: Buffer<u32>) {
    kernel!([x = x.read_write()] |_: Item| {
        keep(x.atomic(0)); //~ ERROR lifetime
    });
}

fn local() {
    kernel!([scratch = Local::<f32>::new(4)] |_: NdItem| {
        keep(scratch); //~ ERROR lifetime
    });
}

fn item() {
    kernel!(|it: NdItem| {
        keep(it); //~ ERROR lifetime
    });
}

fn to_a_detached_thread(x: Buffer<f32>) {
    kernel!([x = x.each_mut()] |_: Item| {
        std::thread::spawn(move || *x = 1.0); //~ ERROR lifetime
    });
}

fn through_a_device_fn(x: Buffer<f32>) {
    let smuggle = device_fn!(|x: &'static mut f32| keep(x));
    kernel!([smuggle, x = x.each_mut()] |_: Item| smuggle(x)); //~ ERROR lifetime
}

#[sycl::kernel]
fn named(it: NdItem, x: &mut f32, #[local] tile: Tile<f32, 4>) {
    keep(it); //~ ERROR lifetime
    keep(x); //~ ERROR lifetime
    keep(tile); //~ ERROR lifetime
}

fn main() {}
