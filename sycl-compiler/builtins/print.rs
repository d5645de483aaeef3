//! Adds text to the launch's output, which the host prints when the launch has finished.

use core::sync::atomic::{AtomicU64, Ordering};

use crate::abi::OUTPUT_CAPACITY;
use crate::report::launch_header;

#[unsafe(export_name = "sycl.print")]
fn print(text: &[u8]) {
    // SAFETY: the runtime gives an output to the launches of every image that calls this. The bytes
    // that the addition claims are this work-item's alone, and the host reads them after the launch.
    unsafe {
        let output = (*launch_header().record).output;
        let length = AtomicU64::from_ptr(&raw mut (*output).length);
        let start = length.fetch_add(text.len() as u64, Ordering::Relaxed) as usize;
        let to = (&raw mut (*output).text).cast::<u8>();
        for at in 0..text.len().min(OUTPUT_CAPACITY.saturating_sub(start)) {
            to.add(start + at).write(*text.get_unchecked(at));
        }
    }
}
