//! What one crate's earlier builds have left: each kernel's images, and where its dependencies' IR is.
//!
//! A file's name starts with a stamp of all outside the crate that its contents depend on. A cache that
//! cannot be read or written only costs time.

use std::cell::RefCell;
use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::{fmt, fs};

use super::Job;
use super::journal::{self, Entry};

/// A hash that is wide enough to stand for what it was made from.
#[derive(Clone, Copy)]
pub(crate) struct Digest([u64; 2]);

impl Digest {
    pub(crate) fn of(value: &impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        value.hash(&mut hasher);
        Self([0, 1].map(|half| {
            hasher.write_u8(half);
            hasher.finish()
        }))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}{:016x}", self.0[0], self.0[1])
    }
}

pub(crate) struct Cache {
    folder: PathBuf,
    scratch: PathBuf,
    stamp: String,
    used: RefCell<HashSet<PathBuf>>,
}

impl Cache {
    pub(crate) fn open(job: &Job) -> Self {
        // Cargo rebuilds a direct dependency whenever anything below it changes.
        let built = |file| fs::metadata(file).and_then(|file| file.modified()).ok();
        let dependencies: Vec<_> = job.host.dependency_files().map(built).collect();
        let inputs = (job.host.for_device_pass(), dependencies, &job.targets, job.compiler_stamp());
        let folder = job.scratch.with_file_name("cache");
        let _ = fs::create_dir_all(&folder);
        let stamp = Digest::of(&inputs).to_string();
        Self { folder, scratch: job.scratch.clone(), stamp, used: RefCell::default() }
    }

    pub(crate) fn images(&self, kernel: Digest) -> Option<Vec<Entry>> {
        let mut entries = journal::decode(&self.read(&format!("{kernel}.images"))?);
        entries.pop_if(|last| matches!(last, Entry::Finished))?;
        Some(entries)
    }

    pub(crate) fn keep_images(&self, kernel: Digest, images: &[Entry]) {
        let bytes: Vec<_> =
            images.iter().chain([&Entry::Finished]).flat_map(Entry::encode).collect();
        self.write(&format!("{kernel}.images"), &bytes);
    }

    pub(super) fn read(&self, name: &str) -> Option<Vec<u8>> {
        fs::read(self.path(name)).ok()
    }

    pub(super) fn write(&self, name: &str, bytes: &[u8]) {
        let partial = self.scratch.join(name);
        let _ = fs::write(&partial, bytes).and_then(|()| fs::rename(partial, self.path(name)));
    }

    fn path(&self, name: &str) -> PathBuf {
        let path = self.folder.join(format!("{}-{name}", self.stamp));
        self.used.borrow_mut().insert(path.clone());
        path
    }

    /// Deletes the images of kernels that are gone, and everything with another stamp.
    pub(crate) fn sweep(&self) {
        for file in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let name = file.file_name().to_string_lossy().into_owned();
            let is_gone = name.ends_with(".images") && !self.used.borrow().contains(&file.path());
            if is_gone || !name.starts_with(&self.stamp) {
                let _ = fs::remove_file(file.path());
            }
        }
    }
}
