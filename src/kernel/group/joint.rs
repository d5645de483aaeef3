//! Algorithms in which a group shares out a range of memory (SYCL 2020, 4.17.3).

use super::algorithms::{any_of_group, group_barrier, group_broadcast};
use super::team::{AnyGroup, Seat, Team};
use super::value::{GroupValue, Maybe, from_maybe, into_maybe};
use crate::data::Pod;
use crate::kernel::operator::{Identity, Operator, merge};
use crate::kernel::shared::Shared;
use crate::kernel::strided::check_room;
use crate::kernel::tile::Tile;

/// A row of elements that a group can read together: a slice, or [`Shared`] memory or a [`Tile`] of
/// one dimension.
pub trait Elements: Copy {
    /// The type of each.
    type Element;

    /// How many there are.
    fn element_count(self) -> usize;

    /// The one at `index`. Panics if there is none.
    fn element(self, index: usize) -> Self::Element;
}

macro_rules! elements {
    ($([$($generics:tt)*] $type:ty, |$self:ident, $index:ident| $count:expr, $element:expr;)*) => {$(
        impl<$($generics)*> Elements for $type {
            type Element = T;

            #[inline]
            fn element_count($self) -> usize {
                $count
            }

            #[inline]
            fn element($self, $index: usize) -> T {
                $element
            }
        }
    )*};
}
elements! {
    [T: Copy] &[T], |self, index| self.len(), self[index];
    [T: Pod] Shared<'_, T>, |self, index| self.len(), self.get(index);
    [T: Pod, const N: usize] Tile<'_, T, N>, |self, index| N, self.get(index);
}

/// The indices below `count` that are this work-item's, so that neighbours take neighbours.
#[inline]
pub(super) fn share(group: impl AnyGroup, count: usize) -> impl Iterator<Item = usize> {
    let Seat { rank, size, .. } = group.team().seat();
    let mut next = rank as usize;
    std::iter::from_fn(move || {
        let index = next;
        next = next.saturating_add(size as usize);
        (index < count).then_some(index)
    })
}

/// Whether `holds` is true of any element.
#[inline]
#[track_caller]
pub fn joint_any_of<E: Elements>(
    group: impl AnyGroup,
    from: E,
    holds: impl Fn(E::Element) -> bool,
) -> bool {
    any_of_group(group, share(group, from.element_count()).any(|at| holds(from.element(at))))
}

/// Whether `holds` is true of every element.
#[inline]
#[track_caller]
pub fn joint_all_of<E: Elements>(
    group: impl AnyGroup,
    from: E,
    holds: impl Fn(E::Element) -> bool,
) -> bool {
    !joint_any_of(group, from, |element| !holds(element))
}

/// Whether `holds` is false of every element.
#[inline]
#[track_caller]
pub fn joint_none_of<E: Elements>(
    group: impl AnyGroup,
    from: E,
    holds: impl Fn(E::Element) -> bool,
) -> bool {
    !joint_any_of(group, from, holds)
}

#[inline]
#[track_caller]
fn reduce<T: GroupValue>(
    group: impl AnyGroup,
    from: impl Elements<Element: Into<T>>,
    operator: impl Operator<T>,
) -> Option<T> {
    let mine = share(group, from.element_count()).map(|at| from.element(at).into());
    group.team().reduce_some(mine.reduce(|a, b| operator.apply(a, b)), operator)
}

/// The combination of all elements, or the identity if there are none.
#[inline]
#[track_caller]
pub fn joint_reduce<T: GroupValue + Identity<Op>, Op: Operator<T>>(
    group: impl AnyGroup,
    from: impl Elements<Element = T>,
    operator: Op,
) -> T {
    reduce(group, from, operator).unwrap_or(T::IDENTITY)
}

/// The combination of `init` and all elements, in the type of `init`.
#[inline]
#[track_caller]
pub fn joint_reduce_with_init<T: GroupValue>(
    group: impl AnyGroup,
    from: impl Elements<Element: Into<T>>,
    init: T,
    operator: impl Operator<T>,
) -> T {
    reduce(group, from, operator).map_or(init, |whole| operator.apply(init, whole))
}

/// Scans a group's worth at a time. `result` is given what precedes an element, and the element.
#[inline]
#[track_caller]
fn scan<T: Pod>(
    group: impl AnyGroup,
    (from, to): (impl Elements<Element: Into<T>>, Shared<'_, T>),
    mut carry: Option<T>,
    operator: impl Operator<T>,
    result: impl Fn(Option<T>, T) -> T,
) {
    let (team, count) = (group.team(), from.element_count());
    let (rank, size) = (team.seat().rank as usize, team.seat().size as usize);
    check_room(count, to.len());
    let combine = |a: Maybe<T>, b: Maybe<T>| {
        into_maybe(merge(operator, from_maybe::<T>(a), from_maybe::<T>(b)))
    };
    let mut start = 0;
    while start < count {
        let at = start.saturating_add(rank);
        let mine = (at < count).then(|| from.element(at).into());
        // Nothing follows the last element, and a total that nobody asked for might overflow.
        let passed_on = mine.filter(|_| at < count - 1);
        let within = team.scan(into_maybe(passed_on), combine).and_then(from_maybe::<T>);
        let before = merge(operator, carry, within);
        if let Some(mine) = mine {
            to.set(at, result(before, mine));
        }
        let through = into_maybe(merge(operator, before, passed_on));
        carry = from_maybe::<T>(group_broadcast(group, through, size - 1));
        start = start.saturating_add(size);
    }
    group_barrier(group);
}

/// Writes to each element of `to` the combination of those before it in `from`, starting from the
/// identity.
///
/// For all the joint scans, the two may be the same memory, and the whole group sees the result when
/// the call returns. They panic if `to` is the shorter.
#[inline]
#[track_caller]
pub fn joint_exclusive_scan<'item, T: Pod + Identity<Op>, Op: Operator<T>>(
    group: impl AnyGroup,
    from: impl Elements<Element = T>,
    to: impl Into<Shared<'item, T>>,
    operator: Op,
) {
    scan(group, (from, to.into()), None, operator, |before, _| before.unwrap_or(T::IDENTITY));
}

/// As [`joint_exclusive_scan`], starting from `init` and in its type.
#[inline]
#[track_caller]
pub fn joint_exclusive_scan_with_init<'item, T: Pod>(
    group: impl AnyGroup,
    from: impl Elements<Element: Into<T>>,
    to: impl Into<Shared<'item, T>>,
    init: T,
    operator: impl Operator<T>,
) {
    scan(group, (from, to.into()), Some(init), operator, |before, _| before.unwrap_or(init));
}

/// As [`joint_exclusive_scan`], but each element takes part in its own result.
#[inline]
#[track_caller]
pub fn joint_inclusive_scan<'item, T: Pod>(
    group: impl AnyGroup,
    from: impl Elements<Element = T>,
    to: impl Into<Shared<'item, T>>,
    operator: impl Operator<T>,
) {
    scan(group, (from, to.into()), None, operator, including(operator));
}

/// As [`joint_inclusive_scan`], starting from `init` and in its type.
#[inline]
#[track_caller]
pub fn joint_inclusive_scan_with_init<'item, T: Pod>(
    group: impl AnyGroup,
    from: impl Elements<Element: Into<T>>,
    to: impl Into<Shared<'item, T>>,
    init: T,
    operator: impl Operator<T>,
) {
    scan(group, (from, to.into()), Some(init), operator, including(operator));
}

#[inline]
fn including<T: Copy>(operator: impl Operator<T>) -> impl Fn(Option<T>, T) -> T {
    move |before, mine| before.map_or(mine, |before| operator.apply(before, mine))
}
