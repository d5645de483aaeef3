//! Calls a peer's version of a job in a shared library, whose output is checked where it lies.

use std::path::Path;
use std::slice;

use libloading::Library;

use crate::Result;
use crate::job::{Plan, Receiver};

#[repr(C)]
struct Request {
    device: u32,
    size: u32,
    launches: u32,
    batches: u32,
}

#[repr(C)]
struct Reply {
    microseconds: f64,
    output: *mut u8,
    bytes: usize,
}

/// Runs a job that a [`Compiler`](super::Compiler) built. An error in the peer ends the process.
pub(crate) fn run(
    library: &Path,
    function: &str,
    device: usize,
    plan: Plan,
    batches: usize,
    receive: Receiver,
) -> Result<f64> {
    let request = Request {
        device: device.try_into()?,
        size: plan.size.try_into()?,
        launches: plan.launches.try_into()?,
        batches: batches.try_into()?,
    };
    // SAFETY: the library is one of our peers, whose harness gives it these two functions and
    // both structures. The output is `bytes` initialised bytes until it is freed.
    unsafe {
        // CUDA's runtime keeps the context alive for as long as it is loaded, and the other peers
        // leave threads behind.
        let library = Box::leak(Box::new(Library::new(library).map_err(|it| format!("{it:?}"))?));
        let run_job = library.get::<unsafe extern "C" fn(Request) -> Reply>(function)?;
        let free_output = library.get::<unsafe extern "C" fn(*mut u8)>("free_output")?;
        let Reply { microseconds, output, bytes } = run_job(request);
        if output.is_null() {
            return Err("the job did not call `reply`".into());
        }
        let received = receive(microseconds, slice::from_raw_parts(output, bytes));
        free_output(output);
        received
    }
}
