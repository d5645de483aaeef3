//! What drivers have compiled, kept on disk between runs. Any failure here only costs time.
//!
//! An entry is one file: a checksum of the rest, the whole key, and the binary. It appears by a rename
//! and never changes, so processes need no lock.

use std::ffi::OsStr;
use std::fs::{self, DirBuilder, File};
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

const CAPACITY: u64 = 256 << 20;
/// Listing the folder is slow, so a process does that only when it has written this part of the capacity.
const PARTS: u64 = 16;
/// Only files with it are ever removed, since the folder may hold others.
const EXTENSION: &str = "syclbin";

pub(crate) struct Cache {
    folder: PathBuf,
    capacity: u64,
    /// The bytes that this process has written.
    written: AtomicU64,
}

/// Everything that a binary depends on.
pub(super) struct Key(Vec<u8>);

impl Key {
    pub(super) fn new(parts: &[&[u8]]) -> Self {
        let mut bytes = parts.len().to_le_bytes().to_vec();
        for part in parts {
            bytes.extend_from_slice(&part.len().to_le_bytes());
            bytes.extend_from_slice(part);
        }
        Self(bytes)
    }
}

fn hash(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish()
}

impl Cache {
    pub(crate) fn new(folder: PathBuf) -> Self {
        Self { folder, capacity: CAPACITY, written: AtomicU64::new(0) }
    }

    fn path(&self, key: &Key) -> PathBuf {
        self.folder.join(format!("{:016x}.{EXTENSION}", hash(&key.0)))
    }

    pub(super) fn find(&self, key: &Key) -> Option<Vec<u8>> {
        let (file, mut entry) = (File::open(self.path(key)).ok()?, Vec::new());
        (&file).take(self.capacity).read_to_end(&mut entry).ok()?;
        let (checksum, rest) = entry.split_first_chunk()?;
        let binary =
            rest.strip_prefix(&key.0[..]).filter(|_| hash(rest).to_le_bytes() == *checksum)?;
        // The entries that have gone unused for longest are the first to go.
        let _ = file.set_modified(SystemTime::now());
        Some(binary.to_vec())
    }

    /// It asks for the `binary`, which may be slow to get, only if the folder can be written.
    pub(super) fn keep(&self, key: &Key, binary: impl FnOnce() -> Option<Vec<u8>>) {
        if let Err(cause) = self.write(key, binary) {
            tracing::info!(folder = %self.folder.display(), %cause, "a program could not be cached");
        }
    }

    fn write(&self, key: &Key, binary: impl FnOnce() -> Option<Vec<u8>>) -> io::Result<()> {
        static DRAFTS: AtomicU64 = AtomicU64::new(0);
        let mut builder = DirBuilder::new();
        // Entries are code that this user's programs run.
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&self.folder)?;
        // Containers share folders, and repeat process ids.
        let time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let (id, count) = (process::id(), DRAFTS.fetch_add(1, Ordering::Relaxed));
        let draft = self.folder.join(format!("draft-{id}-{count}-{time}.{EXTENSION}"));
        let mut file = File::create_new(&draft)?;
        let finish = || -> io::Result<u64> {
            let binary = binary().ok_or_else(|| io::Error::other("the driver gives no binary"))?;
            let rest = [&key.0[..], &binary].concat();
            if rest.len() as u64 > self.capacity / PARTS {
                return Err(io::ErrorKind::FileTooLarge.into());
            }
            file.write_all(&hash(&rest).to_le_bytes())?;
            file.write_all(&rest)?;
            fs::rename(&draft, self.path(key))?;
            Ok((size_of::<u64>() + rest.len()) as u64)
        };
        let bytes = finish().inspect_err(|_| _ = fs::remove_file(&draft))?;
        let (before, part) =
            (self.written.fetch_add(bytes, Ordering::Relaxed), self.capacity / PARTS);
        if before == 0 || before / part != (before + bytes) / part {
            self.trim(self.capacity - part)?;
        }
        Ok(())
    }

    /// Keeps the latest entries that fit in `room`. Drafts that a crash has left count as entries.
    fn trim(&self, mut room: u64) -> io::Result<()> {
        let paths = fs::read_dir(&self.folder)?.flatten().map(|entry| entry.path());
        let own = paths.filter(|path| path.extension() == Some(OsStr::new(EXTENSION)));
        let mut entries = Vec::from_iter(own.filter_map(|path| {
            let about = path.symlink_metadata().ok()?;
            Some((about.modified().ok()?, about.len(), path))
        }));
        entries.sort();
        while let Some((_, bytes, _)) = entries.pop_if(|(_, bytes, _)| *bytes <= room) {
            room -= bytes;
        }
        for (.., path) in entries {
            // Another process may have been quicker.
            let _ = fs::remove_file(path);
        }
        Ok(())
    }
}
