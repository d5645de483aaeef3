//! Vectors of lengths and types that SYCL lacks, and swizzles with no meaning.

use sycl::{Float2, Float4, Int4, Vector, swizzle};

fn five_lanes(_: Vector<f32, 5>) {} //~ ERROR a vector has 1, 2, 3, 4, 8 or 16 lanes

fn lanes_with_invalid_bits(_: Vector<bool, 4>) {} //~ ERROR cannot be a vector's lane

fn mixed(a: Float4, b: Float2, c: Int4) {
    a + b; //~ ERROR E0277
    a + c; //~ ERROR E0277
    a & a; //~ ERROR E0369
}

fn two_alphabets(v: Float4) {
    swizzle!(v, xg); //~? ERROR a swizzle is named as
}

fn main() {}
