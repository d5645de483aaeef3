//! The checking device. Each test runs in processes of its own, with `SYCL_CHECK=1` and several seeds.
//!
//! A kernel with a planted bug takes a flag that mends it. With the flag, nothing may be reported. Without
//! it, the report must name exactly the lines that end in `// here`.

mod collectives;
mod global_races;
mod harness;
mod local_races;
mod pointers;
mod settings;
mod synchronisation;
mod unwritten;
mod waits;
