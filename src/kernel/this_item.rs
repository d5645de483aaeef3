//! `sycl_khr_work_item_queries`: the running work-item, for a function that was not handed it.

use super::group::{Group, SubGroup};
use super::intrinsics::sycl_intrinsic_item_slot;
use super::item::NdItem;
use super::work_item::WorkItem;

#[inline]
#[track_caller]
fn with_running<R>(read: impl FnOnce(&WorkItem<'_>) -> R) -> R {
    // SAFETY: the slot is this work-item's. It holds null, or an item that outlives this call.
    let item = unsafe { (*sycl_intrinsic_item_slot()).cast::<WorkItem<'_>>().as_ref() };
    read(item.expect(
        "there is no `NdItem` here; call this in a kernel that is launched over an `NdRange`",
    ))
}

/// The running work-item. Panics outside an [`NdRange`](crate::NdRange) launch of `D` dimensions.
#[inline]
#[track_caller]
pub fn this_nd_item<'item, const D: usize>() -> NdItem<'item, D> {
    let (dimensions, item) = with_running(|item| (item.dimensions, NdItem::of(item)));
    assert!(dimensions == D, "the launch has another number of dimensions; ask for its own");
    item
}

/// The running work-item's group. It panics as [`this_nd_item`] does.
#[inline]
#[track_caller]
pub fn this_group<'item, const D: usize>() -> Group<'item, D> {
    this_nd_item().group()
}

/// The running work-item's sub-group. Panics outside an [`NdRange`](crate::NdRange) launch.
#[inline]
#[track_caller]
pub fn this_sub_group<'item>() -> SubGroup<'item> {
    // Unused axes have one work-item, so any launch can be taken for one of three dimensions.
    with_running(NdItem::<3>::of).sub_group()
}
