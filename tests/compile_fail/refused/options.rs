//! A kernel's options are checked where they are written.

use sycl::prelude::*;

#[sycl::kernel(fma, fastmath)] //~ ERROR unknown kernel option `fastmath` @ fastmath
fn unknown(_: Item) {}

#[sycl::kernel(
    fma,
    fma, //~ ERROR `fma` is given twice @ fma
)]
fn repeated(_: Item) {}

#[sycl::kernel(reqd_work_group_size(16))] //~ ERROR 2 for this kernel, not 1 @ reqd_work_group_size
fn too_few(_: NdItem<2>) {}

#[sycl::kernel(work_group_size_hint(4, 4))] //~ ERROR 1 for this kernel, not 2 @ work_group_size_hint
fn too_many(_: Item) {}

#[sycl::kernel(reqd_work_group_size(16, 0))] //~ ERROR must be at least 1 @ 0
fn zero(_: NdItem<2>) {}

#[sycl::kernel(reqd_work_group_size = 16)] //~ ERROR takes its sizes in parentheses @ reqd_work_group_size
fn assigned(_: NdItem) {}

#[sycl::kernel(fma(true))] //~ ERROR `fma` takes no value @ fma
fn with_a_value(_: Item) {}

#[sycl::kernel(recursion_depth = 9)] //~ ERROR takes a number of calls in parentheses @ recursion_depth
fn assigned_depth(_: Item) {}

fn closures() {
    kernel!(#[inline] |_: Item| ()); //~ ERROR unknown kernel option `inline` @ inline
    kernel!(#[fast_math] #[fast_math] |_: Item| ()); //~ ERROR is given twice @ fast_math
    kernel!(#[reqd_work_group_size(0)] |_: NdItem| ()); //~ ERROR must be at least 1 @ 0
    kernel!(#[reqd_work_group_size(4, 4)] |_: NdItem<3>| ());
    //~^ ERROR 3 for this kernel, not 2 @ reqd_work_group_size
    kernel!(#[reqd_work_group_size(1)] || ());
    //~^ ERROR needs a kernel that takes an `Item` or an `NdItem` @ reqd_work_group_size
}

// A refused kernel must not also be reported missing.
fn main() {
    unknown();
}
