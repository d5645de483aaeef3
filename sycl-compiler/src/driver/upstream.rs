//! The bitcode of the crates that a kernel's crate depends on.

use std::cell::OnceCell;
use std::path::PathBuf;
use std::{fs, io};

use object::read::archive::ArchiveFile;
use object::{Object, ObjectSection};

use super::Job;
use super::cache::Cache;
use super::rehearsal::{self, Unit};
use crate::invocation::SCRATCH_VARIABLE;

pub(crate) struct Upstream<'a> {
    job: &'a Job,
    cache: &'a Cache,
    units: OnceCell<Vec<Unit>>,
}

impl<'a> Upstream<'a> {
    pub(crate) fn new(job: &'a Job, cache: &'a Cache) -> Self {
        Self { job, cache, units: OnceCell::new() }
    }

    /// The modules of every crate called `name` that can be had. What cannot be had stays undefined,
    /// and is refused if a kernel turns out to need it.
    pub(crate) fn bitcode(&self, name: &str) -> Vec<Vec<u8>> {
        match name {
            "core" => self.core().unwrap_or_default(),
            // What these do not inline is allocation and I/O.
            "alloc" | "std" => Vec::new(),
            _ => self.dependency(name),
        }
    }

    fn dependency(&self, name: &str) -> Vec<Vec<u8>> {
        let list = format!("{name}.files");
        let read = |paths: &[u8]| -> Option<Vec<_>> {
            str::from_utf8(paths).ok()?.lines().map(|path| fs::read(path).ok()).collect()
        };
        if let Some(bitcode) = self.cache.read(&list).and_then(|paths| read(&paths)) {
            return bitcode;
        }
        let rehearse =
            || rehearsal::rehearse(&self.job.host, &self.job.scratch).unwrap_or_default();
        let units = self.units.get_or_init(rehearse);
        let named = units.iter().filter(|unit| unit.invocation.crate_name == name);
        let files: Vec<_> = named.map(|unit| self.compile(unit)).collect();
        let paths: String =
            files.iter().flatten().map(|file| format!("{}\n", file.display())).collect();
        if !units.is_empty() && files.iter().all(Result::is_ok) {
            self.cache.write(&list, paths.as_bytes());
        }
        files.iter().flatten().filter_map(|file| fs::read(file).ok()).collect()
    }

    /// The toolchain's libraries carry their bitcode, for link-time optimisation.
    fn core(&self) -> Option<Vec<Vec<u8>>> {
        let mut rustc = self.job.rustc().ok()?;
        let printed = rustc
            .args(self.job.host.platform_options())
            .arg("--print=target-libdir")
            .output()
            .ok()?;
        let is_core = |name: &str| name.starts_with("libcore-") && name.ends_with(".rlib");
        let mut files =
            fs::read_dir(String::from_utf8_lossy(&printed.stdout).trim_end()).ok()?.flatten();
        let archive =
            fs::read(files.find(|file| is_core(&file.file_name().to_string_lossy()))?.path())
                .ok()?;
        let members = ArchiveFile::parse(&*archive).ok()?.members().filter_map(|member| {
            let object = object::File::parse(member.ok()?.data(&*archive).ok()?).ok()?;
            Some(object.section_by_name(".llvmbc")?.data().ok()?.to_vec())
        });
        Some(members.collect())
    }

    /// Runs the device pass on a dependency, unless that has been done since Cargo last built it.
    fn compile(&self, Unit { invocation, folder, environment }: &Unit) -> io::Result<PathBuf> {
        let metadata = invocation.metadata_file().ok_or(io::ErrorKind::NotFound)?;
        let (cached, built) =
            (metadata.with_extension("sycl.bc"), fs::metadata(&metadata)?.modified()?);
        if fs::metadata(&cached).and_then(|file| file.modified()).is_ok_and(|time| time >= built) {
            return Ok(cached);
        }
        let scratch = &self.job.scratch;
        let fresh = scratch.join(invocation.stem()).with_extension("bc");
        let compiled = (self.job.rustc()?.current_dir(folder))
            .env_clear()
            .envs(environment.iter().cloned())
            .env(SCRATCH_VARIABLE, scratch)
            // It names the rehearsal's job server, which is gone.
            .env_remove("CARGO_MAKEFLAGS")
            .args(invocation.for_device_pass())
            // An incremental build gives a symbol to every function that any profile would.
            .arg(format!("-Cincremental={}", scratch.join("incremental").display()))
            // A path within `--emit` would end at its first comma.
            .args(["--emit=llvm-bc", "-o"])
            .arg(&fresh)
            .output()?;
        if !compiled.status.success() {
            return Err(io::Error::other("rustc failed"));
        }
        // Other crates' builds may be looking for it, so it appears whole.
        fs::rename(fresh, &cached)?;
        Ok(cached)
    }
}
