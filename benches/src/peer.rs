//! Builds and runs the CUDA C++ versions.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::{self, Command, Stdio};
use std::{env, fmt, fs};

use sycl::prelude::*;

use crate::job::{Outcome, Plan};
use crate::timing::BATCHES;
use crate::{Result, jobs};

const FLAGS: [&str; 3] = ["-O3", "-arch=native", "-std=c++17"];

/// The compiled `peer.cu`, in a temporary folder.
pub(crate) struct Peer {
    folder: PathBuf,
    device: usize,
    release: String,
}

impl Peer {
    /// The inner error is why this machine can have no peer, which does not fail the run.
    pub(crate) fn build(device: &Device) -> Result<std::result::Result<Self, &'static str>> {
        if device.backend() != Backend::Cuda {
            return Ok(Err("this is not a CUDA device"));
        }
        let version = match Command::new("nvcc").arg("--version").output() {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Ok(Err("there is no `nvcc` on PATH"));
            }
            output => String::from_utf8(output?.stdout)?,
        };
        let release = version.split_once("release ").and_then(|(_, rest)| rest.split_once(','));
        let release = release.map_or("of unknown release", |(number, _)| number).to_owned();

        let folder = env::temp_dir().join(format!("sycl-benches-{}", process::id()));
        fs::create_dir(&folder).map_err(|error| format!("{}: {error}", folder.display()))?;
        let peer = Self { folder, device: device.index(), release };
        peer.compile()?;
        Ok(Ok(peer))
    }

    fn compile(&self) -> Result<()> {
        fs::write(self.folder.join("peer.cu"), include_str!("peer.cu"))?;
        fs::write(self.folder.join("harness.cuh"), include_str!("harness.cuh"))?;
        fs::create_dir(self.folder.join("jobs"))?;
        for job in jobs::ALL {
            fs::write(self.folder.join(format!("jobs/{}.cu", job.name)), job.cuda_source)?;
        }
        let mut nvcc = Command::new("nvcc");
        nvcc.current_dir(&self.folder).args(FLAGS).args(["peer.cu", "-o", "peer"]);
        stdout_of(&mut nvcc).map(drop)
    }

    pub(crate) fn run<T: bytemuck::Pod>(&self, job: &str, plan: Plan) -> Result<Outcome<T>> {
        let numbers = [self.device, plan.size, plan.launches, BATCHES].map(|n| n.to_string());
        let reply = stdout_of(Command::new(self.folder.join("peer")).arg(job).args(numbers))?;
        let (time, output) = reply.split_first_chunk().ok_or("the peer reported no time")?;
        Ok(Outcome {
            microseconds: f64::from_ne_bytes(*time),
            output: bytemuck::pod_collect_to_vec(output),
        })
    }
}

fn stdout_of(command: &mut Command) -> Result<Vec<u8>> {
    match command.stderr(Stdio::inherit()).output() {
        Ok(output) if output.status.success() => Ok(output.stdout),
        Ok(output) => Err(format!("{command:?} failed: {}", output.status).into()),
        Err(error) => Err(format!("{command:?} did not start: {error}").into()),
    }
}

impl fmt::Display for Peer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "nvcc {}, with {}", self.release, FLAGS.join(" "))
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        // A leftover in the temporary folder is not worth failing for.
        let _ = fs::remove_dir_all(&self.folder);
    }
}
