//! sycl-macros
