//! Work-groups and sub-groups, and what their work-items do together (SYCL 2020, 4.17.2 and 4.17.3).
//!
//! Each function here is *collective*: every work-item of the group must make the same call, and
//! arguments other than the work-item's own value must be the same in all of them. The CPU device
//! fails a launch in which part of a group skips a call.
//!
//! Values are combined in the order of linear ids, or of elements, so an operator need only be
//! associative. The exception is [`joint_reduce`], in both forms, where it must also be commutative.
//!
//! ```
//! use sycl::prelude::*;
//!
//! let data = Buffer::from([1, 2, 3, 4, 5, 6]);
//! let prefix_sums = kernel!([x = data.each_mut()] |it: NdItem| {
//!     *x = inclusive_scan_over_group(it.group(), *x, Plus);
//! });
//! Queue::new()?.parallel_for(NdRange::new(6, 3), prefix_sums)?;
//! assert_eq!(data.to_vec()?, [1, 3, 6, 4, 9, 15]);
//! # sycl::Result::Ok(())
//! ```

mod algorithms;
mod copies;
mod joint;
pub(crate) mod lean;
mod shuffles;
mod sub_group;
pub(crate) mod team;
pub(crate) mod value;
mod work_group;

pub use self::algorithms::{
    all_of_group, any_of_group, exclusive_scan_over_group, exclusive_scan_over_group_with_init,
    group_barrier, group_broadcast, inclusive_scan_over_group, inclusive_scan_over_group_with_init,
    none_of_group, reduce_over_group, reduce_over_group_with_init,
};
pub use self::copies::DeviceEvent;
pub use self::joint::{
    Elements, joint_all_of, joint_any_of, joint_exclusive_scan, joint_exclusive_scan_with_init,
    joint_inclusive_scan, joint_inclusive_scan_with_init, joint_none_of, joint_reduce,
    joint_reduce_with_init,
};
pub use self::shuffles::{
    group_ballot, permute_group_by_xor, select_from_group, shift_group_left, shift_group_right,
};
pub use self::sub_group::SubGroup;
pub use self::team::AnyGroup;
pub use self::value::GroupValue;
pub use self::work_group::Group;
