//! A work-item's handles and the host's guards stay on their thread.

use sycl::prelude::*;

fn send(_: impl Send) {}
fn share(_: &impl Sync) {}

#[sycl::kernel]
fn handles(it: NdItem, x: Shared<u32>, #[local] tile: Tile<u32, 4>) {
    send(it); //~ ERROR E0277
    share(&it); //~ ERROR E0277
    send(x); //~ ERROR E0277
    share(&x); //~ ERROR E0277
    send(x.atomic(0)); //~ ERROR E0277
    send(tile); //~ ERROR E0277
    share(&tile); //~ ERROR E0277
}

fn barrier_from_a_scoped_thread() {
    kernel!(|it: NdItem| std::thread::scope(|scope| {
        scope.spawn(|| it.barrier()); //~ ERROR E0277
    }));
}

fn read_guard(x: Buffer<f32>) {
    send(x.host_read().unwrap()); //~ ERROR E0277
}

fn write_guard(x: Buffer<f32>) {
    send(x.host_write().unwrap()); //~ ERROR E0277
}

fn window_guard(x: Window<f32, 2>) {
    send(x.host_read().unwrap()); //~ ERROR E0277
}

fn main() {}
