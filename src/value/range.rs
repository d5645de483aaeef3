//! Index spaces and positions in them (SYCL 2020, 4.9.1).

mod operators;

use std::{array, ops};

use super::axes::{checked_volume, to_axes};

/// An extent in 1 to 3 dimensions, the last varying fastest.
///
/// A `usize` or an array serves wherever a range is wanted. Operators work as an [`Id`]'s do.
///
/// ```
/// # use sycl::prelude::*;
/// let range = Range::new([2, 3]);
/// assert_eq!((range[1], range.size()), (3, 6));
/// assert_eq!(range * 2, [4, 6]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Range<const D: usize = 1>(pub(crate) [usize; D]);

/// A position in 1 to 3 dimensions, the last varying fastest.
///
/// A `usize` or an array serves wherever an id is wanted.
///
/// Operators work in each dimension. On the right may stand an id, a range, an array or a `usize`,
/// and on the left a `usize`. `==` compares whole ids; [`each_lt`](Self::each_lt) and the like give
/// 1 or 0 in each dimension.
///
/// ```
/// # use sycl::prelude::*;
/// let id = Id::new([1, 4]);
/// assert_eq!(id + [1, 0], [2, 4]);
/// assert_eq!(id.each_lt(Range::new([2, 3])), [1, 0]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Id<const D: usize = 1>(pub(crate) [usize; D]);

impl<const D: usize> Range<D> {
    /// The number of points, or `usize::MAX` if there are more.
    #[inline]
    pub fn size(self) -> usize {
        self.0.iter().fold(1, |size, &extent| size.saturating_mul(extent))
    }

    pub(crate) fn checked_size(self) -> Option<usize> {
        checked_volume(to_axes(self.0, 1))
    }
}

macro_rules! coordinates {
    ($($name:ident),*) => {$(
        impl<const D: usize> $name<D> {
            /// Makes one from a number for each dimension.
            #[inline]
            pub const fn new(dimensions: [usize; D]) -> Self {
                Self(dimensions)
            }
        }

        impl<const D: usize> Default for $name<D> {
            #[inline]
            fn default() -> Self {
                Self([0; D])
            }
        }

        impl From<usize> for $name<1> {
            #[inline]
            fn from(value: usize) -> Self {
                Self([value])
            }
        }

        impl<const D: usize> From<[usize; D]> for $name<D> {
            #[inline]
            fn from(dimensions: [usize; D]) -> Self {
                Self(dimensions)
            }
        }

        impl From<$name<1>> for usize {
            #[inline]
            fn from(value: $name<1>) -> Self {
                value.0[0]
            }
        }

        impl<const D: usize> From<$name<D>> for [usize; D] {
            #[inline]
            fn from(value: $name<D>) -> Self {
                value.0
            }
        }

        impl<const D: usize> PartialEq<[usize; D]> for $name<D> {
            #[inline]
            fn eq(&self, other: &[usize; D]) -> bool {
                self.0 == *other
            }
        }

        impl<const D: usize> ops::Index<usize> for $name<D> {
            type Output = usize;

            #[inline]
            #[track_caller]
            fn index(&self, dimension: usize) -> &usize {
                &self.0[dimension]
            }
        }

        impl<const D: usize> ops::IndexMut<usize> for $name<D> {
            #[inline]
            #[track_caller]
            fn index_mut(&mut self, dimension: usize) -> &mut usize {
                &mut self.0[dimension]
            }
        }
    )*};
}
coordinates!(Range, Id);

/// A box of ids: what a plain-range launch runs over, and what a window covers.
///
/// It converts from a [`Range`] or anything that serves as one, from `2..n`, and from
/// `[2..n, 2..m]`.
///
/// ```
/// # use sycl::prelude::*;
/// # let queue = Queue::new()?;
/// let grid = Buffer::<i32, 2>::zeroed([2, 3])?;
/// let corner = sycl::Region::from([1..2, 1..3]);
/// queue.parallel_for(corner, kernel!([x = grid.each_mut()] |_: Item<2>| *x = 1))?;
/// assert_eq!(grid.to_vec()?, [0, 0, 0, 0, 1, 1]);
/// # sycl::Result::Ok(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Region<const D: usize = 1> {
    pub(crate) start: [usize; D],
    pub(crate) end: [usize; D],
}

impl<const D: usize> From<Range<D>> for Region<D> {
    fn from(range: Range<D>) -> Self {
        Self { start: [0; D], end: range.0 }
    }
}

impl<const D: usize> From<[usize; D]> for Region<D> {
    fn from(range: [usize; D]) -> Self {
        Range(range).into()
    }
}

impl From<usize> for Region<1> {
    fn from(size: usize) -> Self {
        [size].into()
    }
}

impl<const D: usize> From<[ops::Range<usize>; D]> for Region<D> {
    fn from(bounds: [ops::Range<usize>; D]) -> Self {
        Self { start: bounds.each_ref().map(|b| b.start), end: bounds.map(|b| b.end) }
    }
}

impl From<ops::Range<usize>> for Region<1> {
    fn from(bounds: ops::Range<usize>) -> Self {
        [bounds].into()
    }
}

/// A global range divided into work-groups. It is checked when it is launched.
///
/// ```
/// # use sycl::prelude::*;
/// assert_eq!(NdRange::new([4, 6], [2, 2]).group_range(), [2, 3]);
/// assert_eq!(NdRange::covering(10, 4).global_range(), [12]);
/// ```
///
/// [`NdItem`](crate::NdItem) has an example of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NdRange<const D: usize = 1> {
    global: Range<D>,
    local: Range<D>,
}

impl<const D: usize> NdRange<D> {
    /// `global` work-items in groups of `local`, which must divide it.
    #[inline]
    pub fn new(global: impl Into<Range<D>>, local: impl Into<Range<D>>) -> Self {
        Self { global: global.into(), local: local.into() }
    }

    /// The fewest groups of `local` that cover `size`.
    ///
    /// Pair it with [`EachMut::padded`](crate::accessor::EachMut::padded), which gives `None` to
    /// the work-items past the edge.
    pub fn covering(size: impl Into<Range<D>>, local: impl Into<Range<D>>) -> Self {
        let (size, local) = (size.into(), local.into());
        // A size that cannot be rounded up stays as it is, for the launch to refuse.
        let round = |d: usize| size[d].checked_next_multiple_of(local[d]).unwrap_or(size[d]);
        Self { global: Range(array::from_fn(round)), local }
    }

    /// The extent of all work-items.
    #[inline]
    pub fn global_range(self) -> Range<D> {
        self.global
    }

    /// The extent of one work-group.
    #[inline]
    pub fn local_range(self) -> Range<D> {
        self.local
    }

    /// The number of whole work-groups in each dimension.
    #[inline]
    pub fn group_range(self) -> Range<D> {
        Range(array::from_fn(|d| self.global[d].checked_div(self.local[d]).unwrap_or(0)))
    }
}
