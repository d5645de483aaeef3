//! Builds a batch of random kernels into one binary, and says how many were refused.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;
use std::{env, fs, io};

use differential_tests::{Batch, Built};

const USAGE: &str = "usage: differential-tests --out DIR [--count 2000] [--seed 1] [--first 0]";

fn main() -> ExitCode {
    let Some(batch) = parse(env::args().skip(1)) else {
        eprintln!("{USAGE}");
        return ExitCode::from(2);
    };
    build(&batch).unwrap_or_else(|error| {
        eprintln!("error in `{}`: {error}", batch.folder.display());
        ExitCode::FAILURE
    })
}

fn parse(mut arguments: impl Iterator<Item = String>) -> Option<Batch> {
    let (mut seed, mut first, mut count, mut folder) = (1, 0usize, 2000, None);
    while let Some(option) = arguments.next() {
        let value = arguments.next()?;
        match option.as_str() {
            "--seed" => seed = value.parse().ok()?,
            "--first" => first = value.parse().ok()?,
            "--count" => count = value.parse().ok().filter(|&count| count > 0)?,
            "--out" => folder = Some(PathBuf::from(value)),
            _ => return None,
        }
    }
    Some(Batch { seed, numbers: first..first.checked_add(count)?, folder: folder? })
}

/// Fails if the compiler crashed, but leaves a binary with the other kernels even then.
fn build(batch: &Batch) -> io::Result<ExitCode> {
    let start = Instant::now();
    let Built { binary, refusals } = batch.build()?;
    let copy = batch.folder.join("batch");
    fs::copy(binary, &copy)?;

    for refusal in refusals.values() {
        println!("{}\n", refusal.message);
    }
    let (refused, count) = (refusals.len(), batch.numbers.len());
    let crashes = refusals.values().filter(|refusal| refusal.is_crash).count();
    let percent = 100.0 * refused as f64 / count as f64;
    println!("refused {refused} of {count} kernels ({percent:.2}%), {crashes} of them by crashing");
    println!("built {} in {:.0?}", copy.display(), start.elapsed());
    Ok(if crashes == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
