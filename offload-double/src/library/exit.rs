//! The real library's tables and drivers die during exit, while other threads may still run.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// Long enough for a thread that is still polling to be caught at it.
const TEARDOWN: Duration = Duration::from_millis(2);

static IS_DEAD: AtomicBool = AtomicBool::new(false);

unsafe extern "C" {
    safe fn atexit(handler: extern "C" fn()) -> c_int;
}

/// Makes the library die when exit reaches the handlers that were registered as it started.
pub(super) fn watch() {
    extern "C" fn die() {
        IS_DEAD.store(true, Ordering::SeqCst);
        std::thread::sleep(TEARDOWN);
    }
    atexit(die);
}

/// Notes that a call of `function` is ending.
pub(super) fn check(function: &str) {
    if IS_DEAD.load(Ordering::SeqCst) {
        misuse!("{function} called during exit, when the library is gone");
    }
}
