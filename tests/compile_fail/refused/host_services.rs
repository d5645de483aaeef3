//! The device compiler refuses a kernel that needs what only the host has.
//@ build

use std::cell::Cell;
use std::sync::atomic::{AtomicU32, Ordering};

use sycl::prelude::*;

fn address_of_a_vector(length: usize) -> u32 {
    vec![0u32; length].leak().as_ptr() as u32
}

#[sycl::kernel]
fn allocating(i: Item, x: &mut u32) { //~ ERROR allocates memory @ allocating
    //~^ ERROR address_of_a_vector
    *x = address_of_a_vector(i.linear_id());
}

#[sycl::kernel]
fn printing(_: Item) { //~ ERROR does I/O @ printing
    println!("from a device");
}

thread_local!(static CALLS: Cell<u32> = const { Cell::new(0) });

#[sycl::kernel]
fn per_thread(_: Item, x: &mut u32) { //~ ERROR uses the thread-local @ per_thread
    *x = CALLS.replace(*x);
}

static TICKETS: AtomicU32 = AtomicU32::new(0);

#[sycl::kernel]
fn counting(_: Item, x: &mut u32) { //~ ERROR uses the mutable static @ counting
    *x = TICKETS.fetch_add(1, Ordering::Relaxed);
}

unsafe extern "C" {
    safe fn getpid() -> i32;
}

#[sycl::kernel]
fn foreign(_: Item, x: &mut u32) { //~ ERROR calls the foreign function `getpid` @ foreign
    *x = getpid() as u32;
}

fn pause() {
    unsafe { std::arch::asm!("nop") }
}

#[sycl::kernel]
fn assembled(_: Item) { //~ ERROR has inline assembly @ assembled
    //~^ ERROR pause
    pause();
}

#[sycl::kernel]
fn formatting(_: Item, x: &mut u32) { //~ ERROR allocates memory @ formatting
    *x = format!("{x}").len() as u32;
}

fn main() {
    let (queue, x) = (Queue::new().unwrap(), Buffer::from([0]));
    queue.parallel_for(1, allocating(x.each_mut()));
    queue.parallel_for(1, printing());
    queue.parallel_for(1, per_thread(x.each_mut()));
    queue.parallel_for(1, counting(x.each_mut()));
    queue.parallel_for(1, foreign(x.each_mut()));
    queue.parallel_for(1, assembled());
    queue.parallel_for(1, formatting(x.each_mut()));
}
