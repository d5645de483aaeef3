//! Times a whole program from outside: from before it starts until after it has exited.

use std::process::{Command, Stdio};

use crate::Result;
use crate::batches::median_of_batches;
use crate::job::{Outcome, Plan};

/// Its output is what it printed the last time.
pub(crate) fn time(program: &mut Command, plan: Plan, batches: usize) -> Result<Outcome<u8>> {
    program.stderr(Stdio::inherit());
    let mut output = Vec::new();
    let microseconds = median_of_batches(batches, plan.launches, |launches| -> Result<()> {
        for _ in 0..launches {
            let ended = program.output()?;
            if !ended.status.success() {
                return Err(format!("{program:?} ended with {}", ended.status).into());
            }
            output = ended.stdout;
        }
        Ok(())
    })?;
    Ok(Outcome { microseconds, output })
}
