//! A kernel can be a function. It may be generic, and use your own types and functions.
//!
//! There is no `__device__` or `SYCL_EXTERNAL`: what a kernel calls is compiled for the device too.

use sycl::prelude::*;

trait Area {
    fn area(self) -> f32;
}

/// `DeviceCopy` is derived for a type that holds no pointer into the host's memory.
#[derive(Clone, Copy, DeviceCopy)]
enum Shape {
    Square(f32),
    Triangle { base: f32, height: f32 },
}

impl Area for Shape {
    fn area(self) -> f32 {
        match self {
            Self::Square(side) => side * side,
            Self::Triangle { base, height } => base * height / 2.0,
        }
    }
}

#[sycl::kernel]
fn price<T: Area + DeviceCopy>(i: Item, shapes: &[T], rate: f32, cost: &mut f32) {
    *cost = rate * shapes[i].area();
}

fn main() -> sycl::Result<()> {
    let queue = Queue::new()?;
    println!("Running on {}", queue.device());

    let shapes = Buffer::from([Shape::Square(3.0), Shape::Triangle { base: 4.0, height: 2.0 }]);
    let costs = Buffer::zeroed(2)?;

    // The call leaves out the `Item`, and runs nothing: it binds the other arguments.
    queue.parallel_for(2, price(shapes.read(), 10.0, costs.each_mut()))?;

    assert_eq!(costs.to_vec()?, [90.0, 40.0]);
    println!("Both costs are right");
    Ok(())
}
