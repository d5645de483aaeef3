//! The combination of all elements.

use super::executor::Executor;
use super::library_kernel::library_kernel;
use super::sent::Sent;
use super::{checks, plan};
use crate::group::GroupValue;
use crate::{DeviceCopy, DeviceFn, DeviceOperator, Operator, Result, Window, reduction};

/// The elements of one work-item, which it can have on their way at once.
const BATCH: usize = 16;
/// How far apart they lie on a GPU, where neighbouring work-items should read neighbouring elements.
const GPU_STRIDE: usize = 256;

/// Sets the one element of `result` to the combination of `init` and all of `input`.
///
/// The operator must be associative and commutative. The same length gives the same order of
/// combination, and so the same bits, every run on one device. Any elements may be combined first, so
/// signed sums that could overflow on the way need [`Wrapping`](std::num::Wrapping).
///
/// ```
/// # use sycl::prelude::*;
/// # let queue = Queue::new()?;
/// let (x, sum) = (Buffer::from([3, 1, 4]), Buffer::from([0]));
/// sycl::algorithms::reduce(&queue, &x, &sum, 100, Plus)?;
/// assert_eq!(sum.host_read()?[0], 108);
/// # sycl::Result::Ok(())
/// ```
///
/// # Errors
///
/// [`Errc::Invalid`](crate::Errc::Invalid) unless `result` has one element, which is not in `input`.
pub fn reduce<T: GroupValue, E: Executor>(
    executor: &E,
    input: &Window<T>,
    result: &Window<T>,
    init: T,
    operator: impl DeviceOperator<T>,
) -> Result<E::Output> {
    run("reduce", executor, input, result, init, operator, DeviceFn::new(std::convert::identity))
}

/// As [`reduce`], on `function` of each element.
///
/// ```
/// # use sycl::prelude::*;
/// # let queue = Queue::new()?;
/// let (x, squares) = (Buffer::from([3u8, 40]), Buffer::from([0]));
/// let square = device_fn!([] |x: u8| u32::from(x).pow(2));
/// sycl::algorithms::transform_reduce(&queue, &x, &squares, 0, Plus, square)?;
/// assert_eq!(squares.host_read()?[0], 1609);
/// # sycl::Result::Ok(())
/// ```
pub fn transform_reduce<T: DeviceCopy, U: GroupValue, E: Executor>(
    executor: &E,
    input: &Window<T>,
    result: &Window<U>,
    init: U,
    operator: impl DeviceOperator<U>,
    function: DeviceFn<impl Fn(T) -> U + Copy + Send + Sync + 'static>,
) -> Result<E::Output> {
    run("transform_reduce", executor, input, result, init, operator, function)
}

fn run<T: DeviceCopy, U: GroupValue, E: Executor>(
    name: &str,
    executor: &E,
    input: &Window<T>,
    result: &Window<U>,
    init: U,
    operator: impl DeviceOperator<U>,
    function: DeviceFn<impl Fn(T) -> U + Copy + Send + Sync + 'static>,
) -> Result<E::Output> {
    checks::one_element(name, ("result", result))?;
    checks::apart(name, ("input", input), ("result", result))?;
    let stride = plan::sub_groups(executor.queue(), 1, |_| 0).map_or(1, |_| GPU_STRIDE);
    let whole = reduction(result, operator).initialize_to(init);
    let kernel = library_kernel!(
        "reduce",
        on_cpu = Scalar,
        [stride, function, operator = Sent(operator), input = input.read(), whole] |i: Item<1>| {
            let combine = |value| whole.combine(value);
            // A constant stride leaves the loads no addresses to work out.
            match stride {
                1 => batch::<1, _, _>(i.id()[0], input, operator, function, combine),
                _ => batch::<GPU_STRIDE, _, _>(i.id()[0], input, operator, function, combine),
            }
        }
    );
    executor.command(|h| h.parallel_for(input.len().div_ceil(stride * BATCH) * stride, kernel))
}

#[inline]
fn batch<const STRIDE: usize, T: Copy, U>(
    id: usize,
    input: &[T],
    operator: impl Operator<U>,
    function: impl Fn(T) -> U,
    mut combine: impl FnMut(U),
) {
    let mine = input.get(id / STRIDE * STRIDE * BATCH + id % STRIDE..).unwrap_or_default();
    if let Some(mine) = mine.get(..(BATCH - 1) * STRIDE + 1) {
        let mut part = function(mine[0]);
        for at in 1..BATCH {
            part = operator.apply(part, function(mine[at * STRIDE]));
        }
        combine(part);
    } else {
        mine.iter().step_by(STRIDE).for_each(|&element| combine(function(element)));
    }
}
