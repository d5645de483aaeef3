//! Catches a kernel's panic with its location, and keeps it off standard error.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::backend::Launch;
use crate::value::axes::Axes;
use crate::value::error::Error;
use crate::value::unwinding::{panic_text, without_unwinding};

type Location = (String, u32, u32);

thread_local! {
    static IS_IN_KERNEL: Cell<bool> = const { Cell::new(false) };
    static LOCATION: Cell<Option<Location>> = const { Cell::new(None) };
}

/// The payload with which a work-item unwinds after its launch has failed.
pub(super) struct Cancelled;

/// Ends the running work-item, whose launch has failed with `error`.
pub(super) fn cancel(error: &Error) -> ! {
    if cfg!(panic = "abort") {
        panic!("{error}");
    }
    panic::resume_unwind(Box::new(Cancelled))
}

pub(super) struct Panic {
    pub(super) is_cancellation: bool,
    message: String,
    /// `None` if the program has since replaced the panic hook.
    location: Option<Location>,
}

/// Runs a kernel's code on one of the CPU device's threads.
pub(super) fn catch(kernel: impl FnOnce()) -> Result<(), Panic> {
    install_hook();
    // These threads run nothing else, so the flag never needs clearing.
    IS_IN_KERNEL.set(true);
    // What a failed launch was writing is marked as failed, so nobody sees it half done.
    panic::catch_unwind(AssertUnwindSafe(kernel)).map_err(|payload| {
        let (message, location) = (panic_text(&*payload).into(), LOCATION.take());
        let is_cancellation = payload.is::<Cancelled>();
        // Its destructor may panic too, which would free a group's memory under its waiting work-items.
        without_unwinding(|| drop(payload));
        LOCATION.take();
        Panic { is_cancellation, message, location }
    })
}

/// Only a hook learns where a panic happened. This one passes on every panic but a kernel's.
fn install_hook() {
    static INSTALLED: Once = Once::new();
    // With `panic = "abort"` nothing can be caught, and the message had better be printed.
    if cfg!(panic = "unwind") {
        INSTALLED.call_once(|| {
            let previous = panic::take_hook();
            panic::set_hook(Box::new(move |info| {
                let here = || info.location().map(|at| (at.file().into(), at.line(), at.column()));
                // A second panic before the first is caught ends the process, so it is shown.
                if !IS_IN_KERNEL.get() || LOCATION.replace(here()).is_some() {
                    previous(info);
                }
            }));
        });
    }
}

impl Panic {
    pub(super) fn into_error(self, launch: &Launch, position: Axes) -> Error {
        let source = &launch.kernel.attributes.source;
        let location =
            self.location.unwrap_or_else(|| (source.file.into(), source.line, source.column));
        launch.blame().panic(position, self.message, location)
    }
}

#[cfg(test)]
mod tests {
    use std::{panic, thread};

    #[test]
    fn nothing_unwinds_from_a_payloads_destructor() {
        struct Endless;
        impl Drop for Endless {
            fn drop(&mut self) {
                panic::panic_any(Endless);
            }
        }
        // The thread stays marked as a kernel's.
        let run = || super::catch(|| panic::panic_any(Endless)).err().map(|panic| panic.message);
        let outcome = thread::spawn(run).join().map_err(std::mem::forget);
        assert_eq!(outcome, Ok(Some("a value that is not text".into())));
    }
}
