//! The runtime against the test double of liboffload and NVIDIA's driver, which aborts on any misuse.
//!
//! The double's copies and fills are real. Its launches are checked and logged, but run nothing.

mod backlog;
mod bundles;
mod direct;
mod exit;
mod failures;
mod harness;
mod heap;
mod images;
mod launches;
mod lifetimes;
mod limits;
mod model;
mod movement;
mod out_of_memory;
mod pool;
mod profiling;
mod random_programs;
mod recordings;
mod selectors;
mod sweep;
mod usm;
