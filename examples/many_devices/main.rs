//! Spreads heat through a plate, with a band of its rows on each device.
//!
//! There is no code for halos. Each launch reads a window one row taller at both ends than the one
//! that it writes, and the runtime moves the rows that its device lacks.

mod devices;
#[path = "../common/picture.rs"]
mod picture;
#[path = "../common/program.rs"]
mod program;
#[path = "../common/progress.rs"]
mod progress;
mod serial;
mod traffic;

use std::ops;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use sycl::prelude::*;

use program::{CommandLine, Result};
use traffic::Traffic;

const HELP: &str = "\
Spreads heat through a plate on all devices at once, and checks the result against a serial solver.

  --rows N, --columns N  the plate's cells (default 768 by 1024)
  --steps N              steps of time (default 1000)
  --gpu-weight N         a GPU's rows for each row of another device (default 20)
  --every-backend        use hardware once for each backend that reaches it, not just once
  --output FILE          the picture (default many_devices.png)
";

/// The diffusivity, in cells squared a step. The scheme is stable up to a quarter.
const RATE: f32 = 0.24;
/// After these, each device has its part of both buffers.
const WARM_UP_STEPS: u64 = 2;
const STEPS_BETWEEN_WAITS: u64 = 64;

struct Options {
    rows: usize,
    columns: usize,
    steps: u64,
    gpu_weight: usize,
    every_backend: bool,
    output: PathBuf,
}

/// `now` has one more cell on each side than the launch.
#[sycl::kernel]
fn diffuse(item: Item<2>, now: View<f32, 2>, next: &mut f32) {
    let [row, column] = item.id().into();
    let (above, below) = (now[[row, column + 1]], now[[row + 2, column + 1]]);
    let (left, right) = (now[[row + 1, column]], now[[row + 1, column + 2]]);
    let centre = now[[row + 1, column + 1]];
    *next = centre + RATE * (above + below + left + right - 4.0 * centre);
}

/// One device's part of the plate.
struct Band {
    queue: Queue,
    rows: ops::Range<usize>,
}

impl Band {
    fn step(&self, now: &Window<f32, 2>, next: &Window<f32, 2>) -> sycl::Result<()> {
        let (ops::Range { start, end }, width) = (self.rows.clone(), now.range()[1]);
        let last = (end - 1).max(start + 1);
        // The edges come first, so that they travel to the neighbours while the interior runs.
        for rows in [start..start + 1, last..end, start + 1..last] {
            let from = now.slice([rows.start..rows.end + 2, 0..width])?;
            let to = next.slice([rows.start + 1..rows.end + 1, 1..width - 1])?;
            self.queue.parallel_for(to.range(), diffuse(from.read(), to.each_mut().no_init()))?;
        }
        Ok(())
    }
}

/// Gives each device one row, and shares out the rest by weight.
fn divide(devices: &[Device], &Options { rows, gpu_weight, .. }: &Options) -> Result<Vec<Band>> {
    let count = devices.len();
    let spare = rows.checked_sub(count).ok_or_else(|| {
        format!("--rows is {rows}, but each of {count} devices needs a row; give at least {count}")
    })?;
    let weight = |device: &Device| if device.is_gpu() { gpu_weight } else { 1 };
    let weight_before = |at: usize| devices[..at].iter().map(weight).sum::<usize>();
    let first_row = |at| at + spare * weight_before(at) / weight_before(count);
    let band = |(at, device)| {
        Ok(Band { queue: Queue::with_device(device)?, rows: first_row(at)..first_row(at + 1) })
    };
    devices.iter().enumerate().map(band).collect()
}

/// Hot discs in a cold frame, which is one cell wide and never changes.
fn first_plate(rows: usize, columns: usize) -> Result<Buffer<f32, 2>> {
    let plate = Buffer::zeroed([rows + 2, columns + 2])?;
    let mut cells = plate.slice([1..rows + 1, 1..columns + 1])?.host_write()?;
    for (row, cells) in cells.view_mut().rows_mut().enumerate() {
        for (column, cell) in cells.iter_mut().enumerate() {
            let x = 4.0 * column as f32 / columns as f32;
            let y = 3.0 * row as f32 / rows as f32;
            let is_hot = (x.fract() - 0.5).powi(2) + (y.fract() - 0.5).powi(2) < 0.02 * (x + y);
            *cell = if is_hot { 1.0 } else { 0.1 };
        }
    }
    Ok(plate)
}

fn glow(heat: f32) -> [u8; 3] {
    [0.0, 1.0, 2.0].map(|threshold| (255.0 * (3.0 * heat - threshold)) as u8)
}

fn run(options: Options) -> Result {
    let Options { rows, columns, steps, .. } = options;
    let traffic = Traffic::count()?;
    let bands = divide(&devices::choose(options.every_backend)?, &options)?;
    for Band { queue, rows } in &bands {
        println!("Rows {rows:?} are on {}", queue.device());
    }

    let mut now = first_plate(rows, columns)?;
    let mut next = Buffer::zeroed(now.range())?;
    let first = now.to_vec()?;
    let bar = progress::bar("devices", steps);
    let mut advance = |steps: u64| {
        for step in 1..=steps {
            bands.iter().try_for_each(|band| band.step(&now, &next))?;
            std::mem::swap(&mut now, &mut next);
            if step % STEPS_BETWEEN_WAITS == 0 || step == steps {
                bands.iter().try_for_each(|band| band.queue.wait())?;
            }
            bar.inc(1);
        }
        sycl::Result::Ok(())
    };
    let steady_steps = steps.saturating_sub(WARM_UP_STEPS);
    advance(steps - steady_steps)?;
    let (start, bytes_before) = (Instant::now(), traffic.bytes());
    advance(steady_steps)?;
    drop(bar);
    if steady_steps > 0 {
        let time = start.elapsed().div_f64(steady_steps as f64);
        let bytes = (traffic.bytes() - bytes_before) as f64 / steady_steps as f64;
        println!("Once warm, a step took {time:.1?} and moved {bytes} bytes");
    }

    let (found, expected) = (now.into_vec()?, serial::solve(first, columns + 2, RATE, steps));
    let wrong = found.iter().zip(&expected).filter(|(a, b)| a.to_bits() != b.to_bits()).count();
    if wrong > 0 {
        return Err(format!("{wrong} cells differ from the serial solver's").into());
    }
    println!("After {steps} steps the plate equals the serial solver's, bit for bit");
    picture::save(&options.output, &Vec::from_iter(found.into_iter().map(glow)), columns + 2)?;
    println!("Wrote {}", options.output.display());
    Ok(())
}

fn parse(line: &mut CommandLine) -> Result<Options> {
    Ok(Options {
        rows: line.number("--rows", 768, 1..=1 << 16)?,
        columns: line.number("--columns", 1024, 1..=1 << 16)?,
        steps: line.number("--steps", 1000, 0..=1_000_000_000)?,
        gpu_weight: line.number("--gpu-weight", 20, 1..=1000)?,
        every_backend: line.flag("--every-backend"),
        output: line.png("--output")?.unwrap_or_else(|| "many_devices.png".into()),
    })
}

fn main() -> ExitCode {
    program::main(HELP, parse, run)
}
