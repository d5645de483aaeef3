//! Parallel algorithms over buffers, for every device.
//!
//! Each is one command, for a queue or a recorder, and does not wait. Results, even single ones, land
//! in buffers, which order whatever uses them next.
//!
//! ```
//! use sycl::algorithms::{inclusive_scan, sort};
//! use sycl::prelude::*;
//!
//! sycl::kernels!(); // only in a crate that has no `kernel!` or `device_fn!`
//!
//! fn main() -> sycl::Result<()> {
//!     let (queue, x) = (Queue::new()?, Buffer::from([3, 1, 2]));
//!     sort(&queue, &x)?;
//!     inclusive_scan(&queue, &x, &x, Plus)?;
//!     assert_eq!(x.to_vec()?, [1, 3, 6]);
//!     Ok(())
//! }
//! ```
//!
//! Their kernels are generic, so a GPU's images of them are made in the crate that calls them. If
//! that crate uses none of this crate's macros, it needs [`kernels!`](crate::kernels).
//!
//! If a closure or an operator panics, the algorithm fails as any launch does.

mod checks;
mod copy_if;
mod executor;
mod histogram;
mod library_kernel;
mod look_back;
mod matmul;
mod plan;
mod reduce;
mod scan;
mod sent;
mod sort;
mod staging;
#[cfg(test)]
mod tests;
mod transform;

pub use self::copy_if::copy_if;
pub use self::executor::Executor;
pub use self::histogram::histogram;
pub use self::matmul::matmul;
pub use self::reduce::{reduce, transform_reduce};
pub use self::scan::{exclusive_scan, inclusive_scan};
pub use self::sort::{SortKey, sort, sort_by_key};
pub use self::transform::{transform, zip_transform};
