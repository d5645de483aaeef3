//! A SYCL 2020-style runtime for Rust.
