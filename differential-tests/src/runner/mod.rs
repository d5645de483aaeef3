//! What a batch's binary does: runs each kernel on every device, against its plain Rust form.

mod compare;
mod inputs;
mod oracle;
mod trial;

use std::collections::BTreeMap;
use std::env;
use std::error::Error;
use std::ops::Range;
use std::process::ExitCode;

use sycl::{CpuCode, Device, Queue, info};

pub use self::compare::{Agreed, Subject, compare};
pub use self::inputs::Row;
pub(crate) use self::inputs::{F32_COLUMNS, F64_COLUMNS, INTEGER_COLUMNS};
use self::oracle::Oracle;
pub use self::trial::{Arguments, Launch, Outcome, Trial};

/// Two warps and part of a third.
pub const GROUP_SIZE: usize = 72;
/// The work-items in a launch.
pub const ITEMS: usize = 2 * GROUP_SIZE;

/// One work-item's results: its trace, and its first four variables.
pub type Output = [u64; 5];

/// One of a batch's kernels.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    /// With the seed, it decides the kernel.
    pub number: usize,
    /// A device that lacks this size does not run it.
    pub sub_group_size: Option<usize>,
    /// Submits it.
    pub launch: Launch,
    /// Asks a device how it would run it.
    pub query: fn(&Device, &Arguments) -> Option<CpuCode>,
}

impl Case {
    fn cpu_code(&self, queue: &Queue) -> Option<CpuCode> {
        (self.query)(queue.device(), &Trial::default().arguments())
    }
}

/// Runs the kernels that the command line names, or all of them.
pub fn main(seed: u64, libraries: &[&[Case]]) -> ExitCode {
    let mut cases = libraries.concat();
    if env::args().nth(1).is_some_and(|argument| argument == oracle::ARGUMENT) {
        return conclude(oracle::serve(&cases).map(|()| 0));
    }
    let wanted = wanted().unwrap_or_default();
    cases.retain(|case| wanted.contains(&case.number));
    cases.sort_by_key(|case| case.number);
    if cases.is_empty() {
        eprintln!("no kernel to run\nusage: batch [NUMBER | FIRST END]");
        return ExitCode::from(2);
    }
    conclude(run(seed, &cases))
}

fn conclude(mismatches: Result<usize, Box<dyn Error>>) -> ExitCode {
    match mismatches {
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

/// Returns the number of mismatches.
fn run(seed: u64, cases: &[Case]) -> Result<usize, Box<dyn Error>> {
    let (oracle, mut mismatches) = (Oracle::start()?, 0);
    for device in Device::all()? {
        let queue = Queue::with_device(&device)?;
        mismatches += run_on(&queue, &oracle, seed, cases);
        mismatches += count_cpu_codes(&queue, cases);
    }
    Ok(mismatches)
}

/// Says how many of the kernels try the vectoriser, and why the rest do not. Returns how many crashed it.
fn count_cpu_codes(queue: &Queue, cases: &[Case]) -> usize {
    let (mut counts, mut crashes) = (BTreeMap::<_, usize>::new(), 0);
    for (case, code) in cases.iter().filter_map(|case| Some((case, case.cpu_code(queue)?))) {
        let kind = match code {
            CpuCode::Vectorized { instruction_set, .. } => {
                format!("vectorised for {instruction_set}")
            }
            CpuCode::Scalar { reason, .. } => format!("scalar, because {reason}"),
            CpuCode::PlainRust { reason, .. } if reason.contains("a bug in sycl") => {
                crashes += 1;
                format!("CRASH in kernel {}: {reason}", case.number)
            }
            other => format!("{other:?}"),
        };
        *counts.entry(kind).or_default() += 1;
    }
    counts.iter().for_each(|(kind, count)| println!("  {count} {kind}"));
    crashes
}

fn run_on(queue: &Queue, oracle: &Oracle, seed: u64, cases: &[Case]) -> usize {
    let (device, mut total, mut mismatches) = (queue.device(), Agreed::default(), 0);
    let sizes = device.get_info::<info::device::SubGroupSizes>().unwrap_or_default();
    let suits = |case: &&Case| case.sub_group_size.is_none_or(|size| sizes.contains(&size));
    let cases = Vec::from_iter(cases.iter().filter(suits).copied());
    for (done, &Case { number, launch, .. }) in cases.iter().enumerate() {
        if done > 0 && done.is_multiple_of(100) {
            println!("{device:?}: at kernel {number}");
        }
        match compare(seed, number, &|it| oracle.run(number, it), &|it| it.run(launch, queue)) {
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
