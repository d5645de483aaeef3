//! The time from a process's start to its first result, and on to its exit.
//!
//! Our program is this one again, so that it needs no build of its own. It carries all the other
//! jobs' kernels too, which can only count against it.

use std::env;
use std::process::Command;
use std::sync::atomic::Ordering;

use sycl::prelude::*;

use crate::Result;
use crate::job::{Job, Outcome, Plan, Target};
use crate::peers::program;
use crate::timing::BATCHES;

/// The argument that makes this program run [`first_result`] and nothing else.
pub(crate) const FIRST_RESULT: &str = "--first-result";
const COUNT: usize = 1024;
const VERDICT: &str = "right\n";

pub(crate) fn first_result() -> Result<()> {
    let queue = Queue::with_device(&Device::select(cpu_selector)?)?;
    let squares = Buffer::<u32>::zeroed(COUNT)?;
    let square = kernel!([square = squares.each_mut()] |i: Item| {
        *square = (i.id()[0] * i.id()[0]) as u32
    });
    queue.parallel_for(COUNT, square)?;
    if !squares.to_vec()?.into_iter().eq((0..COUNT as u32).map(|at| at * at)) {
        return Err("the squares are wrong".into());
    }
    print!("{VERDICT}");
    Ok(())
}

pub(super) struct Start;

impl Job for Start {
    const WORK: &str = "A process with one queue and one kernel";
    const AGAINST_DPCPP: Target = Target::own("DPC++", 0.05);
    const AGAINST_RAYON: Option<Target> = None;
    const IS_PROGRAM: bool = true;
    const ON_GPU: Plan = Self::ON_CPU;
    const ON_CPU: Plan = Plan { size: COUNT, launches: 1 };
    const IN_TESTS: Plan = Self::ON_CPU;
    type Output = u8;

    fn run(_: &Queue, plan: Plan) -> sycl::Result<Outcome<u8>> {
        let time = || {
            let mut this = Command::new(env::current_exe()?);
            program::time(this.arg(FIRST_RESULT), plan, BATCHES.load(Ordering::Relaxed))
        };
        time().map_err(|error| sycl::Error::new(sycl::Errc::Runtime, error.to_string()))
    }

    fn check(_: usize, output: &[u8]) -> Result<()> {
        if output != VERDICT.as_bytes() {
            return Err(format!("the program printed {:?}", String::from_utf8_lossy(output)).into());
        }
        Ok(())
    }
}
