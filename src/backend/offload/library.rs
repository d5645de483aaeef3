//! The one way into liboffload.
//!
//! Its error tables and program lists have no lock, so calls take turns here. A blocking call would
//! then stall every other thread, which is why waits poll and sleep instead.

use std::ffi::OsStr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use offload_sys::info::Key;
use offload_sys::{Library, LoadError, raw};
use parking_lot::Mutex;

use crate::backend::gpu::raw::CallError;

static TURN: Mutex<()> = Mutex::new(());
static IS_EXITING: AtomicBool = AtomicBool::new(false);

/// How long exit waits for another thread to come out of the library.
const EXIT_PATIENCE: Duration = Duration::from_secs(10);

/// One of liboffload's handles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Handle<Pointer>(pub(super) Pointer);

// SAFETY: liboffload's handles are tied to no thread, and calls that use them take turns.
unsafe impl<T> Send for Handle<*mut T> {}
// SAFETY: as above.
unsafe impl<T> Sync for Handle<*mut T> {}

pub(super) struct Offload(Library);

impl Offload {
    /// Loads the library. It is never shut down or unloaded.
    pub(super) fn open(path: &OsStr) -> Result<&'static Self, LoadError> {
        // SAFETY: this is liboffload's soname, or what the user says is liboffload.
        Ok(Box::leak(Box::new(Self(unsafe { Library::open(path) }?))))
    }

    /// Starts every plugin and device.
    pub(super) fn init(&self) -> Result<(), CallError> {
        /// The library and the drivers die during exit, while other threads may still be running.
        extern "C" fn close_the_door() {
            IS_EXITING.store(true, Ordering::SeqCst);
            drop(TURN.try_lock_for(EXIT_PATIENCE));
        }
        // SAFETY: `olInit` takes nothing.
        let result = unsafe { self.call("olInit", |api| api.olInit()) };
        // SAFETY: the handler cannot unwind. Registered after the drivers', it runs before them.
        unsafe { libc::atexit(close_the_door) };
        result
    }

    fn take_turn<T>(
        &self,
        function: &'static str,
        call: impl FnOnce(&Library) -> Result<T, offload_sys::Error>,
    ) -> Result<T, CallError> {
        let name = || function.trim_start_matches("offload_sys::info::");
        let _turn = TURN.lock();
        if IS_EXITING.load(Ordering::SeqCst) {
            return Err(CallError::exiting(name()));
        }
        call(&self.0).map_err(|error| CallError { function: name(), cause: error.to_string() })
    }

    /// # Safety
    ///
    /// `call` returns the result of one call into the library.
    pub(super) unsafe fn call(
        &self,
        function: &'static str,
        call: impl FnOnce(&raw::Api) -> raw::ol_result_t,
    ) -> Result<(), CallError> {
        // SAFETY: the caller's promise.
        self.take_turn(function, |library| unsafe { offload_sys::check(call(library)) })
    }

    /// # Safety
    ///
    /// `handle` is live.
    pub(super) unsafe fn info<K: Key>(&self, handle: K::Handle) -> Result<K::Value, CallError> {
        let query = std::any::type_name::<K>();
        // SAFETY: the caller's promise.
        self.take_turn(query, |library| unsafe { library.info::<K>(handle) })
    }
}

/// Calls one of liboffload's functions through an [`Offload`]. It needs an `unsafe` block.
macro_rules! ol {
    ($offload:expr, $function:ident($($argument:expr),* $(,)?)) => {
        $offload.call(stringify!($function), |api| api.$function($($argument),*))
    };
}
pub(super) use ol;
