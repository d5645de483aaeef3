//! How part of a window is written.

use std::ops::{self, Bound, RangeBounds};

use super::range::{Range, Region};

/// What [`Window::slice`](crate::Window::slice) takes: a range for each dimension.
///
/// | Dimensions | Forms |
/// |---|---|
/// | One | `2..6`, `2..=5`, `2..`, `..6`, `..=5` or `..` |
/// | Two or three | A tuple of those, such as `(1..3, ..)` |
/// | Any | An array such as `[0..4, 2..6]`, or a [`Region`] |
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not give bounds in {D} dimension(s)",
    label = "not a range for each dimension",
    note = "write `2..6`, `[0..4, 2..6]` or `(1..3, ..)`; one element is `i..=i`"
)]
pub trait Bounds<const D: usize>: Resolve<D> {}

/// It seals [`Bounds`].
pub trait Resolve<const D: usize> {
    /// Open ends become those of `whole`. The result may run backwards, or past it.
    #[doc(hidden)]
    fn __within(self, whole: Range<D>) -> Region<D>;
}

fn close(bounds: impl RangeBounds<usize>, length: usize) -> ops::Range<usize> {
    let start = match bounds.start_bound() {
        Bound::Included(&start) => start,
        Bound::Excluded(before) => before.saturating_add(1),
        Bound::Unbounded => 0,
    };
    start..match bounds.end_bound() {
        Bound::Included(last) => last.saturating_add(1),
        Bound::Excluded(&end) => end,
        Bound::Unbounded => length,
    }
}

macro_rules! bounds {
    ([$($generics:tt)*] $type:ty, $dimensions:tt, |$bounds:ident, $whole:tt| $ranges:expr) => {
        impl<$($generics)*> Bounds<$dimensions> for $type {}

        impl<$($generics)*> Resolve<$dimensions> for $type {
            #[inline]
            fn __within(self, $whole: Range<$dimensions>) -> Region<$dimensions> {
                let $bounds = self;
                $ranges.into()
            }
        }
    };
    (open: $($type:ty),*) => {$(bounds!([] $type, 1, |it, whole| close(it, whole[0]));)*};
}
bounds!(open: ops::Range<usize>, ops::RangeInclusive<usize>, ops::RangeFrom<usize>);
bounds!(open: ops::RangeTo<usize>, ops::RangeToInclusive<usize>, ops::RangeFull);
bounds!([const D: usize] [ops::Range<usize>; D], D, |it, _| it);
bounds!([const D: usize] Region<D>, D, |it, _| it);
bounds!([A: RangeBounds<usize>, B: RangeBounds<usize>] (A, B), 2, |it, whole| {
    [close(it.0, whole[0]), close(it.1, whole[1])]
});
bounds!([A: RangeBounds<usize>, B: RangeBounds<usize>, C: RangeBounds<usize>] (A, B, C), 3, |it, whole| {
    [close(it.0, whole[0]), close(it.1, whole[1]), close(it.2, whole[2])]
});
