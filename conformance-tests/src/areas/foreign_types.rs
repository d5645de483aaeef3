//! Other crates' types, which the Cargo features let a device store and copy (3.13.1).

use super::scalars::{round_trip, share};
use crate::support::*;

/// The 16-bit floats, as storage.
#[apply(case)]
fn half(queue: &Queue) -> Outcome {
    use half::{bf16, f16};
    let (a, b) = ((f16::PI, bf16::MAX), (f16::MIN_POSITIVE_SUBNORMAL, bf16::NEG_ONE));
    round_trip(queue, a, b)?;
    share(queue, a, b)
}

/// Vectors and matrices, both those that are SIMD registers on the host and those that are not.
#[apply(case)]
fn glam(queue: &Queue) -> Outcome {
    use glam::{BVec3, DVec2, Mat4, Quat, Vec3, Vec3A};
    let matrix = Mat4::from_cols_array(&std::array::from_fn(|at| at as f32));
    let a = (Vec3::new(1.0, 2.0, 3.0), matrix, DVec2::new(4.0, 5.0));
    share(queue, a, (Vec3::NEG_X, Mat4::IDENTITY, DVec2::MAX))?;
    let a = (Vec3A::new(1.0, 2.0, 3.0), BVec3::new(true, false, true), Quat::IDENTITY);
    round_trip(queue, a, (Vec3A::NEG_Z, BVec3::FALSE, Quat::from_xyzw(0.5, -0.5, 0.5, -0.5)))
}

/// Complex numbers, with their arithmetic.
#[apply(case)]
fn num_complex(queue: &Queue) -> Outcome {
    use num_complex::Complex;
    let (z, c) = (Complex::new(0.1f64, -0.7), Complex::new(0.3, 0.9));
    share(queue, z, c)?;
    let data = Buffer::from([z]);
    queue.single_task(kernel!([c, z = data.each_mut()] || *z = *z * *z + c))?;
    expect(&data, [z * z + c])
}

/// Matrices of a fixed size, points and quaternions.
#[apply(case)]
fn nalgebra(queue: &Queue) -> Outcome {
    use nalgebra::{Matrix2x3, Point3, Quaternion};
    let matrix = Matrix2x3::new(1i32, 2, 3, 4, 5, 6);
    let a = (matrix, Point3::new(1u8, 2, 3), Quaternion::new(1.0f64, 2.0, 3.0, 4.0));
    let b = (-matrix, Point3::new(4, 5, 6), Quaternion::new(5.0, 6.0, 7.0, 8.0));
    round_trip(queue, a, b)?;
    share(queue, a, b)
}

/// Any `bytemuck::Pod` type, by way of `Bits`.
#[apply(case)]
fn bytemuck(queue: &Queue) -> Outcome {
    #[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C)]
    struct Texel {
        colour: [u8; 4],
        depth: u16,
    }
    let texels = [1, 200].map(|n| Texel { colour: [n, 2, 3, 4], depth: u16::from(n) << 8 });
    let [a, b]: [sycl::Bits<Texel>; 2] = bytemuck::cast(texels);
    round_trip(queue, a, b)?;
    share(queue, a, b)
}
