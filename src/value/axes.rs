//! The one place where dimensions reverse.
//!
//! SYCL writes the fastest dimension last; hardware calls it x and puts it first. Everything
//! beneath the public API uses three axes in the hardware's order.

/// A size or position along x, y and z.
pub(crate) type Axes = [usize; 3];

/// Turns SYCL's dimensions into axes, with `unused` on those left over.
#[inline]
pub(crate) const fn to_axes<const D: usize>(dimensions: [usize; D], unused: usize) -> Axes {
    const { assert!(D >= 1 && D <= 3, "ranges and buffers have 1, 2 or 3 dimensions") };
    [
        dimensions[D - 1],
        if D > 1 { dimensions[D - 2] } else { unused },
        if D > 2 { dimensions[D - 3] } else { unused },
    ]
}

/// Turns the first `D` axes into SYCL's dimensions.
#[inline]
pub(crate) const fn from_axes<const D: usize>(axes: Axes) -> [usize; D] {
    let mut dimensions = [axes[0]; D];
    if D > 1 {
        dimensions[D - 2] = axes[1];
    }
    if D > 2 {
        dimensions[D - 3] = axes[2];
    }
    dimensions
}

/// [`from_axes`] for a number of dimensions known only at run time, as in messages.
pub(crate) fn as_written<T: Clone>(axes: [T; 3], dimensions: usize) -> Vec<T> {
    axes[..dimensions].iter().rev().cloned().collect()
}

/// Calls `value` for x, y and z. Unlike `array::from_fn`, it leaves device code no loop to unroll.
#[inline]
pub(crate) fn per_axis<T>(value: impl Fn(usize) -> T) -> [T; 3] {
    [value(0), value(1), value(2)]
}

/// The number of points in `extent`, unless that overflows.
#[inline]
pub(crate) fn checked_volume(extent: Axes) -> Option<usize> {
    if extent.contains(&0) {
        return Some(0);
    }
    extent[0].checked_mul(extent[1])?.checked_mul(extent[2])
}

/// `total.div_ceil(part)`. A division costs a launch much, and most parts are powers of two.
#[inline]
pub(crate) fn parts_of(total: usize, part: usize) -> usize {
    match part.is_power_of_two() {
        true if part == 1 => total,
        true => (total >> part.trailing_zeros()) + usize::from(total & (part - 1) != 0),
        false => total.div_ceil(part),
    }
}

/// The rank of `position` within `extent`, x varying fastest.
#[inline]
pub(crate) const fn linearize(position: Axes, extent: Axes) -> usize {
    (position[2] * extent[1] + position[1]) * extent[0] + position[0]
}

/// The inverse of [`linearize`].
#[inline]
pub(crate) const fn delinearize(rank: usize, extent: Axes) -> Axes {
    let row = rank / extent[0];
    [rank % extent[0], row % extent[1], row / extent[1]]
}
