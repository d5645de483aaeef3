//! Memory orders, scopes and fences (SYCL 2020, 3.8.3 and 4.15.1).

use std::sync::atomic::{self, Ordering};

use serde::Serialize;

use super::checks;
use super::intrinsics::{sycl_intrinsic_group_fence, sycl_intrinsic_system_scope};

/// How an atomic operation orders the memory accesses around it.
///
/// Where half of an order cannot apply, as with a releasing load, the other half does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MemoryOrder {
    /// No ordering, only atomicity.
    Relaxed,
    /// Later accesses see what was written before the release that this reads from.
    Acquire,
    /// Earlier accesses become visible to whoever acquires this write.
    Release,
    /// Both.
    AcqRel,
    /// Both, and all such operations fall in one order.
    SeqCst,
}

impl MemoryOrder {
    #[inline]
    pub(super) fn for_update(self) -> Ordering {
        match self {
            Self::Relaxed => Ordering::Relaxed,
            Self::Acquire => Ordering::Acquire,
            Self::Release => Ordering::Release,
            Self::AcqRel => Ordering::AcqRel,
            Self::SeqCst => Ordering::SeqCst,
        }
    }

    #[inline]
    pub(super) fn for_load(self) -> Ordering {
        match self {
            Self::Relaxed | Self::Release => Ordering::Relaxed,
            Self::Acquire | Self::AcqRel => Ordering::Acquire,
            Self::SeqCst => Ordering::SeqCst,
        }
    }

    #[inline]
    pub(super) fn for_store(self) -> Ordering {
        match self {
            Self::Relaxed | Self::Acquire => Ordering::Relaxed,
            Self::Release | Self::AcqRel => Ordering::Release,
            Self::SeqCst => Ordering::SeqCst,
        }
    }
}

/// The work-items among which an atomic operation or a fence orders memory.
///
/// A device may use a wider scope than the one asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MemoryScope {
    /// Only the caller.
    WorkItem,
    /// Its sub-group.
    SubGroup,
    /// Its work-group.
    WorkGroup,
    /// Every work-item on the device.
    Device,
    /// The host and other devices too, in memory for which the device has an atomic USM aspect.
    System,
}

impl MemoryScope {
    /// Runs an atomic `operation`, which is given the order that it must keep by itself.
    #[inline]
    pub(super) fn around<R>(self, order: Ordering, operation: impl FnOnce(Ordering) -> R) -> R {
        // A narrow scope saves only in the fences, so the operation itself is the device's.
        let is_fenced = self <= Self::WorkGroup;
        if self == Self::System {
            sycl_intrinsic_system_scope();
        }
        if is_fenced && !matches!(order, Ordering::Relaxed | Ordering::Acquire) {
            sycl_intrinsic_group_fence();
        }
        let result = operation(if is_fenced { Ordering::Relaxed } else { order });
        if is_fenced && !matches!(order, Ordering::Relaxed | Ordering::Release) {
            sycl_intrinsic_group_fence();
        }
        result
    }
}

/// Orders this work-item's memory accesses, as the work-items in `scope` see them. It does not wait for
/// any of them, and with [`MemoryOrder::Relaxed`] it does nothing.
#[inline]
pub fn atomic_fence(order: MemoryOrder, scope: MemoryScope) {
    if order != MemoryOrder::Relaxed && scope != MemoryScope::WorkItem {
        checks::fence(order.for_update(), scope);
    }
    match (order, scope) {
        (MemoryOrder::Relaxed, _) | (_, MemoryScope::WorkItem) => {}
        (_, MemoryScope::SubGroup | MemoryScope::WorkGroup) => sycl_intrinsic_group_fence(),
        (_, MemoryScope::Device) => atomic::fence(order.for_update()),
        (_, MemoryScope::System) => {
            sycl_intrinsic_system_scope();
            atomic::fence(order.for_update());
        }
    }
}
