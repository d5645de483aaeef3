//! Each pass, on a few lines of IR. A pass that rewrites code is judged by running the result.
//!
//! Without the toolchain's shared LLVM the tests skip, unless `SYCL_TEST_REQUIRE` lists `llvm`.

mod analyses;
mod fixture;
mod rewrites;
mod widen;
