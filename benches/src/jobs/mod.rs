//! The jobs. Each peer's version of one has the same algorithm and inputs.
//!
//! To add the job `two_words`, write these, and `build.rs` finds it:
//! - `two_words.rs`, in which `TwoWords` implements [`Job`](crate::job::Job);
//! - its line below;
//! - for GPUs, `two_words.cu`, in which `void two_words(const Plan &)` ends by calling `reply`;
//! - for the CPU, `two_words.cpp` likewise, and `two_words` in the crate `rayon-peer`;
//! - for OpenCL, the kernels in `two_words.cl`, and [`InOpenCl`](crate::job::InOpenCl) to launch
//!   them. Their `INDEX` is the type that the device indexes fastest with.

mod add;
mod black_scholes;
mod copy;
mod dot;
mod histogram;
mod launch;
mod launch_wait;
mod mandelbrot;
mod matmul;
mod mul;
mod nbody;
mod reduce;
mod replay;
mod scan;
mod sgemm;
mod sort;
mod spmv;
mod start;
mod stencil;
mod sub_group_sum;
mod transfer;
mod transpose;
mod tree_sum;
mod triad;
mod triad_float4;
mod triad_shared;

pub(crate) use self::start::{FIRST_RESULT, first_result};
use crate::job::Entry;

pub(crate) const ALL: &[Entry] = &include!(concat!(env!("OUT_DIR"), "/jobs.rs"));
