//! Stand-ins for the standard library's panic functions.
//!
//! One that is exported as `sycl.replaces.PATH` takes the place of the function `PATH`, provided that
//! their signatures agree. `#[track_caller]` adds a last parameter, which is spelled out here.

use core::fmt::{Arguments, Debug};

use crate::report::{At, Part, Site, fail_with_numbers, fail_with_parts, fail_with_text};

/// For a panic that has no stand-in. The compiler finds the site in the debug information.
#[unsafe(export_name = "sycl.panic")]
fn panic_at(message: &str, file: &'static str, line: u32, column: u32) -> ! {
    fail_with_parts(Site { file, line, column }, &[Part::Text(message)])
}

#[unsafe(export_name = "sycl.replaces.core::panicking::panic_bounds_check")]
fn bounds_check(index: usize, len: usize, at: At) -> ! {
    fail_with_numbers(at, "index out of bounds: the len is \x01 but the index is \x02", len, index)
}

#[unsafe(export_name = "sycl.replaces.core::slice::index::slice_index_fail")]
fn slice_index(start: usize, end: usize, len: usize, at: At) -> ! {
    let (text, first, second) = if start > len {
        ("range start index \x01 out of range for slice of length \x02", start, len)
    } else if end <= len && start > end {
        ("slice index starts at \x01 but ends at \x02", start, end)
    } else {
        ("range end index \x01 out of range for slice of length \x02", end, len)
    };
    fail_with_numbers(at, text, first, second)
}

#[unsafe(export_name = "sycl.replaces.core::slice::copy_from_slice_impl::len_mismatch_fail")]
fn length_mismatch(to: usize, from: usize, at: At) -> ! {
    let text = "copy_from_slice: source slice length (\x01) does not match destination slice length (\x02)";
    fail_with_numbers(at, text, from, to)
}

#[unsafe(export_name = "sycl.replaces.core::panicking::panic_misaligned_pointer_dereference")]
fn misaligned(alignment: usize, address: usize, at: At) -> ! {
    let text = "misaligned pointer dereference: address must be a multiple of \x01 but is \x02";
    fail_with_numbers(at, text, alignment, address)
}

#[unsafe(export_name = "sycl.replaces.core::panicking::panic_fmt")]
fn formatted(message: Arguments<'_>, at: At) -> ! {
    match message.as_str() {
        Some(text) => fail_with_text(at, text),
        None => fail_with_parts(at.into(), &[Part::Formatted(message)]),
    }
}

#[unsafe(export_name = "sycl.replaces.core::panicking::panic_nounwind_fmt")]
fn formatted_without_unwinding(message: Arguments<'_>, _: bool, at: At) -> ! {
    formatted(message, at)
}

#[unsafe(export_name = "sycl.replaces.core::result::unwrap_failed")]
fn unwrapped_error(message: &str, error: &dyn Debug, at: At) -> ! {
    fail_with_parts(at.into(), &[Part::Text(message), Part::Text(": "), Part::Debug(error)])
}

/// The same as `core`'s private one.
#[derive(Clone, Copy)]
enum AssertKind {
    Equal,
    NotEqual,
    Matches,
}

fn assertion(
    kind: AssertKind,
    left: Part<'_>,
    right: Part<'_>,
    message: Option<Arguments<'_>>,
    at: At,
) -> ! {
    let claim = Part::Text(match kind {
        AssertKind::Equal => "assertion `left == right` failed",
        AssertKind::NotEqual => "assertion `left != right` failed",
        AssertKind::Matches => "assertion `left matches right` failed",
    });
    let [colon, message] =
        message.map_or([Part::Text(""); 2], |text| [Part::Text(": "), Part::Formatted(text)]);
    fail_with_parts(
        at.into(),
        &[claim, colon, message, Part::Text("\n  left: "), left, Part::Text("\n right: "), right],
    )
}

#[unsafe(export_name = "sycl.replaces.core::panicking::assert_failed_inner")]
fn assert_failed(
    kind: AssertKind,
    left: &dyn Debug,
    right: &dyn Debug,
    message: Option<Arguments<'_>>,
    at: At,
) -> ! {
    assertion(kind, Part::Debug(left), Part::Debug(right), message, at)
}

/// For an instance of `assert_failed` that another crate has made. The compiler adds the formatters.
#[unsafe(export_name = "sycl.assert_failed")]
unsafe fn assert_failed_elsewhere(
    kind: AssertKind,
    left: *const u8,
    right: *const u8,
    message: Option<Arguments<'_>>,
    at: At,
    left_formatter: usize,
    right_formatter: usize,
) -> ! {
    assertion(
        kind,
        Part::Value(left, left_formatter),
        Part::Value(right, right_formatter),
        message,
        at,
    )
}

macro_rules! with_a_message {
    ($($function:ident $path:literal;)*) => {$(
        #[unsafe(export_name = concat!("sycl.replaces.", $path))]
        fn $function(message: &str, at: At) -> ! {
            fail_with_text(at, message)
        }
    )*};
}
with_a_message! {
    literal "core::panicking::panic";
    expected_some "core::option::expect_failed";
    before_edition_2021 "std::panicking::begin_panic::<&str>";
}

macro_rules! with_a_fixed_message {
    ($($function:ident $($path:literal)+ => $message:literal;)*) => {$(
        #[unsafe(export_name = concat!("sycl.replaces.", $($path),+))]
        fn $function(at: At) -> ! {
            fail_with_text(at, $message)
        }
    )*};
    (arithmetic: $($function:ident => $message:literal;)*) => {$(
        #[unsafe(export_name = concat!("sycl.replaces.core::panicking::panic_const::panic_const_", stringify!($function)))]
        fn $function(at: At) -> ! {
            fail_with_text(at, $message)
        }
    )*};
}
with_a_fixed_message! {
    unwrapped_none "core::option::unwrap_failed" => "called `Option::unwrap()` on a `None` value";
    null_pointer "core::panicking::panic_null_pointer_dereference" => "null pointer dereference occurred";
    logarithm "core::num::int_log10::panic_for_nonpositive_argument" => "argument of integer logarithm must be positive";
}
with_a_fixed_message! {
    arithmetic:
    add_overflow => "attempt to add with overflow";
    sub_overflow => "attempt to subtract with overflow";
    mul_overflow => "attempt to multiply with overflow";
    div_overflow => "attempt to divide with overflow";
    rem_overflow => "attempt to calculate the remainder with overflow";
    neg_overflow => "attempt to negate with overflow";
    shr_overflow => "attempt to shift right with overflow";
    shl_overflow => "attempt to shift left with overflow";
    div_by_zero => "attempt to divide by zero";
    rem_by_zero => "attempt to calculate the remainder with a divisor of zero";
}
