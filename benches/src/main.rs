//! Times kernels in safe Rust beside the same kernels in CUDA C++, and checks both results.
//!
//! `cargo run --release -p benches` runs every job; `cargo run --release -p benches -- dot nbody`
//! runs two. The binary carries the CUDA sources, so it can be moved to a machine with only `nvcc`.

mod inputs;
mod job;
mod jobs;
mod peer;
mod timing;

use std::env;
use std::process::ExitCode;

use sycl::prelude::*;

use crate::job::{Entry, Row};
use crate::peer::Peer;
use crate::timing::BATCHES;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::FAILURE
    })
}

fn run() -> Result<ExitCode> {
    let selected = select(env::args().skip(1))?;
    let queue = Queue::builder().in_order().build()?;
    let device = queue.device();
    println!("Device: {} ({})", device.get_info::<info::device::Name>()?, device.backend());
    let peer = Peer::build(device)?;
    match &peer {
        Ok(peer) => println!("Peer: {peer}"),
        Err(absent) => println!("Peer: none, as {absent}"),
    }
    if cfg!(debug_assertions) {
        println!("This is a debug build; add `--release` for times worth comparing");
    }
    println!("Times are for one launch, by the host's clock: the median of {BATCHES} batches\n");

    println!("| Job | Size | Rust, µs | nvcc, µs | Ratio |\n|---|--:|--:|--:|--:|");
    let mut status = ExitCode::SUCCESS;
    for Entry { name, compare, .. } in selected {
        match compare(&queue, peer.as_ref().ok()) {
            Ok(Row { size, ours, theirs: Some(theirs) }) => {
                println!("| {name} | {size} | {ours:.2} | {theirs:.2} | {:.2} |", ours / theirs);
            }
            Ok(Row { size, ours, theirs: None }) => println!("| {name} | {size} | {ours:.2} | | |"),
            // The other jobs still say something, so they run.
            Err(error) => {
                eprintln!("error: {name}: {error}");
                status = ExitCode::FAILURE;
            }
        }
    }
    Ok(status)
}

/// The jobs with these names, or all of them if there are no names.
fn select(names: impl ExactSizeIterator<Item = String>) -> Result<Vec<&'static Entry>> {
    if names.len() == 0 {
        return Ok(jobs::ALL.iter().collect());
    }
    let find = |name: String| {
        jobs::ALL.iter().find(|job| job.name == name).ok_or_else(|| {
            let known: Vec<_> = jobs::ALL.iter().map(|job| job.name).collect();
            format!("there is no job `{name}`; the jobs are {}", known.join(", ")).into()
        })
    };
    names.map(find).collect()
}
