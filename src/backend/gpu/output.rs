//! The text that a launch prints, which waits in pinned host memory until it has finished.

use std::io::{self, Write};

use super::device::Gpu;
use crate::backend::Address;
use crate::kernel::abi::{OUTPUT_CAPACITY, Output};
use crate::kernel::deferred_float;
use crate::value::error::Result;

/// One launch's memory for text.
pub(super) struct Printout(Address);

impl Printout {
    pub(super) fn new(device: &Gpu) -> Result<Self> {
        let unused = device.printouts.lock().pop();
        let printout =
            Self(unused.map_or_else(|| device.allocate_pinned(size_of::<Output>()), Ok)?);
        // SAFETY: the memory is the host's, and nobody else has it.
        unsafe { (&raw mut (*printout.address()).length).write(0) };
        Ok(printout)
    }

    pub(super) fn address(&self) -> *mut Output {
        self.0.0.cast()
    }

    /// Prints the text, and gives the memory back.
    ///
    /// # Safety
    ///
    /// The launch has finished.
    pub(super) unsafe fn show(self, device: &Gpu, kernel: &str) {
        // SAFETY: the launch wrote every byte that it counted and that there is room for.
        let (length, mut text) = unsafe {
            let length = (*self.address()).length as usize;
            let start = (&raw const (*self.address()).text).cast::<u8>();
            (length, std::slice::from_raw_parts(start, length.min(OUTPUT_CAPACITY)))
        };
        if length > OUTPUT_CAPACITY {
            text = &text
                [..text.iter().rposition(|&byte| byte == b'\n').map_or(text.len(), |at| at + 1)];
        }
        let expanded = deferred_float::expand(&String::from_utf8_lossy(text));
        // A closed output is no reason to fail a launch.
        let mut output = io::stdout().lock();
        let _ = output.write_all(expanded.as_bytes()).and_then(|()| output.flush());
        if length > text.len() {
            let _ = writeln!(
                io::stderr(),
                "sycl: kernel `{kernel}` printed {length} bytes, and a launch on {device} keeps \
                 {OUTPUT_CAPACITY}; print from fewer work-items to see it all"
            );
        }
        device.printouts.lock().push(self.0);
    }
}
