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

// A derive lets a type be an argument, and nothing else.
#[derive(Clone, Copy, DeviceCopy)]
struct Derived;

impl info::Descriptor<Device> for Derived { //~ ERROR E0277
    type Value = ();

    fn query(_: &Device) -> sycl::Result<()> {
        Ok(())
    }
}

impl sycl::IntoResult for Derived { //~ ERROR E0277
    fn into_result(self) -> sycl::Result<()> {
        Ok(())
    }
}

impl sycl::group::GroupValue for Derived { //~ ERROR E0277
    type Carrier = u8;

    fn into_carrier(self) -> u8 {
        0
    }

    fn from_carrier(_: u8) -> Self {
        Self
    }
}

fn forge_an_item() -> Item {
    Item::default() //~ ERROR E0599
}

fn main() {}
