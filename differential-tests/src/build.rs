//! Builds a batch, again and again, until no kernel that the device compiler refuses is left in it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, io};

use serde_json::Value;

use crate::project::Batch;

/// A batch's binary, and what is missing from it.
#[derive(Debug)]
pub struct Built {
    /// It needs no other file.
    pub binary: PathBuf,
    /// The kernels that were left out, by number.
    pub refusals: BTreeMap<usize, Refusal>,
}

/// The device compiler's error for one kernel.
#[derive(Debug, PartialEq)]
pub struct Refusal {
    /// The text of the error.
    pub message: String,
    /// Whether the compiler failed, which is a bug however rare it is.
    pub is_crash: bool,
}

impl Batch {
    /// Writes the project and builds it. Cargo's progress goes to standard error.
    ///
    /// # Errors
    ///
    /// If the folder cannot be written, or the build fails for any reason but a refusal.
    pub fn build(&self) -> io::Result<Built> {
        let mut refusals = BTreeMap::new();
        loop {
            self.write(&refusals.keys().copied().collect())?;
            let output = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
                .args(["build", "--offline", "--keep-going", "--message-format=json"])
                .args(["--target-dir", "target"])
                .current_dir(&self.folder)
                .stderr(Stdio::inherit())
                .output()?;

            let (known, mut binary, mut errors) = (refusals.len(), None, String::new());
            for line in String::from_utf8_lossy(&output.stdout).lines() {
                let record: Value = serde_json::from_str(line)?;
                binary = record["executable"].as_str().map(PathBuf::from).or(binary);
                let diagnostic = &record["message"];
                if diagnostic["level"] == "error" {
                    match diagnostic["message"].as_str().and_then(Refusal::parse) {
                        Some(refusal) => refusals.extend([refusal]),
                        None => errors += diagnostic["rendered"].as_str().unwrap_or_default(),
                    }
                }
            }
            match binary {
                Some(binary) if output.status.success() => return Ok(Built { binary, refusals }),
                _ if errors.is_empty() && refusals.len() > known => {}
                _ => return Err(io::Error::other(format!("the batch does not build\n{errors}"))),
            }
        }
    }
}

impl Refusal {
    /// The kernel's number and the refusal, if this error is the device compiler's.
    fn parse(message: &str) -> Option<(usize, Self)> {
        let crashed_on = message.strip_prefix("the device compiler failed on ");
        let (number, _) =
            crashed_on.unwrap_or(message).strip_prefix("kernel `k")?.split_once('`')?;
        Some((
            number.parse().ok()?,
            Self { message: message.into(), is_crash: crashed_on.is_some() },
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::Refusal;

    #[test]
    fn refusals_crashes_and_other_errors_are_told_apart() {
        let parse = |message| Refusal::parse(message).map(|(number, it)| (number, it.is_crash));
        assert_eq!(parse("kernel `k12` (k12.rs:9) has a barrier"), Some((12, false)));
        assert_eq!(parse("the device compiler failed on kernel `k3` (k3.rs:9)"), Some((3, true)));
        assert_eq!(parse("cannot find function `k12` in this scope"), None);
    }
}
