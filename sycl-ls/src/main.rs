//! sycl-ls

fn main() {}
