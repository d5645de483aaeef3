//! Builds the crate of rayon versions, as one library for this machine's own CPU.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fmt};

use super::{Build, Builds, Compiler, Found, cache, run_to_success};
use crate::Result;
use crate::job::Entry;

const CRATE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/rayon");
const FLAG: &str = "-Ctarget-cpu=native";

pub(super) struct Cargo {
    release: String,
}

impl Cargo {
    pub(super) fn find() -> Result<Found<Self>> {
        if !Path::new(CRATE).exists() {
            return Ok(Err("its sources are not where this program was built"));
        }
        let version = match cargo().arg("--version").output() {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Ok(Err("there is no `cargo` on PATH"));
            }
            output => String::from_utf8(output?.stdout)?,
        };
        let release = version.split_whitespace().nth(1).unwrap_or("of unknown release");
        Ok(Ok(Self { release: release.to_owned() }))
    }
}

fn cargo() -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.current_dir(CRATE);
    cargo
}

fn compile_library() -> Result<PathBuf> {
    let folder = cache("rayon")?;
    let mut cargo = cargo();
    cargo.args(["rustc", "--quiet", "--locked", "--release", "--crate-type=cdylib"]);
    // This variable overrides every other source of flags, and reaches rayon itself too.
    run_to_success(cargo.arg("--target-dir").arg(&folder).env("CARGO_ENCODED_RUSTFLAGS", FLAG))?;
    Ok(folder.join(format!("release/{DLL_PREFIX}rayon_peer{DLL_SUFFIX}")))
}

impl Compiler for Cargo {
    fn compile(&self, jobs: &[&'static Entry]) -> Builds {
        if jobs.is_empty() {
            return Builds::new();
        }
        let library = compile_library().map_err(|error| error.to_string());
        let build = |job: &Entry| {
            Ok(Build::Library { path: library.clone()?, function: format!("run_{}", job.name) })
        };
        jobs.iter().map(|job| (job.name, build(job))).collect()
    }
}

impl fmt::Display for Cargo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "rayon on Rust {}, with {FLAG}", self.release)
    }
}

#[cfg(test)]
mod tests {
    use rayon_peer::{ALL, Request};

    use crate::jobs;
    use crate::peers::Peer;

    #[test]
    fn each_job_with_a_limit_against_rayon_has_a_version_that_passes_its_check() {
        for job in jobs::ALL {
            let version = ALL.iter().find(|(name, _)| *name == job.name);
            assert_eq!(version.is_some(), job.target(Peer::Rayon).is_some(), "{}", job.name);
            if let Some((name, run)) = version {
                let size = job.in_tests.size;
                let outcome =
                    run(Request { device: 0, size: size as u32, launches: 1, batches: 1 });
                let checked = (job.check)(size, bytemuck::cast_slice(&outcome.words));
                checked.unwrap_or_else(|error| panic!("{name}: {error}"));
            }
        }
    }
}
