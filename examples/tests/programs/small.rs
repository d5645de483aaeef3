//! The examples that take no options.

use crate::harness::Example;

#[test]
fn saxpy() {
    Example::new("saxpy").passes_everywhere(&[]);
}
