//! The processes that run the jobs: this program again, once for each mechanism and for each peer.
//!
//! A process reaches a card through one mechanism only. Each lasts the whole run, as starting a
//! driver is slow, and answers each line of JSON on its input with one on its output.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::atomic::Ordering;
use std::{env, result};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sycl::Mechanism;
use sycl::prelude::*;

use crate::Result;
use crate::idle::wait_until_idle;
use crate::job::{Entry, Outcome, Plan};
use crate::peers::opencl::{Driver, Programs};
use crate::peers::{Build, library, program};
use crate::timing::BATCHES;

/// The argument that makes this program a worker.
pub(crate) const ARGUMENT: &str = "--worker";

/// Marks an answer, as a profiler or a driver may write to a worker's output too.
const ANSWER: &str = "sycl-benches answer: ";

#[derive(Deserialize, Serialize)]
enum Request {
    Describe,
    FindOpenCl(Card),
    Run(Run),
}

#[derive(Deserialize, Serialize)]
pub(crate) struct Run {
    pub(crate) job: String,
    pub(crate) plan: Plan,
    /// With none, the job launches just once, and nothing is checked.
    pub(crate) batches: usize,
    /// The peer's build and device, if it is a peer's turn.
    pub(crate) peer: Option<(Build, usize)>,
}

/// The device that a worker's queue is on.
#[derive(Clone, Deserialize, PartialEq, Serialize)]
pub(crate) struct Card {
    pub(crate) name: String,
    pub(crate) index: usize,
    pub(crate) is_gpu: bool,
    pub(crate) is_cuda: bool,
}

/// A worker, from outside. It starts on first need, and again after a crash.
pub(crate) struct Worker {
    pub(crate) mechanism: Mechanism,
    /// Those that it has in place of ours.
    variables: Vec<(&'static str, String)>,
    process: Option<(Child, BufReader<ChildStdout>)>,
}

impl Worker {
    pub(crate) fn new(mechanism: Mechanism, selector: Option<String>) -> Self {
        let variables = Vec::from_iter(selector.map(|it| ("SYCL_DEVICE_SELECTOR", it)));
        Self { mechanism, variables, process: None }
    }

    pub(crate) fn with(mut self, variable: &'static str, value: &str) -> Self {
        self.variables.push((variable, value.into()));
        self
    }

    pub(crate) fn describe(&mut self) -> Result<Card> {
        self.ask(&Request::Describe)
    }

    pub(crate) fn find_opencl(&mut self, card: &Card) -> Result<Driver> {
        self.ask(&Request::FindOpenCl(card.clone()))
    }

    /// The microseconds a launch, if the result is right.
    pub(crate) fn run(&mut self, run: Run) -> Result<f64> {
        self.ask(&Request::Run(run))
    }

    pub(crate) fn wait_until_idle(&self) -> Result<()> {
        self.process.as_ref().map_or(Ok(()), |(child, _)| wait_until_idle(child.id()))
    }

    fn ask<T: DeserializeOwned>(&mut self, request: &Request) -> Result<T> {
        let (mut child, mut output) = match self.process.take() {
            Some(process) => process,
            None => self.start()?,
        };
        let input = child.stdin.as_mut().expect("it is piped");
        // If this fails the worker has ended, which the read below finds.
        let _ = writeln!(input, "{}", serde_json::to_string(request)?);
        for line in (&mut output).lines() {
            let line = line?;
            if let Some((_, answer)) = line.split_once(ANSWER) {
                self.process = Some((child, output));
                return Ok(serde_json::from_str::<result::Result<T, String>>(answer)??);
            }
            eprintln!("{line}");
        }
        Err(format!("its process ended with {}", child.wait()?).into())
    }

    fn start(&self) -> Result<(Child, BufReader<ChildStdout>)> {
        let mut command = Command::new(env::current_exe()?);
        command.arg(ARGUMENT).env("SYCL_MECHANISM", self.mechanism.to_string());
        command.envs(self.variables.iter().cloned());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let output = BufReader::new(child.stdout.take().expect("it is piped"));
        Ok((child, output))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if let Some((mut child, mut output)) = self.process.take() {
            // The end of its input ends it. It has given all its answers, so errors change nothing.
            drop(child.stdin.take());
            let _ = io::copy(&mut output, &mut io::stderr());
            let _ = child.wait();
        }
    }
}

/// A worker, from inside.
pub(crate) fn serve() -> Result<()> {
    let mut opencl = None;
    for line in io::stdin().lines() {
        match serde_json::from_str(&line?)? {
            Request::Describe => answer(describe())?,
            Request::FindOpenCl(card) => answer(Driver::of(&card))?,
            Request::Run(request) => answer(run(request, &mut opencl))?,
        }
    }
    Ok(())
}

fn answer(result: Result<impl Serialize>) -> Result<()> {
    let answer = serde_json::to_string(&result.map_err(|error| error.to_string()))?;
    Ok(writeln!(io::stdout(), "{ANSWER}{answer}")?)
}

fn describe() -> Result<Card> {
    let device = Device::select(default_selector)?;
    Ok(Card {
        name: device.get_info::<info::device::Name>()?,
        index: device.index(),
        is_gpu: device.is_gpu(),
        is_cuda: device.backend() == Backend::Cuda,
    })
}

fn run(Run { job, plan, batches, peer }: Run, opencl: &mut Option<Programs>) -> Result<f64> {
    let job = Entry::named(&job)?;
    let check = job.checker(plan.size);
    let mut checked = |microseconds, output: &[u8]| {
        if batches == 0 { Ok(microseconds) } else { check(microseconds, output) }
    };
    BATCHES.store(batches, Ordering::Relaxed);
    match peer {
        Some((Build::Library { path, function }, device)) => {
            library::run(&path, &function, device, plan, batches, &mut checked)
        }
        Some((Build::Program(path), _)) => {
            let Outcome { microseconds, output } =
                program::time(&mut Command::new(path), plan, batches)?;
            checked(microseconds, &output)
        }
        Some((Build::OpenCl { position }, _)) => {
            let programs = opencl.take().map_or_else(|| Programs::open(position), Ok)?;
            opencl.insert(programs).run(job, plan, &mut checked)
        }
        None => (job.run)(&Queue::builder().in_order().build()?, plan, &mut checked),
    }
}
