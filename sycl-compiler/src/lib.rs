//! sycl-compiler
