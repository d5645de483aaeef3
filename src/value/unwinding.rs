//! Catching the panics of the user's code.

use std::any::Any;

/// The message of a caught panic.
pub(crate) fn panic_text(payload: &(dyn Any + Send)) -> &str {
    let text = payload.downcast_ref::<&str>().copied();
    let text = text.or_else(|| payload.downcast_ref::<String>().map(String::as_str));
    text.unwrap_or("a value that is not text")
}

/// Runs the user's code where the runtime cannot stop half way. Only the hook hears of a panic.
pub(crate) fn without_unwinding(code: impl FnOnce()) {
    // The payload's destructor could panic in turn.
    let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(code)).map_err(std::mem::forget);
}
