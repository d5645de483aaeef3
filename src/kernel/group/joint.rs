//! Algorithms in which a group shares out a range of memory (SYCL 2020, 4.17.3).

use super::algorithms::{any_of_group, group_barrier, group_broadcast};
use super::team::{AnyGroup, Seat, Team};
use super::value::{GroupValue, Maybe, from_maybe, into_maybe};
use crate::data::Pod;
use crate::kernel::checks::{self, Argument};
use crate::kernel::intrinsics::Site;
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

    /// The same, on behalf of the user's call at `site`.
    #[doc(hidden)]
    #[inline]
    fn element_for(self, index: usize, _site: Site) -> Self::Element {
        self.element(index)
    }

    /// Zero if they have none.
    #[doc(hidden)]
    #[inline]
    fn first_address(self) -> usize {
        0
    }
}

impl<T: Copy> Elements for &[T] {
    type Element = T;

    #[inline]
    fn element_count(self) -> usize {
        self.len()
    }

    #[inline]
    fn element(self, index: usize) -> T {
        self[index]
    }

    #[inline]
    fn first_address(self) -> usize {
        self.as_ptr().addr()
    }
}

macro_rules! shared_elements {
    ($([$($generics:tt)*] $type:ty),*) => {$(
        impl<$($generics)*> Elements for $type {
            type Element = T;

            #[inline]
            fn element_count(self) -> usize {
                Shared::from(self).len()
            }

            #[inline]
            fn element(self, index: usize) -> T {
                self.get(index)
            }

            #[inline]
            fn element_for(self, index: usize, site: Site) -> T {
                Shared::from(self).get_for(index.into(), site)
            }

            #[inline]
            fn first_address(self) -> usize {
                Shared::from(self).address()
            }
        }
    )*};
}
shared_elements!([T: Pod] Shared<'_, T>, [T: Pod, const N: usize] Tile<'_, T, N>);

/// Says that the whole of `team` must pass the same elements, and gives the site of the user's call.
#[inline]
pub(super) fn agree_on(
    team: impl Team,
    [name, length]: [&'static str; 2],
    elements: impl Elements,
) -> Site {
    checks::agree(team, length, || Argument::Number(elements.element_count()));
    if elements.element_count() > 0 {
        checks::agree(team, name, || Argument::Address(elements.first_address()));
    }
    team.seat().site
}

pub(super) const FROM: [&str; 2] = ["`from`", "the length of `from`"];
pub(super) const TO: [&str; 2] = ["`to`", "the length of `to`"];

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
    let site = agree_on(group.team(), FROM, from);
    any_of_group(
        group,
        share(group, from.element_count()).any(|at| holds(from.element_for(at, site))),
    )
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
    let site = agree_on(group.team(), FROM, from);
    let mine = share(group, from.element_count()).map(|at| from.element_for(at, site).into());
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
    checks::agree(group.team(), "`init`", || Argument::of(init));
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
    let site = agree_on(team, FROM, from);
    agree_on(team, TO, to);
    checks::agree(team, "`init`", || Argument::of(into_maybe(carry)));
    let combine = |a: Maybe<T>, b: Maybe<T>| {
        into_maybe(merge(operator, from_maybe::<T>(a), from_maybe::<T>(b)))
    };
    let mut start = 0;
    while start < count {
        let at = start.saturating_add(rank);
        let mine = (at < count).then(|| from.element_for(at, site).into());
        // Nothing follows the last element, and a total that nobody asked for might overflow.
        let passed_on = mine.filter(|_| at < count - 1);
        let within = team.scan(into_maybe(passed_on), combine).and_then(from_maybe::<T>);
        let before = merge(operator, carry, within);
        if let Some(mine) = mine {
            to.set_for(at.into(), result(before, mine), site);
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
