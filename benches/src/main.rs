//! Times kernels in safe Rust beside their peers, and checks every result.
//!
//! A GPU's peer is CUDA C++. The CPU's are SYCL C++ under DPC++, and rayon. An OpenCL device's is
//! OpenCL C, on the same driver.
//!
//! `cargo run --release -p benches` runs every job; `-- --help` lists the options. The binary
//! carries the C++ and OpenCL C sources, so it can be moved to a machine with only `nvcc`, `icpx`
//! or an OpenCL driver.

mod batches;
mod check;
mod idle;
mod inputs;
mod job;
mod jobs;
mod options;
mod peers;
mod report;
mod scaling;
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
    let arguments: Vec<_> = env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [worker::ARGUMENT] => worker::serve(),
        [jobs::FIRST_RESULT] => jobs::first_result(),
        ["--shapes"] => scaling::shapes(),
        ["--checking"] => scaling::checking(),
        ["--cores"] => scaling::cores(),
        _ => compare_with_peers(&Options::parse(arguments.into_iter())?),
    }
}

fn compare_with_peers(options: &Options) -> Result<()> {
    if options.help {
        println!("{USAGE}");
        return Ok(());
    }
    // Before the run, so that a bad path does not waste it.
    if let Some(folder) = &options.folder {
        fs::create_dir_all(folder).map_err(|error| format!("{}: {error}", folder.display()))?;
    }

    let start = Instant::now();
    let mut sides = Sides::start(options)?;
    let setting = sides.describe();
    println!("{setting}");
    if cfg!(debug_assertions) {
        println!("This is a debug build; add `--release` for times worth comparing.");
    }
    let mut report =
        Report { mechanisms: sides.mechanisms(), peers: sides.peers, rows: Vec::new() };
    for job in sides.jobs.clone() {
        eprintln!("{:5.1} s  {}", start.elapsed().as_secs_f64(), job.name);
        report.rows.push(sides.measure(job));
    }
    if options.once {
        let failed = report.rows.iter().any(Row::failed);
        return if failed { Err("a job failed".into()) } else { Ok(()) };
    }

    let table = report.table();
    println!("Times are for one launch, by the host's clock: {}.", sides.describe_times());
    print!("\n{table}");
    if let Some(folder) = &options.folder {
        let page = format!("{setting}\n\n{table}");
        for (extension, text) in [("md", page), ("svg", chart(&report))] {
            let path = folder.join(sides.file_stem()).with_extension(extension);
            fs::write(&path, text).map_err(|error| format!("{}: {error}", path.display()))?;
        }
    }
    if !report.passed() {
        return Err("a job failed or missed its limit; the table marks which".into());
    }
    Ok(())
}
