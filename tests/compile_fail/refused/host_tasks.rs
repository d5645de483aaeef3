//! What a host task is lent cannot outlive it, and it borrows nothing from its submitter.

use std::sync::mpsc::Sender;

use sycl::prelude::*;

fn keep<T: 'static>(_: T) {}

fn slice_through_a_channel(queue: Queue, x: Buffer<f32>, out: Sender<&'static [f32]>) {
    queue.host_task(x.read(), move |x| out.send(x).unwrap()); //~ ERROR lifetime
}

fn slice_to_a_detached_thread(queue: Queue, x: Buffer<f32>) {
    queue.host_task(x.read_write(), |x| {
        std::thread::spawn(move || x[0] = 1.0); //~ ERROR lifetime
    });
}

fn view_in_a_tuple(queue: Queue, x: Buffer<f32, 2>) {
    queue.host_task(((), [x.read()]), |((), [x])| keep(x)); //~ ERROR lifetime
}

fn native_memory(queue: Queue, x: Buffer<f32>) {
    queue.host_task(x.native(Backend::Cuda), |x| keep(x)); //~ ERROR lifetime
}

fn borrow_from_the_submitter(queue: Queue) {
    let mut count = 0;
    queue.host_task((), |()| count += 1); //~ ERROR E0373
}

fn write_through_read(queue: Queue, x: Buffer<f32>) {
    queue.host_task(x.read(), |x| x[0] = 1.0); //~ ERROR E0594
}

fn local_memory(queue: Queue) {
    queue.host_task(Local::<f32>::new(4), |_| ()); //~ ERROR cannot be passed to a host task
    //~^ ERROR E0277
}

fn main() {}
