//! Collects the tests, and runs each on each device under a watchdog.

use std::panic::Location;
use std::process::ExitCode;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use clap::Parser;
use libtest_mimic::{Completion, Trial};
use sycl::prelude::*;

use crate::options::Options;
use crate::report::{Record, Report, Status};

/// Far more than any test needs on a loaded machine.
const PATIENCE: Duration = Duration::from_secs(120);

/// How a test ends, unless an assertion panics.
pub(crate) type Outcome<T = ()> = Result<T, Stop>;

/// Why a test ended early.
pub(crate) enum Stop {
    Skipped(&'static str),
    Failed(Error, &'static Location<'static>),
}

impl From<Error> for Stop {
    #[track_caller]
    fn from(error: Error) -> Self {
        Self::Failed(error, Location::caller())
    }
}

pub(crate) struct Case {
    pub(crate) module: &'static str,
    pub(crate) name: &'static str,
    pub(crate) run: fn(&Queue) -> Outcome,
}

inventory::collect!(Case);

/// Registers a test. It is given a new out-of-order queue on the device under test.
macro_rules! case {
    ($(#[$attribute:meta])* fn $name:ident $($rest:tt)*) => {
        $(#[$attribute])*
        fn $name $($rest)*

        inventory::submit! {
            $crate::harness::Case { module: module_path!(), name: stringify!($name), run: $name }
        }
    };
}
pub(crate) use case;

/// A device under test.
struct Subject {
    device: Device,
    label: String,
    /// The test whose hang left the device unable to run anything.
    blocked_by: OnceLock<&'static str>,
}

pub(crate) fn run() -> ExitCode {
    run_with(&Options::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::FAILURE
    })
}

fn run_with(options: &Options) -> Result<ExitCode, Box<dyn std::error::Error>> {
    let outputs = options.open_outputs()?;
    let mut cases: Vec<&Case> = inventory::iter::<Case>().collect();
    cases.sort_by_key(|case| (case.module, case.name));

    let (mut devices, mut trials) = (Vec::new(), Vec::new());
    let (sender, records) = mpsc::channel();
    for device in Device::all()? {
        let label = format!("{}_{}", device.backend(), device.index());
        let name = device.get_info::<info::device::Name>()?;
        eprintln!("{label} is {name}");
        devices.push((label.clone(), name));
        let subject = Arc::new(Subject { device, label, blocked_by: OnceLock::new() });
        trials.extend(cases.iter().map(|case| subject.clone().trial(case, sender.clone())));
    }
    for skipped in Platform::skipped()? {
        eprintln!("not tested: {}", skipped.reason);
    }
    let code = if trials.is_empty() {
        eprintln!("there is no device to test; check `SYCL_DEVICE_SELECTOR`");
        ExitCode::FAILURE
    } else {
        libtest_mimic::run(&options.libtest, trials).exit_code()
    };

    let mut results: Vec<_> = records.try_iter().collect();
    // Tests end in any order.
    let place = |label: &String| devices.iter().position(|device| device.0 == *label);
    results.sort_by_key(|record| (place(&record.device), record.area, record.test));
    outputs.write(&Report { devices, results })?;
    Ok(code)
}

impl Subject {
    fn trial(self: Arc<Self>, case: &'static Case, records: Sender<Record>) -> Trial {
        let area = case.module.split("::").nth(2).expect("tests live in `areas`");
        let name = format!("{}::{area}::{}", self.label, case.name);
        Trial::ignorable_test(name.clone(), move || {
            let status = self.run(&name, case);
            let device = self.label.clone();
            let record = Record { device, area, test: case.name, status: status.clone() };
            records.send(record).expect("the receiver outlives the tests");
            match status {
                Status::Passed => Ok(Completion::Completed),
                Status::Failed(reason) => Err(reason.into()),
                Status::Skipped(reason) => Ok(Completion::ignored_with(reason)),
            }
        })
    }

    fn run(&self, name: &str, case: &Case) -> Status {
        if let Some(culprit) = self.blocked_by.get() {
            return Status::Failed(format!("not run: the device is still stuck in `{culprit}`"));
        }
        self.watch(name, case.run).unwrap_or_else(|| {
            // Otherwise every later test would wait out the watchdog too.
            if self.watch(name, run_anything).is_none() {
                self.blocked_by.get_or_init(|| case.name);
            }
            Status::Failed(format!("`{name}` hung: it had not ended after {PATIENCE:?}"))
        })
    }

    /// Runs `test` on a thread of its own, which is abandoned if it hangs.
    fn watch(&self, name: &str, test: fn(&Queue) -> Outcome) -> Option<Status> {
        let (alive, watchdog) = mpsc::channel::<()>();
        let device = self.device.clone();
        let body = move || {
            let _alive = alive;
            let queue = Queue::with_device(&device)?;
            test(&queue)?;
            // A failure that the test never looked at is a failure too.
            Ok(queue.wait()?)
        };
        let thread = thread::Builder::new().name(name.into()).spawn(body).expect("a new thread");
        if watchdog.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
            return None;
        }
        Some(match thread.join() {
            Ok(Ok(())) => Status::Passed,
            Ok(Err(Stop::Skipped(reason))) => Status::Skipped(reason),
            Ok(Err(Stop::Failed(error, place))) => Status::Failed(format!("{place}: {error:?}")),
            Err(payload) => {
                let text = payload.downcast_ref::<String>().map(String::as_str);
                let text = text.or(payload.downcast_ref().copied()).unwrap_or("no message");
                Status::Failed(format!("test panicked: {text}"))
            }
        })
    }
}

fn run_anything(queue: &Queue) -> Outcome {
    Ok(queue.fill(&Buffer::from([0]), 1)?.wait()?)
}
