//! Lanes that a vector lacks. They show only once its length is known.
//@ build

use sycl::{Float2, Float3, Float4, math, swizzle};

fn main() {
    let (two, three, mut four) = (Float2::default(), Float3::default(), Float4::default());
    swizzle!(three, xw); //~? ERROR the vector has no such lane
    swizzle!(four, xx = two); //~? ERROR a lane is assigned twice
    Float4::concat((two, three)); //~? ERROR the parts have another number of lanes
    three.reinterpret::<f32, 4>(); //~? ERROR the vectors' sizes differ
    math::cross(two, two); //~? ERROR a cross product needs 3 or 4 lanes
    math::mul24(1i16, 2); //~? ERROR take `i32` or `u32`
}
