//! Barriers, broadcasts, votes, reductions and scans of one value a work-item.

use super::team::{AnyGroup, Team};
use super::value::GroupValue;
use crate::kernel::checks::{self, Argument};
use crate::kernel::operator::{Identity, Operator};
use crate::kernel::strided::check_bounds;

/// Waits for the whole group, and makes its earlier writes to local and global memory visible to it.
#[inline]
#[track_caller]
pub fn group_barrier(group: impl AnyGroup) {
    group.team().barrier();
}

/// The `value` of the work-item whose linear local id is `source`. Panics if there is none.
#[inline]
#[track_caller]
pub fn group_broadcast<T: GroupValue>(group: impl AnyGroup, value: T, source: usize) -> T {
    let team = group.team();
    check_bounds(source, team.seat().size as usize);
    checks::agree(team, "`source`", || Argument::Number(source));
    T::from_carrier(team.broadcast(value.into_carrier(), source as u32))
}

/// Whether `holds` is true in any work-item of the group.
#[inline]
#[track_caller]
pub fn any_of_group(group: impl AnyGroup, holds: bool) -> bool {
    group.team().any(holds)
}

/// Whether `holds` is true in every work-item of the group.
#[inline]
#[track_caller]
pub fn all_of_group(group: impl AnyGroup, holds: bool) -> bool {
    !any_of_group(group, !holds)
}

/// Whether `holds` is false in every work-item of the group.
#[inline]
#[track_caller]
pub fn none_of_group(group: impl AnyGroup, holds: bool) -> bool {
    !any_of_group(group, holds)
}

#[inline]
fn on_carriers<T: GroupValue>(
    operator: impl Operator<T>,
) -> impl Fn(T::Carrier, T::Carrier) -> T::Carrier {
    move |a, b| operator.apply(T::from_carrier(a), T::from_carrier(b)).into_carrier()
}

/// The combination of every work-item's `value`. All of them get the same bits.
#[inline]
#[track_caller]
pub fn reduce_over_group<T: GroupValue>(
    group: impl AnyGroup,
    value: T,
    operator: impl Operator<T>,
) -> T {
    T::from_carrier(group.team().reduce(value.into_carrier(), on_carriers(operator)))
}

/// As [`reduce_over_group`], in the type of `init`, which takes part once.
#[inline]
#[track_caller]
pub fn reduce_over_group_with_init<T: GroupValue>(
    group: impl AnyGroup,
    value: impl Into<T>,
    init: T,
    operator: impl Operator<T>,
) -> T {
    checks::agree(group.team(), "`init`", || Argument::of(init));
    operator.apply(init, reduce_over_group(group, value.into(), operator))
}

/// The combination of the values of all lower linear local ids.
#[inline]
#[track_caller]
pub(super) fn scan<T: GroupValue>(
    group: impl AnyGroup,
    value: T,
    operator: impl Operator<T>,
) -> Option<T> {
    group.team().scan(value.into_carrier(), on_carriers(operator)).map(T::from_carrier)
}

/// The combination of the values of all lower linear local ids. The leader gets the identity.
#[inline]
#[track_caller]
pub fn exclusive_scan_over_group<T: GroupValue + Identity<Op>, Op: Operator<T>>(
    group: impl AnyGroup,
    value: T,
    operator: Op,
) -> T {
    scan(group, value, operator).unwrap_or(T::IDENTITY)
}

/// As [`exclusive_scan_over_group`], starting from `init` and in its type.
#[inline]
#[track_caller]
pub fn exclusive_scan_over_group_with_init<T: GroupValue>(
    group: impl AnyGroup,
    value: impl Into<T>,
    init: T,
    operator: impl Operator<T>,
) -> T {
    checks::agree(group.team(), "`init`", || Argument::of(init));
    scan(group, value.into(), operator).map_or(init, |before| operator.apply(init, before))
}

/// The combination of this work-item's value and those of all lower linear local ids.
#[inline]
#[track_caller]
pub fn inclusive_scan_over_group<T: GroupValue>(
    group: impl AnyGroup,
    value: T,
    operator: impl Operator<T>,
) -> T {
    scan(group, value, operator).map_or(value, |before| operator.apply(before, value))
}

/// As [`inclusive_scan_over_group`], starting from `init` and in its type.
#[inline]
#[track_caller]
pub fn inclusive_scan_over_group_with_init<T: GroupValue>(
    group: impl AnyGroup,
    value: impl Into<T>,
    init: T,
    operator: impl Operator<T>,
) -> T {
    checks::agree(group.team(), "`init`", || Argument::of(init));
    operator.apply(init, inclusive_scan_over_group(group, value.into(), operator))
}
