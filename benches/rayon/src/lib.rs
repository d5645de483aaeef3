//! The benchmarks' jobs in rayon: safe Rust over slices, left to LLVM to vectorise.
//!
//! This is a crate of its own so that it alone can be built with `-Ctarget-cpu=native`. Where a job's
//! kernel is marked `fma`, its version here calls `mul_add` wherever a compiler would fuse.

#[path = "../../src/batches.rs"]
mod batches;
mod harness;
#[expect(dead_code, reason = "only checks take samples")]
#[path = "../../src/inputs.rs"]
mod inputs;
mod jobs;
#[expect(dead_code, reason = "only checks work in parts")]
#[path = "../../src/threads.rs"]
mod threads;

pub use crate::harness::{Job, Outcome, Request};
pub use crate::jobs::ALL;
