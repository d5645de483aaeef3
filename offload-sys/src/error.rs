//! liboffload's results as Rust's.

use std::ffi::CStr;
use std::fmt;

use crate::raw::{ol_errc_t, ol_result_t};

/// A call into liboffload failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{details} ({})", CodeName(*code))]
pub struct Error {
    /// The kind of failure. CUDA reports nearly everything, even exhausted memory, as `UNKNOWN`.
    pub code: ol_errc_t,
    /// The library's own message.
    pub details: String,
}

/// Turns what a liboffload function returned into a `Result`.
///
/// # Safety
///
/// `result` must be null or have been returned by a liboffload function.
#[inline]
pub unsafe fn check(result: ol_result_t) -> Result<(), Error> {
    // SAFETY: the library keeps the errors that it returns until the process exits.
    let Some(error) = (unsafe { result.as_ref() }) else {
        return Ok(());
    };
    let details = if error.Details.is_null() {
        c"no details"
    } else {
        // SAFETY: the message is a C string that lives as long as its error.
        unsafe { CStr::from_ptr(error.Details) }
    };
    Err(Error { code: error.Code, details: details.to_string_lossy().into_owned() })
}

/// Displays a code as the header spells it.
struct CodeName(ol_errc_t);

impl fmt::Display for CodeName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        macro_rules! names {
            ($($name:ident)*) => {
                match self.0 {
                    $(ol_errc_t::$name => f.write_str(stringify!($name)),)*
                    ol_errc_t(number) => write!(f, "error code {number}"),
                }
            };
        }
        names! {
            OL_ERRC_SUCCESS OL_ERRC_UNKNOWN OL_ERRC_HOST_IO OL_ERRC_INVALID_BINARY
            OL_ERRC_INVALID_NULL_POINTER OL_ERRC_INVALID_ARGUMENT OL_ERRC_NOT_FOUND
            OL_ERRC_OUT_OF_RESOURCES OL_ERRC_INVALID_SIZE OL_ERRC_INVALID_ENUMERATION
            OL_ERRC_HOST_TOOL_NOT_FOUND OL_ERRC_INVALID_VALUE OL_ERRC_UNIMPLEMENTED
            OL_ERRC_UNSUPPORTED OL_ERRC_ASSEMBLE_FAILURE OL_ERRC_COMPILE_FAILURE
            OL_ERRC_LINK_FAILURE OL_ERRC_BACKEND_FAILURE OL_ERRC_UNINITIALIZED
            OL_ERRC_INVALID_NULL_HANDLE OL_ERRC_INVALID_PLATFORM OL_ERRC_INVALID_DEVICE
            OL_ERRC_INVALID_QUEUE OL_ERRC_INVALID_EVENT OL_ERRC_SYMBOL_KIND
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{CodeName, check};
    use crate::raw::{ol_errc_t, ol_error_struct_t};

    #[test]
    fn every_code_has_a_name() {
        for code in 0..ol_errc_t::OL_ERRC_LAST.0 {
            let name = CodeName(ol_errc_t(code)).to_string();
            assert!(name.starts_with("OL_ERRC_"), "{name}");
        }
    }

    #[test]
    fn an_unknown_code_without_details_still_displays() {
        let error = ol_error_struct_t { Code: ol_errc_t(99), Details: std::ptr::null() };
        // SAFETY: `error` is laid out as the library's are, and outlives the call.
        let error = unsafe { check(&error) }.unwrap_err();
        assert_eq!(error.to_string(), "no details (error code 99)");
    }
}
