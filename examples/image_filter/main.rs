//! Blurs a PNG or JPEG through local memory, and checks every pixel against a serial version.

mod blur;
mod file;
#[path = "../common/program.rs"]
mod program;
#[path = "../common/progress.rs"]
mod progress;
mod serial;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use sycl::prelude::*;

use file::Pixel;
use program::{CommandLine, Result};

const HELP: &str = "\
Gives a PNG or JPEG a Gaussian blur, and checks the result against a serial version.

Usage: image_filter FILE [options]

  --sigma X      The blur's standard deviation, in pixels [default: 3]
  --output FILE  [default: the input's name with -blurred.png, in this folder]

The PNG is upright, and keeps the input's grey or colour, opacity, depth and ICC profile.
";

struct Options {
    input: PathBuf,
    output: PathBuf,
    sigma: f32,
}

fn main() -> ExitCode {
    program::main(HELP, parse, run)
}

fn parse(line: &mut CommandLine) -> Result<Options> {
    let sigma = line.number("--sigma", 3.0, 0.3..=blur::MAX_SIGMA)?;
    let output = line.png("--output")?;
    let input = line.file()?.ok_or("name the PNG or JPEG to blur")?;
    let output = output.unwrap_or_else(|| {
        let mut name = input.file_stem().unwrap_or_default().to_owned();
        name.push("-blurred.png");
        name.into()
    });
    if same_file::is_same_file(&input, &output).unwrap_or(false) {
        return Err(format!("the output {output:?} is the input; give another --output").into());
    }
    Ok(Options { input, output, sigma })
}

fn run(Options { input, output, sigma }: Options) -> Result {
    let (format, pixels) =
        file::read(&input).map_err(|error| format!("cannot read {input:?}: {error}"))?;
    let (width, height) = (format.width as usize, format.height as usize);
    let queue = Queue::new()?;
    println!("Running on {}", queue.device());

    let start = Instant::now();
    let pixels = Buffer::from_vec(pixels, [height, width])?;
    let blurred = blur::blur(&queue, &pixels, sigma)?;
    println!("Blurred {width} x {height} pixels in {:.1?}", start.elapsed());

    check(&blurred, &serial::blur(&pixels.host_read()?, width, sigma), width)?;
    file::write(&output, format, &blurred)
        .map_err(|error| format!("cannot write {output:?}: {error}"))?;
    println!("Wrote {}", output.display());
    Ok(())
}

fn check(found: &[Pixel], expected: &[Pixel], width: usize) -> Result {
    for (at, (found, expected)) in found.iter().zip(expected).enumerate() {
        // Single precision may round a level the other way.
        if found.iter().zip(expected).any(|(a, b)| a.abs_diff(*b) > 1) {
            let (row, column) = (at / width, at % width);
            return Err(format!("row {row}, column {column} is {found:?}, not {expected:?}").into());
        }
    }
    println!("Every pixel agrees with the serial version, to 1 level in 65535");
    Ok(())
}
