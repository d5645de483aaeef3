//! The functions that images need beyond the user's code, for every target.
//!
//! The device compiler finds each by its exported name. None may panic or call into `core`.

#![cfg_attr(not(test), no_std)]
#![allow(dead_code, unreachable_pub, unexpected_cfgs, reason = "a kernel uses only some of it")]

mod abi;
mod numbers;
mod panics;
mod print;
mod report;
