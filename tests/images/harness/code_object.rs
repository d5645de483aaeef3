//! Reads dumped AMD code objects, with LLVM's tools.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{fmt, fs};

use super::tools::{is_installed, output_of};

const READELF: &str = "llvm-readelf-22";
const OBJDUMP: &str = "llvm-objdump-22";

static HAS_TOOLS: LazyLock<bool> =
    LazyLock::new(|| [READELF, OBJDUMP].iter().all(|tool| is_installed("llvm", tool)));

/// It is displayed as its file's path.
pub(crate) struct CodeObject {
    path: PathBuf,
    pub(crate) symbol: String,
    pub(crate) target: String,
    /// The ELF header, the dynamic symbols, the relocations and the kernel's metadata.
    pub(crate) headers: String,
    disassembly: String,
}

impl CodeObject {
    /// `None` if the tools are missing.
    pub(super) fn read_all(folder: &Path) -> Option<Vec<Self>> {
        let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        let paths = paths.filter(|path| path.extension() == Some("hsaco".as_ref()));
        HAS_TOOLS.then(|| paths.map(Self::read).collect())
    }

    fn read(path: PathBuf) -> Self {
        let stem = path.file_stem().unwrap().to_str().unwrap();
        let (symbol, target) = stem.split_once('.').unwrap();
        Self {
            symbol: symbol.into(),
            target: target.into(),
            headers: output_of(READELF, &["-h", "--dyn-syms", "--relocs", "--notes"], &path),
            disassembly: output_of(OBJDUMP, &["--disassemble", "--no-leading-addr"], &path),
            path,
        }
    }

    pub(crate) fn kernel(&self) -> &str {
        self.symbol.rsplit_once('_').unwrap().0
    }

    /// Every value of the metadata's `key`, in order. Those of a list are joined by spaces.
    pub(crate) fn metadata(&self, key: &str) -> Vec<String> {
        let value = |rest: &str| {
            let mut lines = rest.lines().map(str::trim);
            let first = lines.next().unwrap();
            let items =
                lines.map_while(|line| line.strip_prefix("- ").filter(|_| first.is_empty()));
            [first].into_iter().chain(items).collect::<Vec<_>>().join(" ").trim().to_owned()
        };
        self.headers.split(&format!(" .{key}:")).skip(1).map(value).collect()
    }

    /// The instructions that start with one of `prefixes`, in order, without their encodings.
    pub(crate) fn instructions(&self, prefixes: &[&str]) -> Vec<&str> {
        let lines = self.disassembly.lines().filter(|line| line.starts_with('\t'));
        let lines = lines.map(|line| line.split("//").next().unwrap().trim());
        lines.filter(|line| prefixes.iter().any(|prefix| line.starts_with(prefix))).collect()
    }
}

impl fmt::Display for CodeObject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.display().fmt(f)
    }
}
