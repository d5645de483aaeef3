//! Ripples on a pond: the 2-D wave equation, with a slab of rows on each MPI rank's device.

mod halos;
#[path = "../../common/picture.rs"]
mod picture;
mod pond;
#[path = "../../common/program.rs"]
mod program;
mod ranks;
mod serial;
mod slab;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use mpi::collective::SystemOperation;
use mpi::topology::SimpleCommunicator;
use mpi::traits::*;
use sycl::prelude::*;

use pond::Pond;
use program::{CommandLine, Result};
use slab::Slab;

const HELP: &str = "\
Solves the 2-D wave equation on all ranks, and checks the field against a serial solver.

  mpiexec -n RANKS wave [options]

  --rows N, --columns N  the pond's cells (default 512 by 512)
  --steps N              steps of time (default 400)
  --output FILE          the picture (default wave.png)
  --checksum-only        do not gather the field on rank 0, so neither check nor draw it
";

/// Under `mpiexec` standard error is no terminal, so progress comes a line at a time.
const SECONDS_BETWEEN_REPORTS: u64 = 10;
/// A lone rank has no halos to wait for, and would run far ahead of its device.
const STEPS_BETWEEN_WAITS: usize = 64;

struct Options {
    pond: Pond,
    steps: usize,
    output: PathBuf,
    checksum_only: bool,
}

fn simulate(world: &SimpleCommunicator, options: &Options) -> Result {
    let Options { pond, steps, .. } = *options;
    let (rank, is_first) = (world.rank(), world.rank() == 0);
    let local_rank = world.split_shared(rank).rank() as usize;
    let device = Device::select(local_rank_selector(local_rank))?;
    let rows = pond.rows_of(rank, world.size());
    println!("Rank {rank} has rows {rows:?} on {device}");
    let queue = Queue::with_device(&device)?;
    let mut slab = Slab::new(queue.clone(), pond, rows)?;

    let (start, mut reports) = (Instant::now(), 1);
    for step in 1..=steps {
        slab.step(|field| halos::exchange(world, field))?;
        if step % STEPS_BETWEEN_WAITS == 0 {
            queue.wait()?;
        }
        if is_first && start.elapsed().as_secs() >= reports * SECONDS_BETWEEN_REPORTS {
            eprintln!("Step {step} of {steps}");
            reports += 1;
        }
    }
    let (own_checksum, own_peak) = slab.checksum_and_peak()?;
    let (mut checksum, mut peak) = (0u64, 0f32);
    world.all_reduce_into(&own_checksum, &mut checksum, SystemOperation::bitwise_xor());
    world.all_reduce_into(&own_peak, &mut peak, SystemOperation::max());
    if is_first {
        println!("{steps} steps took {:.1?}, and the highest ripple is {peak}", start.elapsed());
        println!("checksum {checksum:016x}");
    }

    if !options.checksum_only
        && let Some(field) = gather(world, pond, &slab)?
    {
        serial::check(pond, steps, &field, checksum, peak)?;
        println!("The field equals the serial solver's, bit for bit");
        draw(&options.output, pond, &field, peak)?;
    }
    Ok(())
}

/// The whole field, on rank 0. It goes row by row, as a message's length must fit an `i32`.
fn gather(world: &SimpleCommunicator, pond: Pond, slab: &Slab) -> Result<Option<Vec<f32>>> {
    let mut field = slab.heights()?.to_vec()?;
    if world.rank() != 0 {
        field.chunks(pond.columns).for_each(|row| world.process_at_rank(0).send(row));
        return Ok(None);
    }
    for rank in 1..world.size() {
        for _ in pond.rows_of(rank, world.size()) {
            field.extend(world.process_at_rank(rank).receive_vec::<f32>().0);
        }
    }
    Ok(Some(field))
}

fn draw(path: &Path, pond: Pond, field: &[f32], peak: f32) -> Result {
    let water = |height: &f32| [60.0, 130.0, 190.0].map(|it| (it + 150.0 * height / peak) as u8);
    picture::save(path, &Vec::from_iter(field.iter().map(water)), pond.columns)?;
    println!("Wrote {}", path.display());
    Ok(())
}

fn run(world: &SimpleCommunicator, options: Options) -> Result {
    // All ranks meet these two errors together, so each can simply return.
    let Options { pond: Pond { rows, columns }, steps, checksum_only, .. } = options;
    if !ranks::agree(world, [rows, columns, steps, checksum_only.into()]) {
        return Err("the ranks have different options; give them all the same".into());
    }
    let count = world.size() as usize;
    if rows < count {
        let fix = "give more rows, or start fewer ranks";
        return Err(
            format!("--rows is {rows}, but each of {count} ranks needs a row; {fix}").into()
        );
    }
    ranks::abort_all_on_failure(world, || simulate(world, &options));
    Ok(())
}

fn parse(line: &mut CommandLine) -> Result<Options> {
    Ok(Options {
        pond: Pond {
            rows: line.number("--rows", 512, 1..=1 << 24)?,
            columns: line.number("--columns", 512, 1..=1 << 24)?,
        },
        steps: line.number("--steps", 400, 0..=1_000_000_000)?,
        output: line.png("--output")?.unwrap_or_else(|| "wave.png".into()),
        checksum_only: line.flag("--checksum-only"),
    })
}

fn main() -> ExitCode {
    let universe = ranks::start();
    let (world, mut has_options) = (universe.world(), false);
    let code = program::main(HELP, parse, |options| {
        has_options = true;
        run(&world, options)
    });
    if !has_options {
        // Other ranks may have had a better command line, and be waiting to compare it.
        ranks::agree(&world, [0; 4]);
    }
    code
}
