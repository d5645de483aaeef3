//! A reduction's operator holds nothing of the host's, and its reducers stay with their work-item.

use sycl::prelude::*;

fn keep<T: 'static>(_: T) {}

#[sycl::kernel]
fn reducer_escapes(_: Item, sum: &mut Reducer<u32, Plus>) {
    keep(sum); //~ ERROR lifetime
}

fn operators(total: &Buffer<u32>, letters: &Buffer<char>, table: &'static [u32]) {
    let _ = reduction(total, move |a: u32, b: u32| table[0] + a + b); //~ ERROR cannot reduce
    let _ = reduction(letters, Maximum); //~ ERROR cannot exchange
    let _ = reduction(total, DeviceFn::new(u32::max)).initialize_to_identity(); //~ ERROR no known identity
}

fn constant_without_an_address(h: &mut Handler) {
    const STEP: SpecializationId<u32> = SpecializationId::new(1);
    let _ = h.set_specialization_constant(&STEP, 2); //~ ERROR E0716
}

fn main() {}
