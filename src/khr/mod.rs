//! Khronos's extensions that add free functions or types.
//!
//! ```
//! # use sycl::prelude::*;
//! # let queue = Queue::new()?;
//! use sycl::khr;
//!
//! fn my_group() -> usize {
//!     khr::this_group::<1>().group_linear_id()
//! }
//!
//! let groups = Buffer::from([0; 4]);
//! khr::launch_grouped(&queue, 4, 2, kernel!([x = groups.each_mut()] |_: NdItem| *x = my_group()))?;
//! assert_eq!(groups.to_vec()?, [0, 0, 1, 1]);
//! # sycl::Result::Ok(())
//! ```
//!
//! The other extensions are methods and queries:
//!
//! | Extension | Here |
//! |---|---|
//! | `default_context` | [`Platform::default_context`](crate::Platform::default_context) |
//! | `queue_empty_query` | [`Queue::is_empty`](crate::Queue::is_empty) |
//! | `queue_flush` | [`Queue::flush`](crate::Queue::flush) |
//! | `max_work_group_queries` | [`MaxWorkGroupRange`](crate::info::device::MaxWorkGroupRange) and [`MaxWorkGroupRangeSize`](crate::info::device::MaxWorkGroupRangeSize) |

mod commands;

pub use self::commands::{command_barrier, event_barrier, launch, launch_grouped, launch_task};
pub use crate::kernel::group::lean::{MemberItem, SubGroup, WorkGroup};
pub use crate::kernel::this_item::{this_group, this_nd_item, this_sub_group};
