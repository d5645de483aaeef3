//! A derive sees a type before a later attribute changes it, and must not vouch for the result.

use rewrite::rewrite;
use sycl::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
#[rewrite(struct Unchanged(u64);)]
struct Unchanged(u64);

#[derive(Clone, Copy, DeviceCopy)] //~ ERROR E0308
#[rewrite(struct Changed(&'static u64);)]
struct Changed(u64);

#[derive(DeviceCopy)] //~ ERROR E0063
#[rewrite(#[derive(Clone, Copy)] struct Added { old: u64, new: &'static u64 })]
struct Added {
    old: u64,
}

#[derive(DeviceCopy)] //~ ERROR E0004
#[rewrite(#[derive(Clone, Copy)] enum Variant { Old, New(&'static u64) })]
enum Variant {
    Old,
}

fn main() {}
