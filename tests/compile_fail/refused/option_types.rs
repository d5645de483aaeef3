//! A size that a macro cannot judge is still checked by its type.

use sycl::prelude::*;

#[sycl::kernel(reqd_work_group_size(-1))] //~ ERROR E0600
fn negative(_: NdItem) {}

#[sycl::kernel(reqd_work_group_size(1.5))] //~ ERROR E0308 @ 1.5
fn fractional(_: NdItem) {}

#[sycl::kernel(reqd_work_group_size(4, 4))] //~ ERROR E0308
fn any_dimensions<const D: usize>(_: NdItem<D>) {}

fn chosen_at_run_time(size: usize) {
    kernel!(#[reqd_work_group_size(size)] |_: NdItem| ()); //~ ERROR E0435 @ size
}

fn main() {}
