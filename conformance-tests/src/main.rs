//! conformance-tests

fn main() {}
