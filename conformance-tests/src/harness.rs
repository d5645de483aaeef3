//! Collects the tests, and runs each on each device under a watchdog.

use std::panic::{self, Location};
use std::process::ExitCode;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use libtest_mimic::{Arguments, Completion, Failed, Trial};
use sycl::prelude::*;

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
    /// The test whose hang left the device unable to run anything.
    blocked_by: OnceLock<&'static str>,
}

pub(crate) fn run() -> sycl::Result<ExitCode> {
    let arguments = Arguments::from_args();
    let mut cases: Vec<&Case> = inventory::iter::<Case>().collect();
    cases.sort_by_key(|case| (case.module, case.name));

    let mut trials = Vec::new();
    for device in Device::all()? {
        let label = format!("{}_{}", device.backend(), device.index());
        eprintln!("{label} is {}", device.get_info::<info::device::Name>()?);
        let subject = Arc::new(Subject { device, blocked_by: OnceLock::new() });
        for &case in &cases {
            let area = case.module.split("::").nth(2).expect("tests live in `areas`");
            let (name, subject) = (format!("{label}::{area}::{}", case.name), subject.clone());
            trials.push(Trial::ignorable_test(name.clone(), move || subject.run(&name, case)));
        }
    }
    for skipped in Platform::skipped()? {
        eprintln!("not tested: {}", skipped.reason);
    }
    if trials.is_empty() {
        eprintln!("there is no device to test; check `SYCL_DEVICE_SELECTOR`");
        return Ok(ExitCode::FAILURE);
    }
    Ok(libtest_mimic::run(&arguments, trials).exit_code())
}

impl Subject {
    fn run(&self, name: &str, case: &Case) -> Result<Completion, Failed> {
        if let Some(culprit) = self.blocked_by.get() {
            return Err(format!("not run: the device is still stuck in `{culprit}`").into());
        }
        match self.watch(name, case.run) {
            Some(Ok(())) => Ok(Completion::Completed),
            Some(Err(Stop::Skipped(reason))) => Ok(Completion::ignored_with(reason)),
            Some(Err(Stop::Failed(error, place))) => Err(format!("{place}: {error:?}").into()),
            None => {
                // Otherwise every later test would wait out the watchdog too.
                if self.watch(name, run_anything).is_none() {
                    self.blocked_by.get_or_init(|| case.name);
                }
                Err(format!("`{name}` hung: it had not ended after {PATIENCE:?}").into())
            }
        }
    }

    /// Runs `test` on a thread of its own, which is abandoned if it hangs.
    fn watch(&self, name: &str, test: fn(&Queue) -> Outcome) -> Option<Outcome> {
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
        Some(thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload)))
    }
}

fn run_anything(queue: &Queue) -> Outcome {
    Ok(queue.fill(&Buffer::from([0]), 1)?.wait()?)
}
