//! Arrays with element-wise operators (SYCL 2020, 4.14.3).

use std::array;

/// SYCL's `marray`: an array of any length and type, with the array's layout.
///
/// It dereferences to `[T; N]`, for indexing and iteration. Operators work element by element, with
/// an array or a scalar on either side, and overflow as `T`'s do. `==` compares whole arrays;
/// [`each_eq`](Self::each_eq) and the like give an array of `bool`.
///
/// ```
/// use sycl::{Marray, math};
///
/// let a = 2 * Marray::new([1i32, 2, 3, 4, 5]) - 5;
/// assert_eq!(math::select(a, -a, a.each_lt(0)), [3, 1, 1, 3, 5]);
/// ```
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Marray<T, const N: usize> {
    pub(super) lanes: [T; N],
}

impl<T: Copy, const N: usize> Marray<T, N> {
    /// Makes one from its elements.
    #[inline]
    pub const fn new(elements: [T; N]) -> Self {
        Self { lanes: elements }
    }

    /// Makes one by calling `f` with each element's index. It applies a function of any number of
    /// arguments: `from_fn(|i| math::mix(x[i], y[i], t))`.
    #[inline]
    pub fn from_fn(f: impl FnMut(usize) -> T) -> Self {
        Self::new(array::from_fn(f))
    }

    /// The elements.
    #[inline]
    pub const fn to_array(self) -> [T; N] {
        self.lanes
    }

    /// Applies `f` to each element, as in `a.map(f32::sin)` or `a.map(f32::is_nan)`.
    #[inline]
    pub fn map<U>(self, f: impl FnMut(T) -> U) -> Marray<U, N> {
        Marray { lanes: self.lanes.map(f) }
    }

    /// Applies `f` to each pair of elements, as in `a.zip_map(b, f32::max)`.
    #[inline]
    pub fn zip_map<U: Copy, R>(
        self,
        other: Marray<U, N>,
        mut f: impl FnMut(T, U) -> R,
    ) -> Marray<R, N> {
        Marray { lanes: array::from_fn(|at| f(self[at], other[at])) }
    }

    /// `zip_map` for tests, which costs the build far less.
    #[inline]
    pub(super) fn zip_mask(self, other: Self, test: impl Fn(T, T) -> bool) -> Marray<bool, N> {
        let mut mask = Marray::splat(false);
        for at in 0..N {
            mask.lanes[at] = test(self.lanes[at], other.lanes[at]);
        }
        mask
    }
}
