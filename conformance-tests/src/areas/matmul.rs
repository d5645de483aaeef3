//! `sycl::algorithms::matmul`, against sums made one at a time on the host.

use std::fmt::Debug;
use std::ops::{Add, Mul};

use num_complex::Complex;
use sycl::algorithms::matmul;

use crate::support::*;

/// An element, and how the host is to add a product to a sum of them.
trait Number:
    Pod + Add<Output = Self> + Mul<Output = Self> + Identity<Plus> + PartialEq + Debug
{
    fn random(source: &mut fastrand::Rng) -> Self;

    fn step(self, a: Self, b: Self) -> Self {
        self + a * b
    }
}

impl Number for f32 {
    fn random(source: &mut fastrand::Rng) -> Self {
        source.f32() - 0.5
    }

    fn step(self, a: Self, b: Self) -> Self {
        a.mul_add(b, self)
    }
}

impl Number for f64 {
    fn random(source: &mut fastrand::Rng) -> Self {
        source.f64() - 0.5
    }

    fn step(self, a: Self, b: Self) -> Self {
        a.mul_add(b, self)
    }
}

impl Number for i16 {
    fn random(source: &mut fastrand::Rng) -> Self {
        source.i16(-9..=9)
    }
}

impl Number for Complex<f64> {
    fn random(source: &mut fastrand::Rng) -> Self {
        Self::new(f64::random(source), f64::random(source))
    }
}

/// A 2 by 2 matrix: too large for tiles, and its products do not commute.
#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy, Pod)]
struct Square([i64; 4]);

impl Add for Square {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self([0, 1, 2, 3].map(|at| self.0[at] + other.0[at]))
    }
}

impl Mul for Square {
    type Output = Self;

    fn mul(self, Self([e, f, g, h]): Self) -> Self {
        let [a, b, c, d] = self.0;
        Self([a * e + b * g, a * f + b * h, c * e + d * g, c * f + d * h])
    }
}

impl Identity<Plus> for Square {
    const IDENTITY: Self = Self([0; 4]);
}

impl Number for Square {
    fn random(source: &mut fastrand::Rng) -> Self {
        Self([(); 4].map(|()| source.i64(-99..=99)))
    }
}

/// Multiplies windows that lie `margin` elements inside their buffers, and compares the whole of the
/// result's buffer, so that a stray write shows.
fn check<T: Number>(queue: &Queue, [m, k, n]: [usize; 3], margin: usize) -> Outcome {
    let mut source = fastrand::Rng::with_seed((m + 31 * k + 961 * n) as u64);
    let mut matrix = |rows: usize, columns: usize| {
        let range = [rows + 2 * margin, columns + 2 * margin];
        let elements = Vec::from_iter((0..range[0] * range[1]).map(|_| T::random(&mut source)));
        let buffer = Buffer::from_vec(elements.clone(), range)?;
        let window = buffer.slice([margin..margin + rows, margin..margin + columns])?;
        sycl::Result::Ok((elements, window, buffer))
    };
    let ((of_a, a, _), (of_b, b, _)) = (matrix(m, k)?, matrix(k, n)?);
    let (mut expected, c, whole) = matrix(m, n)?;
    matmul(queue, &a, &b, &c)?;

    let at = |row, column, width| (row + margin) * (width + 2 * margin) + column + margin;
    for [row, column] in ids([m, n]) {
        let step = |sum: T, i| sum.step(of_a[at(row, i, k)], of_b[at(i, column, n)]);
        expected[at(row, column, n)] = (0..k).fold(T::IDENTITY, step);
    }
    assert_same(&whole.to_vec()?, &expected, &format!("{m} x {k} x {n}, {margin} inside: "));
    Ok(())
}

/// Around a GPU's tiles of 64 and steps of 16, and a CPU's blocks of 96 by 128 and steps of 256.
const EDGES: [[usize; 3]; 9] = [
    [1, 1, 1],
    [64, 16, 64],
    [63, 17, 65],
    [97, 3, 129],
    [96, 2, 128],
    [7, 257, 17],
    [5, 513, 1],
    [1, 256, 15],
    [193, 31, 2],
];

fn check_edges<T: Number>(queue: &Queue) -> Outcome {
    EDGES.into_iter().zip(0..).try_for_each(|(sizes, at)| check::<T>(queue, sizes, at % 3))
}

#[apply(case)]
fn floats_are_fused_and_summed_in_order(queue: &Queue) -> Outcome {
    check_edges::<f32>(queue)?;
    check_edges::<f64>(queue)
}

#[apply(case)]
fn other_elements_use_their_operators(queue: &Queue) -> Outcome {
    check_edges::<i16>(queue)?;
    check_edges::<Complex<f64>>(queue)?;
    check::<Square>(queue, [5, 7, 3], 1)
}

/// Two tiles of 128 for each compute unit, with rows that can and cannot be loaded 16 bytes at a time.
#[apply(case)]
fn results_that_fill_the_device(queue: &Queue) -> Outcome {
    let rows = 128 * queue.device().get_info::<info::device::MaxComputeUnits>()? as usize;
    let rows = if queue.device().is_cpu() { 128 } else { rows };
    check::<f32>(queue, [rows, 16, 256], 0)?;
    check::<f32>(queue, [rows - 3, 20, 252], 4)?;
    check::<f32>(queue, [rows - 3, 12, 252], 1)?;
    check::<f32>(queue, [rows - 1, 17, 255], 0)
}

#[apply(case)]
fn an_empty_sum_is_zero_and_an_empty_result_is_left(queue: &Queue) -> Outcome {
    for (sizes, margin) in ids([2, 2, 2]).flat_map(|sizes| [(sizes, 0), (sizes, 1)]) {
        check::<f32>(queue, sizes.map(|size| 3 * size), margin)?;
    }
    Ok(())
}

/// Padding after the last product would turn a negative zero positive, and zeros that met an infinity
/// would make a NaN.
#[apply(case)]
fn padding_leaves_special_values_alone(queue: &Queue) -> Outcome {
    let a = Buffer::from_vec(vec![-1e-30, f32::INFINITY], [2, 1])?;
    let c = filled([2, 1], f32::NAN);
    matmul(queue, &a, &filled([1, 1], 1e-30), &c)?;
    let bits = Vec::from_iter(c.to_vec()?.into_iter().map(f32::to_bits));
    assert_eq!(bits, [-0.0, f32::INFINITY].map(f32::to_bits));
    Ok(())
}

#[apply(case)]
fn windows_of_one_buffer_may_be_factors_and_result(queue: &Queue) -> Outcome {
    let both = Buffer::from_vec(vec![1.0f32, 2.0, 0.0, 0.0, 3.0, 4.0, 0.0, 0.0], [2, 4])?;
    let (left, right) = (both.slice([0..2, 0..2])?, both.slice([0..2, 2..4])?);
    matmul(queue, &left, &left, &right)?;
    matmul(queue, &right, &right, &left)?;
    expect(&both, [199.0, 290.0, 7.0, 10.0, 435.0, 634.0, 15.0, 22.0])
}

#[apply(case)]
fn wrong_ranges_and_overlap_are_refused(queue: &Queue) -> Outcome {
    let (whole, other) = (filled([4, 4], 1.0f32), filled([2, 2], 1.0));
    let refusal = |a, b, c| refused(matmul(queue, a, b, c), Errc::Invalid);
    let [wide, first, second] =
        [[0..2, 0..3], [0..2, 0..2], [1..3, 1..3]].map(|it| whole.slice(it).expect("it is inside"));
    assert_mentions(&refusal(&wide, &first, &other), "[2, 3] as `a` and [2, 2] as `b`");
    assert_mentions(&refusal(&first, &wide, &other), "[2, 2] as `c`");
    assert_mentions(&refusal(&first, &wide, &other), "is [2, 3]");
    assert_mentions(&refusal(&first, &other, &second), "`a` and `c` that overlap");
    assert_mentions(&refusal(&other, &first, &second), "`b` and `c` that overlap");
    assert_mentions(&refusal(&other, &first, &second), "[1..2, 1..2]");
    expect(&whole, [1.0; 16])
}
