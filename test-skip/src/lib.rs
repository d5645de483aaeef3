//! How a test skips when a machine lacks a driver or a tool.

use std::env;
use std::fmt::Display;
use std::io::{self, Write};

/// Says that the checks that need `name` were skipped, and `why`.
///
/// # Panics
///
/// If the list in `SYCL_TEST_REQUIRE` has `name`.
#[track_caller]
pub fn skip(name: &str, why: impl Display) {
    let required = env::var("SYCL_TEST_REQUIRE").unwrap_or_default();
    let is_required = required.split(',').any(|listed| listed.trim().eq_ignore_ascii_case(name));
    assert!(!is_required, "SYCL_TEST_REQUIRE names {name}, but {why}");
    // `eprintln!` would be captured, and the skip would go unseen.
    let _ = writeln!(io::stderr(), "skipped: the checks that need {name}, as {why}");
}
