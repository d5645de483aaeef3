//! Small programs that a test runs in a process of their own, to see what they print and how they end.

use std::ffi::OsString;
use std::process::{Command, ExitCode};
use std::sync::LazyLock;
use std::{env, io};

use sycl::prelude::*;

/// Names the program that this process is to be, in place of the suite.
const VARIABLE: &str = "CONFORMANCE_PROGRAM";

/// As it was at the start. The OpenCL loader in CUDA's toolkit cuts `OCL_ICD_FILENAMES` short as it reads it.
static ENVIRONMENT: LazyLock<Vec<(OsString, OsString)>> =
    LazyLock::new(|| env::vars_os().collect());

pub(crate) struct Program {
    pub(crate) name: &'static str,
    pub(crate) main: fn() -> sycl::Result<()>,
}

inventory::collect!(Program);

/// Registers a function as a program's `main`.
macro_rules! program {
    ($(#[$attribute:meta])* fn $name:ident $($rest:tt)*) => {
        $(#[$attribute])*
        fn $name $($rest)*

        inventory::submit! { $crate::program::Program { name: stringify!($name), main: $name } }
    };
}
pub(crate) use program;

/// Runs the program that this process was started as, if it is one.
pub(crate) fn run_if_asked() -> Option<ExitCode> {
    let (_, name) = ENVIRONMENT.iter().find(|(variable, _)| variable == VARIABLE)?;
    let program = inventory::iter::<Program>().find(|program| program.name == name);
    let outcome = (program.expect("the program is registered").main)();
    Some(
        outcome
            .inspect_err(|error| eprintln!("{error:?}"))
            .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS),
    )
}

/// How a program ended.
#[derive(Debug)]
pub(crate) struct Ending {
    pub(crate) has_succeeded: bool,
    pub(crate) output: String,
    pub(crate) errors: String,
}

/// Runs a program with this value of `SYCL_DEVICE_SELECTOR`.
pub(crate) fn run_selecting(name: &str, selector: &str) -> Ending {
    let run = || -> io::Result<_> {
        let mut command = Command::new(env::current_exe()?);
        command.envs(ENVIRONMENT.iter().cloned());
        command.env(VARIABLE, name).env("SYCL_DEVICE_SELECTOR", selector);
        command.env_remove("ONEAPI_DEVICE_SELECTOR").output()
    };
    let ended = run().expect("the suite can start itself");
    let [output, errors] =
        [&ended.stdout, &ended.stderr].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
    Ending { has_succeeded: ended.status.success(), output, errors }
}

/// Runs a program whose only device is `queue`'s, and asserts that it succeeds.
#[track_caller]
pub(crate) fn run_on(queue: &Queue, name: &str) -> Ending {
    let ending = run_selecting(name, &format!("{}:{}", queue.backend(), queue.device().index()));
    assert!(ending.has_succeeded, "`{name}` failed: {}", ending.errors);
    ending
}
