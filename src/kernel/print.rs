//! Text from a kernel, in place of SYCL's `stream` (4.16).

use std::fmt::{self, Write};
use std::mem::MaybeUninit;

use super::deferred_float::{DEBUG, DISPLAY, LOWER_EXP, UPPER_EXP, double, single};
use super::intrinsics::{sycl_intrinsic_float_stand_ins, sycl_intrinsic_print};

/// Prints to standard output from a kernel, with the syntax of [`std::print!`].
///
/// See [`println!`](crate::println).
#[macro_export]
macro_rules! print {
    ($($format:tt)*) => {
        $crate::__private::print(::core::format_args!($($format)*), false)
    };
}

/// Prints a line to standard output from a kernel, with the syntax of [`std::println!`].
///
/// The text has appeared by the time the launch's event is complete. Up to 1,024 bytes of one call
/// stay together, and the order among work-items is unspecified. A GPU keeps 1 MiB of text a launch,
/// and says on standard error if there was more. There, each float counts as 35 bytes.
///
/// ```
/// # use sycl::prelude::*;
/// let greet = kernel!([] |i: Item| sycl::println!("{:?} of {:>3}", i.id(), i.range()[0]));
/// Queue::new()?.parallel_for(2, greet)?.wait()?;
/// # sycl::Result::Ok(())
/// ```
#[macro_export]
macro_rules! println {
    () => {
        $crate::print!("\n")
    };
    ($($format:tt)*) => {
        $crate::__private::print(::core::format_args!($($format)*), true)
    };
}

/// Text on its way out. The first `length` bytes are written.
struct Chunk {
    bytes: [MaybeUninit<u8>; 1024],
    length: usize,
}

impl Chunk {
    #[inline]
    fn flush(&mut self) {
        // SAFETY: that many bytes are written.
        sycl_intrinsic_print(unsafe { self.bytes[..self.length].assume_init_ref() });
        self.length = 0;
    }
}

impl Write for Chunk {
    #[inline]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        // A character, or a float's token, is never parted from itself.
        if text.len() > self.bytes.len() - self.length {
            self.flush();
        }
        for &byte in text.as_bytes() {
            if self.length == self.bytes.len() {
                self.flush();
            }
            self.bytes[self.length].write(byte);
            self.length += 1;
        }
        Ok(())
    }
}

/// What the macros expand to.
#[inline]
pub fn print(text: fmt::Arguments<'_>, ends_line: bool) {
    sycl_intrinsic_float_stand_ins(
        single::<DISPLAY>,
        single::<DEBUG>,
        single::<LOWER_EXP>,
        single::<UPPER_EXP>,
        double::<DISPLAY>,
        double::<DEBUG>,
        double::<LOWER_EXP>,
        double::<UPPER_EXP>,
    );
    let mut chunk = Chunk { bytes: [const { MaybeUninit::uninit() }; _], length: 0 };
    // Only a value's own formatting code can fail, and what it wrote until then is still shown.
    let _ = fmt::write(&mut chunk, text);
    if ends_line {
        let _ = chunk.write_str("\n");
    }
    chunk.flush();
}
