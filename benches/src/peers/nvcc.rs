//! Builds the CUDA C++ versions.
//!
//! Each job is a shared library. So they compile side by side, share one CUDA context, and their
//! outputs are checked where they lie.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::{self, Command};
use std::{env, fmt, fs};

use super::{Build, Builds, Built, Compiler, Found, compile_side_by_side, locate, run_to_success};
use crate::job::Entry;
use crate::{Result, jobs};

const FLAGS: [&str; 3] = ["-O3", "-arch=native", "-std=c++17"];
/// Without `-Bsymbolic`, a job's functions could yield to others of the same name in the process.
const AS_LIBRARY: [&str; 3] = ["-shared", "-Xcompiler=-fPIC,-pthread", "-Xlinker=-Bsymbolic"];

/// `nvcc`, and a temporary folder with the sources.
pub(super) struct Nvcc {
    folder: PathBuf,
    release: String,
}

impl Nvcc {
    pub(super) fn find() -> Result<Found<Self>> {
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
        let nvcc = Self { folder, release };
        fs::write(nvcc.folder.join("harness.cuh"), include_str!("../harness.cuh"))?;
        fs::write(nvcc.folder.join("host.hpp"), include_str!("../host.hpp"))?;
        fs::create_dir(nvcc.folder.join("jobs"))?;
        // All of them, as one may include another.
        for job in jobs::ALL {
            if let Some(source) = job.cuda_source {
                fs::write(nvcc.folder.join(format!("jobs/{}.cu", job.name)), source)?;
            }
        }
        Ok(Ok(nvcc))
    }

    fn compile_one(&self, job: &Entry) -> Built {
        let name = job.name;
        let library = self.folder.join(format!("{name}.{}", env::consts::DLL_EXTENSION));
        let mut nvcc = Command::new("nvcc");
        nvcc.args(FLAGS).args(AS_LIBRARY).arg(format!("-DBENCHES_JOB={name}"));
        nvcc.arg(self.folder.join(format!("jobs/{name}.cu"))).arg("-o").arg(&library);
        nvcc.args(job.libraries.iter().map(|library| format!("-l{library}")));
        for folder in toolkit_libraries() {
            nvcc.arg(format!("-Xlinker=-rpath={}", folder.display()));
        }
        run_to_success(&mut nvcc)?;
        Ok(Build::Library { path: library, function: "run_job".into() })
    }
}

impl Compiler for Nvcc {
    fn compile(&self, jobs: &[&'static Entry]) -> Builds {
        compile_side_by_side(jobs, |job| self.compile_one(job))
    }
}

/// Where the toolkit may keep libraries such as cuBLAS, which the system's loader need not know.
fn toolkit_libraries() -> Vec<PathBuf> {
    let nvcc = locate("nvcc");
    let toolkit = nvcc.as_deref().and_then(|nvcc| nvcc.ancestors().nth(2));
    toolkit.into_iter().flat_map(|it| [it.join("lib64"), it.join("lib")]).collect()
}

impl fmt::Display for Nvcc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "nvcc {}, with {}", self.release, FLAGS.join(" "))
    }
}

impl Drop for Nvcc {
    fn drop(&mut self) {
        // A leftover in the temporary folder is not worth failing for.
        let _ = fs::remove_dir_all(&self.folder);
    }
}
