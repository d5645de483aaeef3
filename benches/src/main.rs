//! Times kernels in safe Rust beside their peers in CUDA C++, and checks both results.
//!
//! `cargo run --release -p benches` runs every job; `-- --help` lists the options. The binary
//! carries the CUDA sources, so it can be moved to a machine with only `nvcc`.

mod check;
mod inputs;
mod job;
mod jobs;
mod options;
mod peer;
mod report;
mod sides;
mod threads;
mod timing;
mod worker;

use std::process::ExitCode;
use std::time::Instant;
use std::{env, fs};

use crate::options::{Options, USAGE};
use crate::report::{Report, Row, chart};
use crate::sides::Sides;
use crate::timing::BATCHES;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<()> {
    if env::args().nth(1).as_deref() == Some(worker::ARGUMENT) {
        return worker::serve();
    }
    let options = Options::parse(env::args().skip(1))?;
    if options.help {
        println!("{USAGE}");
        return Ok(());
    }
    // Before the run, so that a bad path does not waste it.
    if let Some(folder) = &options.folder {
        fs::create_dir_all(folder).map_err(|error| format!("{}: {error}", folder.display()))?;
    }

    let start = Instant::now();
    let mut sides = Sides::start(&options)?;
    let setting = format!("Device: {}. Peer: {}.", sides.card.name, sides.describe_peer());
    println!("{setting}");
    if cfg!(debug_assertions) {
        println!("This is a debug build; add `--release` for times worth comparing.");
    }
    let mut report = Report { mechanisms: sides.mechanisms(), rows: Vec::new() };
    for job in options.jobs {
        eprintln!("{:5.1} s  {}", start.elapsed().as_secs_f64(), job.name);
        report.rows.push(sides.measure(job));
    }
    if options.once {
        let failed = report.rows.iter().any(Row::failed);
        return if failed { Err("a job failed".into()) } else { Ok(()) };
    }

    let table = report.table();
    println!("Times are for one launch, by the host's clock: the median of {BATCHES} batches.");
    print!("\n{table}");
    if let Some(folder) = &options.folder {
        let page = format!("{setting}\n\n{table}");
        for (name, text) in [("performance.md", page), ("performance.svg", chart(&report))] {
            let path = folder.join(name);
            fs::write(&path, text).map_err(|error| format!("{}: {error}", path.display()))?;
        }
    }
    if !report.passed() {
        return Err("a job failed or missed its limit; the table marks which".into());
    }
    Ok(())
}
