//! Groups stay with their work-item, and exchange only values that accept any bits.

use sycl::khr;
use sycl::prelude::*;

fn keep<T: 'static>(_: T) {}
fn send(_: impl Send) {}
fn share(_: &impl Sync) {}

#[sycl::kernel]
fn group_escapes(it: NdItem) {
    keep(it.group()); //~ ERROR lifetime
}

#[sycl::kernel]
fn sub_group_escapes(it: NdItem) {
    keep(it.sub_group()); //~ ERROR lifetime
}

#[sycl::kernel]
fn lean_group_escapes(it: NdItem) {
    keep(khr::WorkGroup::from(it.group())); //~ ERROR lifetime
}

#[sycl::kernel]
fn event_escapes(it: NdItem, x: Shared<u32>) {
    keep(it.group().async_work_group_copy(x, x)); //~ ERROR lifetime
}

#[sycl::kernel]
fn other_threads(it: NdItem, x: Shared<u32>) {
    send(it.group()); //~ ERROR E0277
    share(&it.group()); //~ ERROR E0277
    send(it.sub_group()); //~ ERROR E0277
    share(&it.sub_group()); //~ ERROR E0277
    send(khr::SubGroup::from(it.sub_group())); //~ ERROR E0277
    send(khr::this_group::<1>()); //~ ERROR E0277
    send(it.group().async_work_group_copy(x, x)); //~ ERROR E0277
}

#[derive(Clone, Copy, DeviceCopy)]
enum Side {
    Left,
}

#[sycl::kernel]
fn not_any_bits(it: NdItem, x: &[u32]) {
    group_broadcast(it.group(), 'a', 0); //~ ERROR cannot exchange
    group_broadcast(it.group(), x, 0); //~ ERROR cannot exchange
    shift_group_left(it.sub_group(), Side::Left, 1); //~ ERROR cannot exchange
    reduce_over_group(it.group(), Some(1), Minimum); //~ ERROR cannot exchange
}

#[sycl::kernel]
fn shuffles_need_a_sub_group(it: NdItem) {
    select_from_group(it.group(), 1, 0); //~ ERROR E0308
    group_ballot(it.group(), true); //~ ERROR E0308
}

#[sycl::kernel]
fn no_identity(it: NdItem) {
    exclusive_scan_over_group(it.group(), 1u32, |a: u32, b: u32| a + b); //~ ERROR no known identity
}

#[sycl::kernel]
fn plain_ranges_have_no_group(i: Item) {
    i.barrier(); //~ ERROR E0599
    i.group(); //~ ERROR E0599
    group_barrier(i); //~ ERROR E0277
}

#[sycl::kernel]
fn atomics_are_whole_words(_: Item, bytes: Shared<u8>, floats: Shared<f32>) {
    bytes.atomic(0); //~ ERROR E0277
    floats.atomic(0).fetch_or(1.0, MemoryOrder::Relaxed); //~ ERROR E0599
}

fn main() {}
