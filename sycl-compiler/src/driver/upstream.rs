//! The bitcode of the crates that a kernel's crate depends on.

use std::cell::OnceCell;
use std::path::Path;
use std::{fs, io};

use object::read::archive::ArchiveFile;
use object::{Object, ObjectSection};

use super::invocation::Invocation;
use super::rehearsal::{self, Unit};

pub(crate) struct Upstream<'a> {
    host: &'a Invocation,
    work: &'a Path,
    units: OnceCell<Vec<Unit>>,
}

impl<'a> Upstream<'a> {
    pub(super) fn new(host: &'a Invocation, work: &'a Path) -> Self {
        Self { host, work, units: OnceCell::new() }
    }

    /// The modules of every crate called `name` that can be had. What cannot be had stays undefined,
    /// and is refused if a kernel turns out to need it.
    pub(crate) fn bitcode(&self, name: &str) -> Vec<Vec<u8>> {
        match name {
            "core" => self.core().unwrap_or_default(),
            // What these do not inline is allocation and I/O.
            "alloc" | "std" => Vec::new(),
            _ => {
                let units = self
                    .units
                    .get_or_init(|| rehearsal::rehearse(self.host, self.work).unwrap_or_default());
                let named = units.iter().filter(|unit| unit.invocation.crate_name == name);
                named.filter_map(|unit| self.compile(unit).ok()).collect()
            }
        }
    }

    /// The toolchain's libraries carry their bitcode, for link-time optimisation.
    fn core(&self) -> Option<Vec<Vec<u8>>> {
        let mut rustc = super::rustc(self.work).ok()?;
        let printed =
            rustc.args(self.host.for_device_pass()).arg("--print=target-libdir").output().ok()?;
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
    fn compile(&self, Unit { invocation, folder, environment }: &Unit) -> io::Result<Vec<u8>> {
        let metadata = invocation.metadata_file().ok_or(io::ErrorKind::NotFound)?;
        let (cached, built) =
            (metadata.with_extension("sycl.bc"), fs::metadata(&metadata)?.modified()?);
        if fs::metadata(&cached).and_then(|file| file.modified()).is_ok_and(|time| time >= built) {
            return fs::read(cached);
        }
        let fresh = self.work.join(invocation.stem()).with_extension("bc");
        let compiled = (super::rustc(self.work)?.current_dir(folder))
            .env_clear()
            .envs(environment.iter().cloned())
            .env(super::FOLDER_VARIABLE, self.work)
            // It names the rehearsal's job server, which is gone.
            .env_remove("CARGO_MAKEFLAGS")
            .args(invocation.for_device_pass())
            // An incremental build gives a symbol to every function that any profile would.
            .arg(format!("-Cincremental={}", self.work.join("incremental").display()))
            .arg(format!("--emit=llvm-bc={}", fresh.display()))
            .output()?;
        if !compiled.status.success() {
            return Err(io::Error::other("rustc failed"));
        }
        // Other crates' builds may be looking for it, so it appears whole.
        fs::rename(fresh, &cached)?;
        fs::read(cached)
    }
}
