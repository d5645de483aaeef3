//! What the device compiler makes of whole Cargo projects, judged without a GPU.
//!
//! Each test builds programs from `fixtures/` as a user would. It then reads their PTX, or runs
//! them on the double of liboffload, which checks a launch against its image but runs nothing.
//!
//! The tests that need `ptxas` or LLVM's tools take them from `PATH`. Without them they skip, unless
//! the list in `SYCL_TEST_REQUIRE` names `ptxas` or `llvm`. So does the one that needs the standard
//! library for 64-bit Arm, unless it names `aarch64`.
#![cfg(target_os = "linux")]

mod algorithms;
mod amd;
mod barriers;
mod cpu;
mod fallbacks;
mod harness;
mod identity;
mod instructions;
mod large;
mod libraries;
mod neon;
mod new_project;
mod shapes;
mod statics;
mod tuning;
