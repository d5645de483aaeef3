//! The plain Rust form, in a process of its own: an environment variable turns the CPU's images off.

use std::cell::RefCell;
use std::env;
use std::error::Error;
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use sycl::{CpuCode, Queue};

use super::Case;
use super::trial::{Outcome, Trial};

/// Has the binary answer trials from its standard input.
pub(super) const ARGUMENT: &str = "--oracle";

pub(super) struct Oracle(RefCell<(Child, BufReader<ChildStdout>)>);

impl Oracle {
    pub(super) fn start() -> io::Result<Self> {
        let mut child = Command::new(env::current_exe()?)
            .arg(ARGUMENT)
            .env("SYCL_CPU_IMAGES", "none")
            .env("SYCL_DEVICE_SELECTOR", "native_cpu:*")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let answers = BufReader::new(child.stdout.take().expect("it is piped"));
        Ok(Self(RefCell::new((child, answers))))
    }

    pub(super) fn run(&self, number: usize, trial: &Trial) -> Result<Outcome, String> {
        let (child, answers) = &mut *self.0.borrow_mut();
        let mut ask = || -> Result<_, Box<dyn Error>> {
            let question = (number, &trial.rows, trial.uniform, &trial.armed);
            let line = serde_json::to_string(&question)? + "\n";
            child.stdin.as_mut().expect("it is piped").write_all(line.as_bytes())?;
            Ok(serde_json::from_str(&answers.lines().next().ok_or("it has ended")??)?)
        };
        ask().map_err(|error| format!("the plain form's process failed: {error}"))?
    }
}

pub(super) fn serve(cases: &[Case]) -> Result<(), Box<dyn Error>> {
    let queue = Queue::new()?;
    if !cases.iter().all(|case| matches!(case.cpu_code(&queue), Some(CpuCode::PlainRust { .. }))) {
        return Err("an image would be checked against itself".into());
    }
    for line in io::stdin().lines() {
        let (number, rows, uniform, armed): (usize, _, _, _) = serde_json::from_str(&line?)?;
        let case = cases.iter().find(|case| case.number == number).ok_or("no such kernel")?;
        let outcome = Trial { rows, uniform, armed }.run(case.launch, &queue);
        println!("{}", serde_json::to_string(&outcome)?);
    }
    Ok(())
}
