//! What a batch's binary does: runs each kernel on every device, against its plain Rust form.

mod compare;
mod inputs;

use std::env;
use std::ops::Range;
use std::process::ExitCode;

use sycl::{Device, Mechanism, Platform, Queue};

pub use self::compare::{Agreed, Arguments, Launch, Subject, compare};
pub use self::inputs::Row;
pub(crate) use self::inputs::{F32_COLUMNS, F64_COLUMNS, INTEGER_COLUMNS};

/// Two warps and part of a third.
pub const GROUP_SIZE: usize = 72;
/// The work-items in a launch.
pub const ITEMS: usize = 2 * GROUP_SIZE;

/// One work-item's results: its trace, and its first four variables.
pub type Output = [u64; 5];

/// A kernel, and its number.
pub type Case = (usize, Launch);

/// Runs the kernels that the command line names, or all of them.
pub fn main(seed: u64, libraries: &[&[Case]]) -> ExitCode {
    let wanted = wanted().unwrap_or_default();
    let mut cases = libraries.concat();
    cases.retain(|(number, _)| wanted.contains(number));
    cases.sort_by_key(|&(number, _)| number);
    if cases.is_empty() {
        eprintln!("no kernel to run\nusage: batch [NUMBER | FIRST END]");
        return ExitCode::from(2);
    }
    match run(seed, &cases) {
        Ok(0) => return ExitCode::SUCCESS,
        Ok(_) => {}
        Err(error) => eprintln!("error: {error}"),
    }
    ExitCode::FAILURE
}

fn wanted() -> Option<Range<usize>> {
    let numbers: Option<Vec<usize>> = env::args().skip(1).map(|word| word.parse().ok()).collect();
    match numbers?[..] {
        [] => Some(0..usize::MAX),
        [number] => Some(number..number.checked_add(1)?),
        [first, end] => Some(first..end),
        _ => None,
    }
}

/// A queue on the device that runs kernels as plain Rust.
///
/// # Errors
///
/// If `SYCL_DEVICE_SELECTOR` hides it.
pub fn oracle() -> sycl::Result<Queue> {
    let is_plain = |device: &Device| device.platform().mechanism() == Mechanism::Builtin;
    Queue::with_device(&Device::select(|device| if is_plain(device) { 0 } else { -1 })?)
}

/// Returns the number of mismatches.
fn run(seed: u64, cases: &[Case]) -> sycl::Result<usize> {
    let oracle = oracle()?;
    let mut devices = Device::all()?;
    devices.retain(|device| device != oracle.device());
    if devices.is_empty() {
        println!(
            "only the CPU is present, so no image is run: the plain form is checked against itself"
        );
        for skipped in Platform::skipped()? {
            println!("  skipped: {}", skipped.reason);
        }
        devices.push(oracle.device().clone());
    }
    let mut mismatches = 0;
    for device in devices {
        mismatches += run_on(&Queue::with_device(&device)?, &oracle, seed, cases);
    }
    Ok(mismatches)
}

fn run_on(queue: &Queue, oracle: &Queue, seed: u64, cases: &[Case]) -> usize {
    let (device, mut total, mut mismatches) = (queue.device(), Agreed::default(), 0);
    for (done, &(number, launch)) in cases.iter().enumerate() {
        if done > 0 && done.is_multiple_of(100) {
            println!("{device:?}: at kernel {number}");
        }
        match compare(seed, number, (launch, oracle), (launch, queue)) {
            Ok(Agreed { outputs, panics }) => {
                total = Agreed { outputs: total.outputs + outputs, panics: total.panics + panics };
            }
            Err(difference) => {
                mismatches += 1;
                println!(
                    "MISMATCH in kernel {number} of seed {seed} on {device:?}: {difference}\n  \
                     regenerate it: cargo run -p differential-tests -- --seed {seed} --first {number} --count 1 --out DIR"
                );
            }
        }
    }
    let (count, Agreed { outputs, panics }) = (cases.len(), total);
    println!(
        "{device:?}: {} of {count} kernels agree, over {outputs} launches that finish and {panics} that panic",
        count - mismatches
    );
    mismatches
}
