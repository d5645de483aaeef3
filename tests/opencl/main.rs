//! The runtime on the OpenCL drivers that the system's loader lists, directly and through Unified Runtime.
//!
//! Without a driver the tests skip, unless the list in `SYCL_TEST_REQUIRE` names `opencl`. Those of
//! Unified Runtime skip without it, unless the list names `ur`. They need images for `spirv`.
#![cfg(target_os = "linux")]

mod buffers;
mod cache;
mod discovery;
mod harness;
mod launches;
mod memory;
