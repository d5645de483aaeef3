//! The device suite. It runs every test on every device present, and needs no files.
//!
//! Tests are named `device::area::test`, and the options are libtest's: `conformance-tests cuda_0`
//! runs one device, and `conformance-tests ::barriers::` one area. Section numbers in the tests'
//! comments are those of SYCL 2020, revision 12.
//!
//! `--report FILE` also writes each result as JSON, and `--markdown` prints only a table of them.
//!
//! To add a test, write one function in a module of `areas`:
//!
//! ```text
//! /// 4.9.4.3: the rule that it checks.
//! #[apply(case)]
//! fn fill_sets_every_element(queue: &Queue) -> Outcome {
//!     let data = Buffer::from([0, 0]);
//!     queue.fill(&data, 7)?;
//!     expect(&data, [7, 7])
//! }
//! ```

#![allow(unexpected_cfgs, reason = "`inventory::submit!` names systems that rustc does not know")]

mod areas;
mod harness;
mod khronos;
mod options;
mod program;
mod report;
mod support;

use std::process::ExitCode;

fn main() -> ExitCode {
    program::run_if_asked().unwrap_or_else(harness::run)
}
