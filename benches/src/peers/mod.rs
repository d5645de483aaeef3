//! The peers, and what building them yields.

mod dpcpp;
pub(crate) mod library;
mod nvcc;
pub(crate) mod opencl;
pub(crate) mod program;
mod rayon;

use std::collections::HashMap;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Mutex;
use std::{env, fmt, fs, result, thread};

use serde::{Deserialize, Serialize};

use self::dpcpp::Icpx;
use self::nvcc::Nvcc;
use self::rayon::Cargo;
use crate::Result;
use crate::job::{Entry, Target};
use crate::threads::cores;
use crate::worker::{Card, Worker};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Peer {
    Cuda,
    Dpcpp,
    Rayon,
    OpenCl,
}

impl Peer {
    pub(crate) const OF_GPU: &[Self] = &[Self::Cuda];
    pub(crate) const OF_CPU: &[Self] = &[Self::Dpcpp, Self::Rayon];
    pub(crate) const OF_OPENCL: &[Self] = &[Self::OpenCl];

    /// The most that the geometric mean of the whole suite's ratios may be.
    pub(crate) fn mean_limit(self) -> Option<f64> {
        match self {
            Self::Cuda => Some(1.00),
            Self::Dpcpp => Some(0.70),
            Self::Rayon => None,
            Self::OpenCl => Some(1.25),
        }
    }

    /// The most that the worst of them may be.
    pub(crate) fn worst_limit(self) -> Option<f64> {
        (self != Self::OpenCl).then_some(Target::SUITE_WORST_LIMIT)
    }

    /// `worker` is the one that will run its builds.
    pub(crate) fn find(self, card: &Card, worker: &mut Worker) -> Result<Found<Box<dyn Compiler>>> {
        Ok(match self {
            Self::Cuda if !card.is_cuda => Err("this is not a CUDA device"),
            Self::Cuda => Nvcc::find()?.map(|nvcc| Box::new(nvcc) as _),
            Self::Dpcpp => Icpx::find()?.map(|icpx| Box::new(icpx) as _),
            Self::Rayon => Cargo::find()?.map(|cargo| Box::new(cargo) as _),
            // Our side has reached the driver, so it is an error if the peer cannot.
            Self::OpenCl => Ok(Box::new(worker.find_opencl(card)?)),
        })
    }
}

impl fmt::Display for Peer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Cuda => "CUDA C++",
            Self::Dpcpp => "DPC++",
            Self::Rayon => "rayon",
            Self::OpenCl => "OpenCL C",
        })
    }
}

/// The error is why this machine cannot have the peer, which does not fail the run.
pub(crate) type Found<T> = result::Result<T, &'static str>;

/// A peer's version of a job, ready to run.
#[derive(Clone, Deserialize, Serialize)]
pub(crate) enum Build {
    Library {
        path: PathBuf,
        function: String,
    },
    Program(PathBuf),
    /// The worker builds it, for the device at this position in the ICD loader's order.
    OpenCl {
        position: usize,
    },
}

/// A job's build, or why it did not compile.
pub(crate) type Built = result::Result<Build, String>;
pub(crate) type Builds = HashMap<&'static str, Built>;

/// It displays as its release and options. Its builds may last only as long as it does.
pub(crate) trait Compiler: fmt::Display {
    fn compile(&self, jobs: &[&'static Entry]) -> Builds;
}

fn compile_side_by_side(
    jobs: &[&'static Entry],
    compile: impl Fn(&Entry) -> Built + Sync,
) -> Builds {
    // The suite's jobs come first and include no large header, so they are started last.
    let waiting = Mutex::new(jobs.iter().rev());
    let next = || waiting.lock().unwrap().next();
    let builds = Mutex::new(HashMap::new());
    thread::scope(|scope| {
        for _ in 0..cores() {
            scope.spawn(|| {
                while let Some(job) = next() {
                    let built = compile(job);
                    builds.lock().unwrap().insert(job.name, built);
                }
            });
        }
    });
    builds.into_inner().unwrap()
}

fn run_to_success(compiler: &mut Command) -> result::Result<(), String> {
    match compiler.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(format!("{compiler:?} failed: {status}")),
        Err(error) => Err(format!("{compiler:?} did not start: {error}")),
    }
}

/// Where a program on `PATH` really is, behind any links.
fn locate(program: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).find_map(|it| it.join(program).canonicalize().ok())
}

/// A folder for builds that are kept between runs. Beside this program, `cargo clean` removes it.
fn cache(name: &str) -> Result<PathBuf> {
    let folder = env::current_exe()?.with_file_name("benches-peers").join(name);
    fs::create_dir_all(&folder).map_err(|error| format!("{}: {error}", folder.display()))?;
    Ok(folder)
}
