//! Compares the device memory that NVIDIA's driver says is in use with what buffers hold, and fails if
//! it is more than 5% and 64 MiB above. Nothing else may be using the GPU.

use std::error::Error;
use std::ffi::{c_int, c_void};

use libloading::Library;
use sycl::interop::CudaDevice;
use sycl::prelude::*;
use sycl::random::Philox;

const MIB: usize = 1 << 20;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn free_bytes(device: CudaDevice) -> Result<usize> {
    type SetContext = unsafe extern "C" fn(*mut c_void) -> c_int;
    type GetInfo = unsafe extern "C" fn(*mut usize, *mut usize) -> c_int;
    let (mut free, mut total) = (0, 0);
    // SAFETY: the runtime has loaded the driver already, and these are the documented signatures.
    let statuses = unsafe {
        let driver = Library::new("libcuda.so.1")?;
        [
            driver.get::<SetContext>("cuCtxSetCurrent")?(device.context()),
            driver.get::<GetInfo>("cuMemGetInfo_v2")?(&raw mut free, &raw mut total),
        ]
    };
    if statuses == [0; 2] { Ok(free) } else { Err(format!("CUDA said {statuses:?}").into()) }
}

fn resident(queue: &Queue, bytes: usize) -> sycl::Result<Buffer<u8>> {
    let buffer = Buffer::zeroed(bytes)?;
    queue.fill(&buffer, 1).map(|_| buffer)
}

fn main() -> Result<()> {
    let queue = Queue::with_device(&Device::select(gpu_selector)?)?;
    let device = queue.device().native()?;
    // The context, and whatever the driver keeps for its first work, are there in any program.
    resident(&queue, 1)?.to_vec()?;
    let at_start = free_bytes(device)?;

    println!("| Buffers | They hold, MiB | In use, MiB | Limit, MiB |\n|---|--:|--:|--:|");
    let mut is_within_limits = true;
    let mut measure = |what: &str, buffers: &[Buffer<u8>]| {
        queue.wait()?;
        let held: usize = buffers.iter().map(|buffer| buffer.len()).sum();
        let (used, limit) =
            (at_start.saturating_sub(free_bytes(device)?), held / 20 * 21 + 64 * MIB);
        println!("| {what} | {} | {} | {} |", held / MIB, used / MIB, limit / MIB);
        is_within_limits &= used <= limit;
        Result::Ok(())
    };
    let many = |count, bytes| {
        (0..count).map(|_| resident(&queue, bytes)).collect::<sycl::Result<Vec<_>>>()
    };
    measure("20,000 of 1,000 bytes", &many(20_000, 1000)?)?;
    measure("1,000 of just over 1 MiB", &many(1000, MIB + 1)?)?;
    measure("1,000 of just over 2 MiB", &many(1000, 2 * MIB + 1)?)?;
    measure("8 of 1 GiB", &many(8, 1024 * MIB)?)?;

    let mut random = Philox::new(1, 0);
    let mut any = || {
        let bytes = (20.0 * random.uniform_f64() + 8.0).exp2() as usize;
        sycl::Result::Ok((random.next_u32() as usize, resident(&queue, bytes)?))
    };
    let mut mixed = (0..500).map(|_| Ok(any()?.1)).collect::<Result<Vec<_>>>()?;
    measure("500 of random sizes from 256 bytes to 256 MiB", &mixed)?;
    for _ in 0..3000 {
        let (at, buffer) = any()?;
        mixed[at % 500] = buffer;
    }
    measure("The same, after 3,000 were replaced", &mixed)?;
    mixed.truncate(250);
    measure("Half of those", &mixed)?;
    drop(mixed);
    measure("None", &[])?;

    // The pool keeps these, and must give them back for a buffer that needs all that there is.
    drop(many(20, 2 * MIB)?);
    let nearly_all = at_start - 8 * MIB;
    let mut most = many(nearly_all / (1024 * MIB), 1024 * MIB)?;
    most.push(resident(&queue, nearly_all % (1024 * MIB))?);
    measure("All that was free at the start, less 8 MiB", &most)?;
    if is_within_limits { Ok(()) } else { Err("more memory was in use than its limit".into()) }
}
