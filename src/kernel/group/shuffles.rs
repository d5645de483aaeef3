//! What only a sub-group can do (SYCL 2020, 4.17.3.2 to 4.17.3.4).

use super::SubGroup;
use super::team::AnyGroup;
use super::value::GroupValue;
use crate::kernel::checks::{self, Argument};

/// The `value` of the lane `source`, which may differ among work-items. If the sub-group has no such
/// lane, this and the other shuffles give the work-item its own.
#[inline]
#[track_caller]
pub fn select_from_group<T: GroupValue>(group: SubGroup<'_>, value: T, source: usize) -> T {
    let source = if source < group.local_linear_range() { source } else { group.local_linear_id() };
    T::from_carrier(group.team().shuffle(value.into_carrier(), source as u32))
}

/// The `value` of the lane `delta` above this one.
#[inline]
#[track_caller]
pub fn shift_group_left<T: GroupValue>(group: SubGroup<'_>, value: T, delta: usize) -> T {
    checks::agree(group.team(), "`delta`", || Argument::Number(delta));
    select_from_group(group, value, group.local_linear_id().saturating_add(delta))
}

/// The `value` of the lane `delta` below this one.
#[inline]
#[track_caller]
pub fn shift_group_right<T: GroupValue>(group: SubGroup<'_>, value: T, delta: usize) -> T {
    checks::agree(group.team(), "`delta`", || Argument::Number(delta));
    let lane = group.local_linear_id();
    select_from_group(group, value, lane.checked_sub(delta).unwrap_or(lane))
}

/// The `value` of the lane that is this one's exclusive or with `mask`.
#[inline]
#[track_caller]
pub fn permute_group_by_xor<T: GroupValue>(group: SubGroup<'_>, value: T, mask: usize) -> T {
    checks::agree(group.team(), "`mask`", || Argument::Number(mask));
    select_from_group(group, value, group.local_linear_id() ^ mask)
}

/// A bit for each lane in which `holds` is true, the first lane's being the lowest.
#[inline]
#[track_caller]
pub fn group_ballot(group: SubGroup<'_>, holds: bool) -> u64 {
    group.team().ballot(holds)
}
