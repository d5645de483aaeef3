//! A path tracer whose kernel is written with `glam`. It checks that kernel on scenes whose
//! radiance is known exactly, and then renders a picture.

mod known_answers;
#[path = "../common/picture.rs"]
mod picture;
#[path = "../common/program.rs"]
mod program;
#[path = "../common/progress.rs"]
mod progress;
mod scene;
mod trace;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use glam::Vec3;
use sycl::prelude::*;

use program::{CommandLine, Result};
use scene::Scene;

const HELP: &str = "\
Checks a path tracer against exact answers, and renders a picture with it.

Usage: path_tracer [options]

  --width N      Pixels across; the picture is 16:9 [default: 960]
  --samples N    Paths for each pixel; four times as many halve the noise [default: 64]
  --output FILE  [default: path_tracer.png]
";

/// Short launches let the bar move, and keep a desktop's GPU responsive.
const SAMPLES_PER_LAUNCH: u32 = 8;

struct Options {
    width: usize,
    samples: u32,
    output: PathBuf,
}

fn main() -> ExitCode {
    program::main(HELP, parse, run)
}

fn parse(line: &mut CommandLine) -> Result<Options> {
    Ok(Options {
        width: line.number("--width", 960, 1..=8192)?,
        samples: line.number("--samples", 64, 1..=65_536)?,
        output: line.png("--output")?.unwrap_or("path_tracer.png".into()),
    })
}

fn run(Options { width, samples, output }: Options) -> Result {
    let queue = Queue::new()?;
    println!("Running on {}", queue.device());
    for case in known_answers::cases() {
        check(&queue, &case, samples.clamp(4, 256))?;
    }

    let height = (width * 9).div_ceil(16);
    let start = Instant::now();
    let radiance = render(&queue, &scene::still_life(), [height, width], samples)?;
    let elapsed = start.elapsed();
    if let Some(at) = radiance.iter().position(|pixel| !pixel.is_finite()) {
        return Err(format!("pixel {at} has the radiance {}", radiance[at]).into());
    }
    picture::save(&output, &Vec::from_iter(radiance.into_iter().map(develop)), width)?;
    println!(
        "Wrote {}: {width} x {height} pixels of {samples} paths each, rendered in {elapsed:.1?}",
        output.display()
    );
    Ok(())
}

/// Each pixel's mean radiance.
fn render(queue: &Queue, scene: &Scene, size: [usize; 2], samples: u32) -> Result<Vec<Vec3>> {
    let spheres = Buffer::from(&scene.spheres[..]);
    let sums = Buffer::<Vec3, 2>::zeroed(size)?;
    let bar = progress::bar("Tracing", samples.into());
    for first in (0..samples).step_by(SAMPLES_PER_LAUNCH as usize) {
        let end = samples.min(first + SAMPLES_PER_LAUNCH);
        let kernel = trace::add_samples(
            spheres.read(),
            scene.sky,
            scene.camera,
            first,
            end,
            sums.each_mut(),
        );
        queue.parallel_for(size, kernel)?.wait()?;
        bar.set_position(end.into());
    }
    Ok(sums.host_read()?.iter().map(|&sum| sum / samples as f32).collect())
}

fn check(queue: &Queue, case: &known_answers::Case, samples: u32) -> Result {
    let pixels = render(queue, &case.scene, [64, 64], samples)?;
    let mean = pixels.iter().sum::<Vec3>() / pixels.len() as f32;
    let (name, exact) = (case.name, case.radiance);
    // Five standard errors, or more.
    let allowed = 5.0 * (exact / (pixels.len() as f32 * samples as f32)).sqrt();
    if !mean.abs_diff_eq(Vec3::splat(exact), allowed) {
        return Err(
            format!("{name}: the radiance is {mean:.4}, not {exact:.4} ± {allowed:.4}").into()
        );
    }
    println!("{name}: {:.4} agrees with the exact {exact:.4} ± {allowed:.4}", mean.x);
    Ok(())
}

/// Rolls off the highlights as film does, and applies a display's gamma.
fn develop(radiance: Vec3) -> [u8; 3] {
    let exposed = 1.0 - (-1.5 * radiance).exp();
    (exposed.powf(1.0 / 2.2) * 255.0).round().to_array().map(|level| level as u8)
}
