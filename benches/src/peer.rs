//! Builds the CUDA C++ versions, and calls them.
//!
//! Each job is a shared library. So they compile side by side, share one CUDA context, and their
//! outputs are checked where they lie.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::sync::Mutex;
use std::{env, fmt, fs, slice, thread};

use libloading::Library;

use crate::job::{Entry, Plan, Receiver};
use crate::threads::cores;
use crate::{Result, jobs};

const FLAGS: [&str; 3] = ["-O3", "-arch=native", "-std=c++17"];
/// Without `-Bsymbolic`, a job's functions could yield to others of the same name in the process.
const AS_LIBRARY: [&str; 3] = ["-shared", "-Xcompiler=-fPIC,-pthread", "-Xlinker=-Bsymbolic"];

/// `nvcc`, and a temporary folder with the sources.
pub(crate) struct Nvcc {
    folder: PathBuf,
    release: String,
}

impl Nvcc {
    /// `None` if there is none on `PATH`.
    pub(crate) fn find() -> Result<Option<Self>> {
        let version = match Command::new("nvcc").arg("--version").output() {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            output => String::from_utf8(output?.stdout)?,
        };
        let release = version.split_once("release ").and_then(|(_, rest)| rest.split_once(','));
        let release = release.map_or("of unknown release", |(number, _)| number).to_owned();

        let folder = env::temp_dir().join(format!("sycl-benches-{}", process::id()));
        fs::create_dir(&folder).map_err(|error| format!("{}: {error}", folder.display()))?;
        let nvcc = Self { folder, release };
        fs::write(nvcc.folder.join("harness.cuh"), include_str!("harness.cuh"))?;
        fs::create_dir(nvcc.folder.join("jobs"))?;
        // All of them, as one may include another.
        for job in jobs::ALL {
            fs::write(nvcc.folder.join(format!("jobs/{}.cu", job.name)), job.cuda_source)?;
        }
        Ok(Some(nvcc))
    }

    /// Each job's library, or why it did not compile.
    pub(crate) fn compile(&self, jobs: &[&'static Entry]) -> Libraries {
        // The suite's jobs come first and include no large header, so they are started last.
        let waiting = Mutex::new(jobs.iter().rev());
        let next = || waiting.lock().unwrap().next();
        let libraries = Mutex::new(HashMap::new());
        thread::scope(|scope| {
            for _ in 0..cores() {
                scope.spawn(|| {
                    while let Some(job) = next() {
                        let library = self.compile_one(job);
                        libraries.lock().unwrap().insert(job.name, library);
                    }
                });
            }
        });
        libraries.into_inner().unwrap()
    }

    fn compile_one(&self, job: &Entry) -> std::result::Result<PathBuf, String> {
        let name = job.name;
        let library = self.folder.join(format!("{name}.{}", env::consts::DLL_EXTENSION));
        let mut nvcc = Command::new("nvcc");
        nvcc.args(FLAGS).args(AS_LIBRARY).arg(format!("-DBENCHES_JOB={name}"));
        nvcc.arg(self.folder.join(format!("jobs/{name}.cu"))).arg("-o").arg(&library);
        nvcc.args(job.libraries.iter().map(|library| format!("-l{library}")));
        for folder in toolkit_libraries() {
            nvcc.arg(format!("-Xlinker=-rpath={}", folder.display()));
        }
        match nvcc.status() {
            Ok(status) if status.success() => Ok(library),
            Ok(status) => Err(format!("{nvcc:?} failed: {status}")),
            Err(error) => Err(format!("{nvcc:?} did not start: {error}")),
        }
    }
}

/// Where the toolkit may keep libraries such as cuBLAS, which the system's loader need not know.
fn toolkit_libraries() -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let nvcc = env::split_paths(&path).find_map(|it| it.join("nvcc").canonicalize().ok());
    let toolkit = nvcc.as_deref().and_then(|nvcc| nvcc.ancestors().nth(2));
    toolkit.into_iter().flat_map(|it| [it.join("lib64"), it.join("lib")]).collect()
}

pub(crate) type Libraries = HashMap<&'static str, std::result::Result<PathBuf, String>>;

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

#[repr(C)]
struct Request {
    device: u32,
    size: u32,
    launches: u32,
    batches: u32,
}

#[repr(C)]
struct Reply {
    microseconds: f64,
    output: *mut u8,
    bytes: usize,
}

/// Runs the job in `library`, which [`Nvcc`] built. A CUDA error ends the process.
pub(crate) fn run(
    library: &Path,
    device: usize,
    plan: Plan,
    batches: usize,
    receive: Receiver,
) -> Result<f64> {
    let request = Request {
        device: device.try_into()?,
        size: plan.size.try_into()?,
        launches: plan.launches.try_into()?,
        batches: batches.try_into()?,
    };
    // SAFETY: the library is one of our jobs, and `harness.cuh` gives it these two functions and
    // both structures. The output is `bytes` initialised bytes until it is freed.
    unsafe {
        // CUDA's runtime keeps the context alive for as long as it is loaded.
        let library = Box::leak(Box::new(Library::new(library).map_err(|it| format!("{it:?}"))?));
        let run_job = library.get::<unsafe extern "C" fn(Request) -> Reply>("run_job")?;
        let free_output = library.get::<unsafe extern "C" fn(*mut u8)>("free_output")?;
        let Reply { microseconds, output, bytes } = run_job(request);
        if output.is_null() {
            return Err("the job did not call `reply`".into());
        }
        let received = receive(microseconds, slice::from_raw_parts(output, bytes));
        free_output(output);
        received
    }
}
