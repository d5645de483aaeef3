//! Other crates' types, which the Cargo features let a device store and copy (3.13.1).

use super::scalars::{round_trip, share};
use crate::support::*;

/// 4.14.1 (V5): the 16-bit floats, as storage.
#[apply(case)]
fn half(queue: &Queue) -> Outcome {
    use half::{bf16, f16};
    let (a, b) = ((f16::PI, bf16::MAX), (f16::MIN_POSITIVE_SUBNORMAL, bf16::NEG_ONE));
    round_trip(queue, a, b)?;
    share(queue, a, b)
}

/// 3.13.1: vectors and matrices, both those that are SIMD registers on the host and those that are not.
#[apply(case)]
fn glam(queue: &Queue) -> Outcome {
    use glam::{BVec3, DVec2, Mat4, Quat, Vec3, Vec3A};
    let matrix = Mat4::from_cols_array(&std::array::from_fn(|at| at as f32));
    let a = (Vec3::new(1.0, 2.0, 3.0), matrix, DVec2::new(4.0, 5.0));
    share(queue, a, (Vec3::NEG_X, Mat4::IDENTITY, DVec2::MAX))?;
    let a = (Vec3A::new(1.0, 2.0, 3.0), BVec3::new(true, false, true), Quat::IDENTITY);
    round_trip(queue, a, (Vec3A::NEG_Z, BVec3::FALSE, Quat::from_xyzw(0.5, -0.5, 0.5, -0.5)))
}

/// 3.13.1: complex numbers, with their arithmetic.
#[apply(case)]
fn num_complex(queue: &Queue) -> Outcome {
    use num_complex::Complex;
    let (z, c) = (Complex::new(0.1f64, -0.7), Complex::new(0.3, 0.9));
    share(queue, z, c)?;
    let data = Buffer::from([z]);
    queue.single_task(kernel!([c, z = data.each_mut()] || *z = *z * *z + c))?;
    expect(&data, [z * z + c])
}

/// 3.13.1: matrices of a fixed size, points and quaternions.
#[apply(case)]
fn nalgebra(queue: &Queue) -> Outcome {
    use nalgebra::{Matrix2x3, Point3, Quaternion};
    let matrix = Matrix2x3::new(1i32, 2, 3, 4, 5, 6);
    let a = (matrix, Point3::new(1u8, 2, 3), Quaternion::new(1.0f64, 2.0, 3.0, 4.0));
    let b = (-matrix, Point3::new(4, 5, 6), Quaternion::new(5.0, 6.0, 7.0, 8.0));
    round_trip(queue, a, b)?;
    share(queue, a, b)
}

/// 3.13.1: any `bytemuck::Pod` type, by way of `Bits`.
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

/// 4.7.2.1 (BUF1): an `ndarray` array of any layout becomes a buffer with the same indices.
#[apply(case)]
fn ndarray_arrays_become_buffers(queue: &Queue) -> Outcome {
    use ndarray::{Array, Array2, ShapeBuilder, s};
    let number = |(y, x): (usize, usize)| 10 * y + x;
    let whole = || Array::from_shape_fn((5, 4), number);
    let arrays = [
        whole(),
        whole().reversed_axes(),
        Array::from_shape_fn((5, 4).f(), number),
        whole().slice_move(s![..2, ..]),
        whole().slice_move(s![2..4, ..]),
        whole().slice_move(s![3..4, 1..3]),
        whole().slice_move(s![1..;2, 1..]),
        whole().slice_move(s![..;-1, ..;-1]),
        whole().slice_move(s![2..2, ..]),
        Array2::zeros((3, 0)),
    ];
    for array in arrays {
        let (expected, shape) = (&array + 100, [array.nrows(), array.ncols()]);
        let buffer = Buffer::from(array);
        assert_eq!(buffer.range(), shape);
        add(queue, &buffer, 100)?;
        expect(&buffer, ids(shape).map(|id| expected[id]))?;
        assert_eq!(buffer.to_array()?, expected);
    }

    let array = Array::from_iter(0..100usize);
    let address = array.as_ptr();
    assert_eq!(Buffer::from(array).host_read()?.as_ptr(), address, "the elements were copied");
    Ok(())
}

/// 4.7.6.10: a guard on any window is an `ndarray` view of just those elements.
#[apply(case)]
fn ndarray_views_of_guards(queue: &Queue) -> Outcome {
    use ndarray::Array;
    let (range, bounds) = ([4, 5, 6], [1..3, 2..5, 1..5]);
    let buffer = numbered(range);
    let window = buffer.slice(bounds.clone())?;
    add(queue, &window, 1000)?;
    let expected =
        Array::from_shape_fn((2, 3, 4), |(z, y, x)| 1000 + rank([z + 1, y + 2, x + 1], range));
    assert_eq!(window.host_read()?.as_array(), expected);
    assert_eq!(window.host_write()?.as_array(), expected);
    assert_eq!(window.to_array()?, expected);

    window.host_write()?.as_array_mut().fill(7);
    add(queue, &buffer, 1)?;
    expect(
        &buffer,
        ids(range).map(|id| 1 + if is_inside(id, &bounds) { 7 } else { rank(id, range) }),
    )?;

    assert_eq!(numbered([9]).slice(2..4)?.host_read()?.as_array(), ndarray::array![2, 3]);
    assert_eq!(buffer.slice([4..4, 0..5, 1..3])?.host_write()?.as_array_mut().shape(), [0, 5, 2]);
    assert_eq!(filled([3, 3], ()).slice([1..3, 1..2])?.host_read()?.as_array().shape(), [2, 1]);
    refused(Buffer::<u8, 2>::zeroed([usize::MAX, 0])?.to_array(), Errc::Invalid);
    Ok(())
}
