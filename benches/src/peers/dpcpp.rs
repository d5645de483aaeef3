//! Builds the versions in SYCL C++, for DPC++ on Intel's OpenCL CPU runtime.
//!
//! A job takes seconds to compile, so its build is kept under a hash of all that went into it.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fmt, fs};

use super::{Build, Builds, Compiler, Found, cache, compile_side_by_side, locate, run_to_success};
use crate::Result;
use crate::job::Entry;

/// The arithmetic of a kernel marked `fma`: exact division and square roots, and no reordering.
const FLAGS: [&str; 4] = ["-fsycl", "-O3", "-fp-model=precise", "-ffp-contract=fast"];
/// Without `-Bsymbolic`, a job's functions could yield to others of the same name in the process.
const AS_LIBRARY: [&str; 3] = ["-shared", "-fPIC", "-Wl,-Bsymbolic"];
const HEADERS: [(&str, &str); 2] =
    [("harness.hpp", include_str!("../harness.hpp")), ("host.hpp", include_str!("../host.hpp"))];

pub(super) struct Icpx {
    program: PathBuf,
    release: String,
}

impl Icpx {
    pub(super) fn find() -> Result<Found<Self>> {
        let Some(program) = locate("icpx") else { return Ok(Err("there is no `icpx` on PATH")) };
        let version = String::from_utf8(Command::new(&program).arg("--version").output()?.stdout)?;
        let release = version.split_whitespace().find(|word| word.starts_with(char::is_numeric));
        Ok(Ok(Self { release: release.unwrap_or("of unknown release").to_owned(), program }))
    }

    fn compile_one(&self, job: &Entry) -> Result<Build> {
        let source = job.dpcpp_source.ok_or("it has no `.cpp` twin")?;
        let inputs = (&self.program, &self.release, FLAGS, AS_LIBRARY, HEADERS, source);
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(inputs);
        let folder = cache(&format!("dpcpp/{}-{hash:016x}", job.name))?;
        let path = folder.join(job.name);
        if !path.exists() {
            // An interrupted build must not pass for a whole one.
            let unfinished = folder.join("unfinished");
            let source = write_sources(&folder, job.name, source)?;
            run_to_success(self.command(job).arg(source).arg("-o").arg(&unfinished))?;
            fs::rename(unfinished, &path)?;
        }
        Ok(if job.is_program {
            Build::Program(path)
        } else {
            Build::Library { path, function: "run_job".into() }
        })
    }

    fn command(&self, job: &Entry) -> Command {
        let mut icpx = Command::new(&self.program);
        // It warns that contraction departs from the precise model, which is the intention.
        icpx.args(FLAGS).arg("-Wno-overriding-option");
        if !job.is_program {
            icpx.args(AS_LIBRARY).arg(format!("-DBENCHES_JOB={}", job.name));
        }
        if let Some(toolkit) = self.program.ancestors().nth(2) {
            icpx.arg(format!("-Wl,-rpath,{}", toolkit.join("lib").display()));
        }
        icpx
    }
}

/// Returns the path of the job's own source.
fn write_sources(folder: &Path, name: &str, source: &str) -> Result<PathBuf> {
    fs::create_dir_all(folder.join("jobs"))?;
    for (header, text) in HEADERS {
        fs::write(folder.join(header), text)?;
    }
    let path = folder.join(format!("jobs/{name}.cpp"));
    fs::write(&path, source)?;
    Ok(path)
}

impl Compiler for Icpx {
    fn compile(&self, jobs: &[&'static Entry]) -> Builds {
        compile_side_by_side(jobs, |job| self.compile_one(job).map_err(|error| error.to_string()))
    }
}

impl fmt::Display for Icpx {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "DPC++ {}, with {}", self.release, FLAGS.join(" "))
    }
}
