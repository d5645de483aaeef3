//! The command line.

use std::path::PathBuf;

use sycl::Mechanism;

use crate::job::Entry;
use crate::peers::Peer;
use crate::{Result, jobs};

pub(crate) const USAGE: &str = "\
Usage: benches [OPTION]... [JOB]...
       benches --shapes | --cores | --checking

Times each job beside its peers, and fails if a result is wrong or a ratio is over its limit.
A GPU's peer is CUDA C++, which needs `nvcc` on PATH. The CPU's are DPC++, which needs `icpx`, and
rayon, which needs `cargo`. An OpenCL device's is OpenCL C, which needs only the driver.
`suite` stands for the suite's jobs. With no job named, all that have a peer run.

  --opencl N        On the device opencl:N, through direct and ur, beside OpenCL C
  --mechanism NAME  Only through liboffload, direct, ur or builtin (the CPU)
  --write FOLDER    Also write performance.md and .svg there; the name may end in -cpu or -opencl
  --once            Launch each side once and check nothing, for a profiler such as ncu
  --shapes          Instead, time the CPU over prime extents and short rows against round ranges
  --cores           Instead, time Mandelbrot on all of the CPU's cores against one
  --checking        Instead, time the CPU with SYCL_CHECK=1 against plain Rust
  --help            Print this";

/// The mechanisms that can reach a GPU, in the runtime's order of preference.
pub(crate) const GPU_MECHANISMS: [Mechanism; 2] = [Mechanism::Liboffload, Mechanism::Direct];
pub(crate) const OPENCL_MECHANISMS: [Mechanism; 2] = [Mechanism::Direct, Mechanism::Ur];

#[derive(Default)]
pub(crate) struct Options {
    named: Vec<&'static str>,
    suite: bool,
    /// The OpenCL device's number.
    pub(crate) opencl: Option<usize>,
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
                "--opencl" => options.opencl = Some(device_numbered(&value()?)?),
                "--mechanism" => options.mechanism = Some(mechanism_named(&value()?)?),
                "--write" => options.folder = Some(value()?.into()),
                "--once" => options.once = true,
                "--help" | "-h" => options.help = true,
                "suite" => options.suite = true,
                "--shapes" | "--cores" => {
                    return Err(format!("`{argument}` takes no other arguments").into());
                }
                option if option.starts_with('-') => {
                    return Err(format!("there is no option `{option}`; see `--help`").into());
                }
                name => options.named.push(Entry::named(name)?.name),
            }
        }
        if options.once && options.folder.is_some() {
            return Err("`--once` takes no times for `--write` to write; leave one out".into());
        }
        if let (Some(_), Some(mechanism)) = (options.opencl, options.mechanism)
            && !OPENCL_MECHANISMS.contains(&mechanism)
        {
            return Err(format!("{mechanism} reaches no OpenCL device; write direct or ur").into());
        }
        Ok(options)
    }

    /// The jobs to run on a device with these peers. The suite's come first.
    pub(crate) fn jobs(&self, peers: &[Peer]) -> Vec<&'static Entry> {
        let is_chosen = |job: &&Entry| {
            if self.named.is_empty() && !self.suite {
                return peers.iter().any(|&peer| job.target(peer).is_some());
            }
            self.named.contains(&job.name) || (self.suite && job.in_suite(peers))
        };
        let mut jobs: Vec<_> = jobs::ALL.iter().filter(is_chosen).collect();
        jobs.sort_by_key(|job| (!job.in_suite(peers), job.name));
        jobs
    }
}

fn device_numbered(number: &str) -> Result<usize> {
    number.parse().map_err(|_| {
        format!("`{number}` is not a device's number; `sycl-ls` shows each as opencl:N").into()
    })
}

fn mechanism_named(name: &str) -> Result<Mechanism> {
    let mut known = GPU_MECHANISMS.into_iter().chain([Mechanism::Ur, Mechanism::Builtin]);
    known.find(|mechanism| mechanism.to_string() == name).ok_or_else(|| {
        format!("there is no mechanism `{name}`; write liboffload, direct, ur or builtin").into()
    })
}
