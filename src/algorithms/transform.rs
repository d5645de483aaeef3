//! A function of each element, or of each pair.

use std::any::Any;

use super::checks;
use super::executor::Executor;
use super::library_kernel::library_kernel;
use crate::{DeviceCopy, DeviceFn, Pod, Result, Window};

/// Sets each element of `output` to `function` of the one in `input`. The two may be the same window.
///
/// ```
/// # use sycl::prelude::*;
/// # let queue = Queue::new()?;
/// let (x, halves) = (Buffer::from([1, 2, 3]), Buffer::zeroed(3)?);
/// sycl::algorithms::transform(&queue, &x, &halves, device_fn!([] |x: i32| x as f32 / 2.0))?;
/// assert_eq!(halves.to_vec()?, [0.5, 1.0, 1.5]);
/// # sycl::Result::Ok(())
/// ```
///
/// # Errors
///
/// [`Errc::Invalid`](crate::Errc::Invalid) if the lengths differ, or the windows overlap without being
/// the same.
pub fn transform<T: DeviceCopy, U: Pod, E: Executor>(
    executor: &E,
    input: &Window<T>,
    output: &Window<U>,
    function: DeviceFn<impl Fn(T) -> U + Copy + Send + Sync + 'static>,
) -> Result<E::Output> {
    checks::same_length("transform", ("input", input), ("output", output))?;
    let is_in_place = checks::is_in_place("transform", ("input", input), ("output", output))?;
    if const { may_be_same::<T, U>() } && is_in_place {
        let kernel = library_kernel!(
            "transform_in_place",
            [function, x = output.each_mut()] | _: Item<1> | *x = function(as_input(x))
        );
        return executor.command(|h| h.parallel_for(output.range(), kernel));
    }
    let kernel = library_kernel!(
        "transform",
        [function, x = input.read(), y = output.each_mut().no_init()] |i: Item<1>| *y = function(x[i])
    );
    executor.command(|h| h.parallel_for(output.range(), kernel))
}

/// Sets each element of `output` to `function` of the ones in `left` and `right`. It may be the same
/// window as either.
///
/// ```
/// # use sycl::prelude::*;
/// # let queue = Queue::new()?;
/// let (a, x, y) = (10, Buffer::from([1, 2]), Buffer::from([3, 4]));
/// sycl::algorithms::zip_transform(&queue, &x, &y, &y, device_fn!([a] |x: i32, y: i32| a * x + y))?;
/// assert_eq!(y.to_vec()?, [13, 24]);
/// # sycl::Result::Ok(())
/// ```
///
/// # Errors
///
/// [`Errc::Invalid`](crate::Errc::Invalid) if the lengths differ, or `output` overlaps an input
/// without being the same.
pub fn zip_transform<A: DeviceCopy, B: DeviceCopy, U: Pod, E: Executor>(
    executor: &E,
    left: &Window<A>,
    right: &Window<B>,
    output: &Window<U>,
    function: DeviceFn<impl Fn(A, B) -> U + Copy + Send + Sync + 'static>,
) -> Result<E::Output> {
    const NAME: &str = "zip_transform";
    checks::same_length(NAME, ("left", left), ("right", right))?;
    checks::same_length(NAME, ("left", left), ("output", output))?;
    let is_left = checks::is_in_place(NAME, ("left", left), ("output", output))?;
    let is_right = checks::is_in_place(NAME, ("right", right), ("output", output))?;
    if const { may_be_same::<A, U>() || may_be_same::<B, U>() } && (is_left || is_right) {
        let (a, b) = ((!is_left).then(|| left.read()), (!is_right).then(|| right.read()));
        let kernel = library_kernel!(
            "zip_transform_in_place",
            [function, a, b, y = output.each_mut()] |i: Item<1>| {
                let a = a.map_or_else(|| as_input(y), |a| a[i]);
                *y = function(a, b.map_or_else(|| as_input(y), |b| b[i]));
            }
        );
        return executor.command(|h| h.parallel_for(output.range(), kernel));
    }
    let kernel = library_kernel!(
        "zip_transform",
        [function, a = left.read(), b = right.read(), y = output.each_mut().no_init()]
        |i: Item<1>| *y = function(a[i], b[i])
    );
    executor.command(|h| h.parallel_for(output.range(), kernel))
}

/// If not, no kernel is compiled for working in place.
const fn may_be_same<T: DeviceCopy, U: DeviceCopy>() -> bool {
    size_of::<T>() == size_of::<U>()
}

#[inline]
fn as_input<T: DeviceCopy, U: DeviceCopy>(output: &U) -> T {
    *(output as &dyn Any).downcast_ref().expect("one window has one type")
}
