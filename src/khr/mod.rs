//! Khronos's extensions that add free functions or types.
//!
//! The others are methods and queries:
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
