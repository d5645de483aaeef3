//! The jobs. Each has a `.cu` twin with the same algorithm and inputs.
//!
//! To add the job `two_words`, write these, and `build.rs` finds it:
//! - `two_words.rs`, in which `TwoWords` implements [`Job`](crate::job::Job);
//! - `two_words.cu`, in which `void two_words(const Plan &)` ends by calling `reply`;
//! - its line below.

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
mod stencil;
mod sub_group_sum;
mod transfer;
mod transpose;
mod triad;
mod triad_float4;

use crate::job::Entry;

pub(crate) const ALL: &[Entry] = &include!(concat!(env!("OUT_DIR"), "/jobs.rs"));
