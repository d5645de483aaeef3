//! Solves a sparse linear system by conjugate gradients: reductions whose results stay on the device,
//! in a recording.

mod market;
mod matrix;
#[path = "../common/program.rs"]
mod program;
#[path = "../common/progress.rs"]
mod progress;
mod solver;

use std::iter::zip;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use sycl::prelude::*;

use crate::matrix::Matrix;
use crate::program::{CommandLine, Result};
use crate::solver::Limits;

const HELP: &str = "\
Solves A x = b by conjugate gradients, for a b that is made from a known x.

Usage: conjugate_gradients [OPTIONS] [FILE]

FILE holds a symmetric, positive definite A in Matrix Market's coordinate format: real or integer,
general or symmetric. Without it, A is Poisson's equation on a square grid.

  --size N         points along that grid's side [default: 300]
  --tolerance T    stop once |b - A x| <= T |b| [default: 1e-10]
  --iterations N   give up after this many [default: 100000]
";

enum Source {
    File(PathBuf),
    Poisson { side: usize },
}

fn main() -> ExitCode {
    program::main(HELP, parse, run)
}

fn parse(line: &mut CommandLine) -> Result<(Source, Limits)> {
    let side = line.number("--size", 0, 1..=20_000)?;
    let limits = Limits {
        tolerance: line.number("--tolerance", 1e-10, 1e-14..=0.01)?,
        iterations: line.number("--iterations", 100_000, 1..=u32::MAX)?,
    };
    let source = match (line.file()?, side) {
        (Some(path), 0) => Source::File(path),
        (Some(path), _) => Err(format!("{path:?} has its own size, so leave out --size {side}"))?,
        (None, 0) => Source::Poisson { side: 300 },
        (None, _) => Source::Poisson { side },
    };
    Ok((source, limits))
}

fn run((source, limits): (Source, Limits)) -> Result {
    let matrix = match &source {
        Source::File(path) => market::read(path).map_err(|error| format!("{path:?}: {error}"))?,
        Source::Poisson { side } => Matrix::poisson(*side),
    };
    // Irregular, so that every eigenvector has a part in it.
    let known = Vec::from_iter((0..matrix.rows()).map(|row| (row as f64 * 0.618034).fract() + 0.5));
    let b = Vec::from_iter(matrix.times(&known)?);

    let queue = Queue::with_device(&Device::select(aspect_selector(&[Aspect::Fp64], &[]))?)?;
    println!("Device: {}", queue.device());
    println!("Matrix: {} rows, {} entries", matrix.rows(), matrix.values.len());

    let start = Instant::now();
    let (x, iterations) = solver::solve(&queue, &matrix, &b, limits)?;
    println!("Solved: {iterations} iterations in {:.3} s", start.elapsed().as_secs_f64());

    // The solver only updates its residual, so this one is independent of it.
    let residual = relative_distance(matrix.times(&x)?, &b);
    let error = relative_distance(x.into_iter(), &known);
    println!("Residual, computed on the host: {residual:.3e}");
    println!("Distance from the known solution: {error:.3e}");

    // The factor leaves room for rounding, by which the two residuals drift apart.
    let most_residual = 2.0 * limits.tolerance;
    check("the residual", residual, most_residual)?;
    match source {
        Source::Poisson { side } => {
            check("the distance", error, most_residual * matrix::poisson_condition(side))?;
        }
        // Only the condition number bounds the distance, and a file does not give that.
        Source::File(_) if error > limits.tolerance.sqrt() => {
            println!("Other vectors fit as well, so the matrix is singular or ill-conditioned");
        }
        Source::File(_) => {}
    }
    println!("Checked: the residual is within {most_residual:e}");
    Ok(())
}

fn relative_distance(found: impl Iterator<Item = f64>, expected: &[f64]) -> f64 {
    let squares: f64 = zip(found, expected).map(|(a, b)| (a - b) * (a - b)).sum();
    (squares / expected.iter().map(|b| b * b).sum::<f64>()).sqrt()
}

fn check(name: &str, value: f64, limit: f64) -> Result {
    if value <= limit {
        return Ok(());
    }
    Err(format!("{name} is {value:.3e}, above {limit:.3e}; if from rounding, raise --tolerance"))?
}
