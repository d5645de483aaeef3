//! The processes that run the jobs: this program again, once for each mechanism and for the peer.
//!
//! A process reaches a card through one mechanism only. Each lasts the whole run, as starting a
//! driver is slow, and answers each line of JSON on its input with one on its output.

use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::atomic::Ordering;
use std::{env, result};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sycl::Mechanism;
use sycl::prelude::*;

use crate::job::{Entry, Plan};
use crate::timing::{BATCHES, ONCE};
use crate::{Result, peer};

/// The argument that makes this program a worker.
pub(crate) const ARGUMENT: &str = "--worker";

/// Marks an answer, as a profiler or a driver may write to a worker's output too.
const ANSWER: &str = "sycl-benches answer: ";

#[derive(Deserialize, Serialize)]
enum Request {
    Describe,
    Run(Run),
}

#[derive(Deserialize, Serialize)]
pub(crate) struct Run {
    pub(crate) job: String,
    pub(crate) plan: Plan,
    /// Whether to launch just once, and check nothing.
    pub(crate) once: bool,
    /// The peer's library and device, if it is the peer's turn.
    pub(crate) peer: Option<(PathBuf, usize)>,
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
    process: Option<(Child, BufReader<ChildStdout>)>,
}

impl Worker {
    pub(crate) fn new(mechanism: Mechanism) -> Self {
        Self { mechanism, process: None }
    }

    pub(crate) fn describe(&mut self) -> Result<Card> {
        self.ask(&Request::Describe)
    }

    /// The microseconds a launch, if the result is right.
    pub(crate) fn run(&mut self, run: Run) -> Result<f64> {
        self.ask(&Request::Run(run))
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
    for line in io::stdin().lines() {
        match serde_json::from_str(&line?)? {
            Request::Describe => answer(describe())?,
            Request::Run(request) => answer(run(request))?,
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

fn run(Run { job, plan, once, peer }: Run) -> Result<f64> {
    let job = Entry::named(&job)?;
    let mut checked = |microseconds, output: &[u8]| {
        if !once {
            (job.check)(plan.size, output).map_err(|why| format!("the result is wrong: {why}"))?;
        }
        Ok(microseconds)
    };
    match peer {
        Some((library, device)) => {
            peer::run(&library, device, plan, if once { 0 } else { BATCHES }, &mut checked)
        }
        None => {
            ONCE.store(once, Ordering::Relaxed);
            (job.run)(&Queue::builder().in_order().build()?, plan, &mut checked)
        }
    }
}
