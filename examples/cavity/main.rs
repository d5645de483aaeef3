//! The flow in a square cavity whose lid slides, by the lattice-Boltzmann method: a stencil in a
//! recording.

mod flow;
mod ghia;
mod lattice;
#[path = "../common/picture.rs"]
mod picture;
mod plot;
#[path = "../common/program.rs"]
mod program;
#[path = "../common/progress.rs"]
mod progress;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use sycl::prelude::*;

use crate::ghia::{TABLES, Table};
use crate::program::{CommandLine, Result};

const HELP: &str = "\
Finds the steady flow in a square cavity whose lid slides, checks it against Ghia, Ghia and Shin's
velocities, and draws its speed and streamlines.

Usage: cavity [OPTIONS]

  --reynolds N    100, 400 or 1000 [default: 100]
  --size N        cells along a side [default: 128]
  --tolerance T   how far a velocity may be from the published one, in lid speeds
                  [default: 0.015, or 0.025 for 1000]
  --output FILE   the picture [default: cavity.png]
";

struct Options {
    table: &'static Table,
    side: usize,
    tolerance: f32,
    output: PathBuf,
}

fn main() -> ExitCode {
    program::main(HELP, parse, run)
}

fn parse(line: &mut CommandLine) -> Result<Options> {
    let reynolds = line.number("--reynolds", 100, 100..=1000)?;
    let table = TABLES.iter().find(|table| table.reynolds == reynolds);
    let table = table.ok_or(format!("--reynolds is {reynolds}, but must be 100, 400 or 1000"))?;
    Ok(Options {
        table,
        tolerance: line.number("--tolerance", table.tolerance, 0.0..=1.0)?,
        side: line.number("--size", 128, 8..=8192)?,
        output: line.png("--output")?.unwrap_or("cavity.png".into()),
    })
}

fn run(Options { table, side, tolerance, output }: Options) -> Result {
    let queue = Queue::new()?;
    println!("Device: {}", queue.device());
    println!("Cavity: {side} x {side} cells, Reynolds number {}", table.reynolds);

    let start = Instant::now();
    let (flow, steps) = lattice::settle(&queue, side, table.reynolds.into())?;
    println!("Solved: {steps} steps in {:.3} s", start.elapsed().as_secs_f64());

    let width = (4 * side).min(768);
    picture::save(&output, &plot::draw(&flow, width), width)?;
    println!("Wrote {}", output.display());

    table.check(&flow, tolerance)
}
