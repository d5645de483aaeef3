//! The matrix product: its checks, and the choice among its kernels.

mod blocked;
mod element;
#[cfg(test)]
mod tests;
mod tiled;

use std::ops::{Add, Mul};

use self::element::Element;
use self::tiled::{Large, LargeAligned, Small};
use super::executor::Executor;
use super::library_kernel::library_kernel;
use crate::data::Pod;
use crate::kernel::operator::{Identity, Plus};
use crate::value::error::{Result, error};
use crate::window::Window;

/// Writes the matrix product of `a` and `b` to `c`, whose old contents do not matter.
///
/// Each element starts as [`Plus`]'s [`Identity`], and takes in its products in order: by `mul_add`
/// for `f32` and `f64`, and otherwise as `sum + a * b`. So every device gives the same bits. In a
/// type of your own, `zero + zero * zero` must be zero, and any element may be multiplied by zero.
///
/// ```
/// # use sycl::prelude::*;
/// # let queue = Queue::new()?;
/// let a = Buffer::from_vec(vec![1, 2, 3, 4, 5, 6], [2, 3])?;
/// let b = Buffer::from_vec(vec![1, 10, 100], [3, 1])?;
/// let c = Buffer::zeroed([2, 1])?;
/// sycl::algorithms::matmul(&queue, &a, &b, &c)?;
/// assert_eq!(c.to_vec()?, [321, 654]);
/// # sycl::Result::Ok(())
/// ```
///
/// # Errors
///
/// [`Errc::Invalid`](crate::Errc::Invalid) unless the ranges are `[m, k]`, `[k, n]` and `[m, n]`, or
/// if `c` overlaps `a` or `b`.
pub fn matmul<T, E: Executor>(
    executor: &E,
    a: &Window<T, 2>,
    b: &Window<T, 2>,
    c: &Window<T, 2>,
) -> Result<E::Output>
where
    T: Pod + Add<Output = T> + Mul<Output = T> + Identity<Plus>,
{
    check_ranges(a.range().0, b.range().0, c.range().0)?;
    for (name, factor) in [("a", a), ("b", b)] {
        if let Some(common) = factor.area.overlap(&c.area) {
            return Err(error!(
                Invalid,
                "`matmul` was given `{name}` and `c` that overlap in the elements {common:?} of one \
                 buffer; use windows that are apart"
            ));
        }
    }
    if a.is_empty() || b.is_empty() {
        return executor.command(|h| h.fill(c, T::IDENTITY));
    }
    let device = executor.queue().device();
    // Each `const` keeps the kernels that do not suit `T` out of the user's build.
    if const { size_of::<T>() > 16 } {
        by_element(executor, a, b, c)
    } else if device.is_cpu() {
        blocked::multiply(executor, a, b, c)
    } else if const { size_of::<T>() > 8 } {
        Small::<T, 8>::multiply(executor, a, b, c)
    } else if const { size_of::<T>() == 4 }
        && suits_large_tiles(c.range().0, device.0.properties.compute_units.unwrap_or(1))
    {
        match tiled::has_aligned_rows(a) && tiled::has_aligned_rows(b) {
            true => LargeAligned::multiply(executor, a, b, c),
            false => Large::multiply(executor, a, b, c),
        }
    } else {
        Small::<T, 16>::multiply(executor, a, b, c)
    }
}

fn check_ranges(a: [usize; 2], b: [usize; 2], c: [usize; 2]) -> Result<()> {
    let product = [a[0], b[1]];
    if a[1] != b[0] {
        Err(error!(
            Invalid,
            "`matmul` was given {a:?} as `a` and {b:?} as `b`; `a` needs as many columns as `b` has \
             rows"
        ))
    } else if c != product {
        Err(error!(
            Invalid,
            "`matmul` was given {c:?} as `c`, but the product of {a:?} and {b:?} is {product:?}; \
             use a buffer or a `slice` of that range"
        ))
    } else {
        Ok(())
    }
}

/// Large tiles do more in a given time, but may be too few for the device, or mostly padding.
fn suits_large_tiles([rows, columns]: [usize; 2], compute_units: u32) -> bool {
    let rounds = |side: usize| {
        (rows.div_ceil(side) * columns.div_ceil(side)).div_ceil(compute_units.max(1) as usize)
    };
    // Measured: a large tile is four small ones, and takes as long as 10/3 of them.
    10 * rounds(Large::<f32>::SIDE) < 3 * rounds(Small::<f32, 16>::SIDE)
}

/// For elements so large that tiles of them would not fit in registers or local memory.
fn by_element<T: Element, E: Executor>(
    executor: &E,
    a: &Window<T, 2>,
    b: &Window<T, 2>,
    c: &Window<T, 2>,
) -> Result<E::Output> {
    let kernel = library_kernel!(
        "matmul",
        [a = a.read(), b = b.read(), sum = c.each_mut().no_init()] |i: Item<2>| {
            let [row, column] = i.id().0;
            let terms = a[row].iter().enumerate();
            *sum = terms.fold(T::IDENTITY, |sum, (k, &a)| sum.plus_product(a, b[[k, column]]));
        }
    );
    executor.command(|h| h.parallel_for(c.range(), kernel))
}
