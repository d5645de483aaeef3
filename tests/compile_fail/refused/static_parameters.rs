//! A kernel cannot lengthen a lifetime by declaring it.

use sycl::prelude::*;

#[sycl::kernel]
fn direct(_: Item, x: &'static mut f32) {}

fn call_direct(x: Buffer<f32>) {
    direct(x.each_mut()); //~ ERROR E0308
}

type Forever = &'static [f32];

#[sycl::kernel]
fn aliased(_: Item, x: Forever) {}

fn call_aliased(x: Buffer<f32>) {
    aliased(x.read()); //~ ERROR E0308
}

#[sycl::kernel]
fn nested(_: Item, x: Option<Shared<'static, f32>>) {}

fn call_nested(x: Buffer<f32>) {
    nested(Some(x.read_write())); //~ ERROR E0308
}

#[sycl::kernel]
fn generic<T>(_: Item, x: T) {}

fn call_generic(x: Buffer<f32>) {
    generic::<&'static mut f32>(x.each_mut()); //~ ERROR E0308
}

#[sycl::kernel] fn item(it: NdItem<'static>) {} //~ ERROR lifetime

#[sycl::kernel] fn tile(_: NdItem, #[local] tile: Tile<'static, f32, 4>) {} //~ ERROR lifetime|E0308

fn closure() {
    kernel!(
        |it: NdItem<'static>| () //~ ERROR lifetime
    );
}

fn main() {}
