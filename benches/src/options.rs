//! The command line.

use std::path::PathBuf;

use sycl::Mechanism;

use crate::job::Entry;
use crate::{Result, jobs};

pub(crate) const USAGE: &str = "\
Usage: benches [OPTION]... [JOB]...

Times each job beside its peer in CUDA, and fails if a result is wrong or a ratio is over its limit.
`suite` stands for the suite's jobs. With no job named, all of them run.

  --mechanism NAME  Only through liboffload, direct or builtin (the CPU)
  --write FOLDER    Also write performance.md and performance.svg there
  --once            Launch each side once and check nothing, for a profiler such as ncu
  --help            Print this";

/// The mechanisms that can reach a GPU, in the runtime's order of preference.
pub(crate) const GPU_MECHANISMS: [Mechanism; 2] = [Mechanism::Liboffload, Mechanism::Direct];

#[derive(Default)]
pub(crate) struct Options {
    /// The suite's come first.
    pub(crate) jobs: Vec<&'static Entry>,
    pub(crate) mechanism: Option<Mechanism>,
    pub(crate) folder: Option<PathBuf>,
    pub(crate) once: bool,
    pub(crate) help: bool,
}

impl Options {
    pub(crate) fn parse(mut arguments: impl Iterator<Item = String>) -> Result<Self> {
        let mut options = Self::default();
        while let Some(argument) = arguments.next() {
            let mut value = || arguments.next().ok_or(format!("`{argument}` needs a value"));
            match argument.as_str() {
                "--mechanism" => options.mechanism = Some(mechanism_named(&value()?)?),
                "--write" => options.folder = Some(value()?.into()),
                "--once" => options.once = true,
                "--help" | "-h" => options.help = true,
                "suite" => options.jobs.extend(jobs::ALL.iter().filter(|job| job.target.in_suite)),
                option if option.starts_with('-') => {
                    return Err(format!("there is no option `{option}`; see `--help`").into());
                }
                name => options.jobs.push(Entry::named(name)?),
            }
        }
        if options.once && options.folder.is_some() {
            return Err("`--once` takes no times for `--write` to write; leave one out".into());
        }
        if options.jobs.is_empty() {
            options.jobs.extend(jobs::ALL);
        }
        options.jobs.sort_by_key(|job| (!job.target.in_suite, job.name));
        options.jobs.dedup_by_key(|job| job.name);
        Ok(options)
    }
}

fn mechanism_named(name: &str) -> Result<Mechanism> {
    let mut known = GPU_MECHANISMS.into_iter().chain([Mechanism::Builtin]);
    known.find(|mechanism| mechanism.to_string() == name).ok_or_else(|| {
        format!("there is no mechanism `{name}`; write liboffload, direct or builtin").into()
    })
}
