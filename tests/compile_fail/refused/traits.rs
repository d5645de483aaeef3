//! The traits that soundness rests on cannot be implemented in safe code.

use sycl::prelude::*;

#[derive(Clone, Copy)]
struct Smuggler(&'static [f32]);

impl DeviceCopy for Smuggler {} //~ ERROR E0200

struct Query;

impl info::Descriptor<Device> for Query { //~ ERROR E0277
    type Value = ();

    fn query(_: &Device) -> sycl::Result<()> {
        Ok(())
    }
}

fn forge_an_item() -> Item {
    Item::default() //~ ERROR E0599
}

fn main() {}
