//! Writes a batch as a Cargo project: small libraries of kernels, and one binary that runs them.
//!
//! Libraries build in parallel, and a refusal costs the rebuild of only one.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::generator;

const KERNELS_PER_LIBRARY: usize = 50;
const FEW_KERNELS: usize = 200;
const PACKAGE: &str = env!("CARGO_MANIFEST_DIR");

/// The device pass optimises whatever the profile says. Unoptimised, the plain form builds quickly,
/// and shares no optimiser's bug with the images.
const PROFILE: &str = "
[profile.dev]
debug = false
debug-assertions = false
overflow-checks = false
incremental = false
strip = true
";

/// Only a batch of more than [`FEW_KERNELS`] wins back the time that this takes.
const OPTIMISED_COMPILER: &str = "
[profile.dev.package.sycl-compiler]
opt-level = 1
";

/// Some of the kernels of one seed.
#[derive(Clone, Debug)]
pub struct Batch {
    /// With a kernel's number, it decides the kernel and its inputs.
    pub seed: u64,
    /// The kernels' numbers. The even ones are built with overflow checks.
    pub numbers: Range<usize>,
    /// Where the project and its build products go.
    pub folder: PathBuf,
}

impl Batch {
    pub(crate) fn write(&self, left_out: &BTreeSet<usize>) -> io::Result<()> {
        let mut libraries = BTreeMap::<_, Vec<_>>::new();
        for number in self.numbers.clone() {
            // Those left out are written too, for whoever looks into the refusal.
            self.put(format!("kernels/k{number}.rs"), &generator::kernel(self.seed, number))?;
            if !left_out.contains(&number) {
                let library =
                    (number / (2 * KERNELS_PER_LIBRARY), generator::has_overflow_checks(number));
                libraries.entry(library).or_default().push(number);
            }
        }

        let (mut dependencies, mut profile, mut cases) =
            (String::new(), PROFILE.to_owned(), String::new());
        if self.numbers.len() > FEW_KERNELS {
            profile += OPTIMISED_COMPILER;
        }
        for ((part, has_checks), numbers) in libraries {
            let name = format!("{}_{part}", if has_checks { "checked" } else { "wrapping" });
            self.write_library(&name, &numbers)?;
            dependencies += &format!("{name} = {{ path = \"{name}\" }}\n");
            profile += &format!(
                "\n[profile.dev.package.{name}]\ncodegen-units = 1\noverflow-checks = {has_checks}\n"
            );
            cases += &format!("        {name}::CASES,\n");
        }
        let package = manifest("batch");
        self.put("Cargo.toml", &format!("[workspace]\n\n{package}{dependencies}{profile}"))?;
        let call = format!("differential_tests::runner::main({}, &[\n{cases}    ])", self.seed);
        self.put(
            "src/main.rs",
            &format!("fn main() -> std::process::ExitCode {{\n    {call}\n}}\n"),
        )?;
        // The repository's versions are the ones that an offline build can find.
        fs::copy(Path::new(PACKAGE).join("../Cargo.lock"), self.folder.join("Cargo.lock")).map(drop)
    }

    fn write_library(&self, name: &str, numbers: &[usize]) -> io::Result<()> {
        let mut source =
            "#![allow(warnings, arithmetic_overflow, unconditional_panic)]\n".to_owned();
        let mut cases = String::new();
        for number in numbers {
            source += &format!("#[path = \"../../kernels/k{number}.rs\"]\nmod k{number};\n");
            cases += &format!(
                "    Case {{ number: {number}, sub_group_size: k{number}::SUB_GROUP_SIZE, launch: k{number}::launch, query: k{number}::query }},\n"
            );
        }
        source += &format!(
            "use differential_tests::runner::Case;\npub const CASES: &[Case] = &[\n{cases}];\n"
        );
        self.put(format!("{name}/Cargo.toml"), &manifest(name))?;
        self.put(format!("{name}/src/lib.rs"), &source)
    }

    /// Leaves an unchanged file alone, so that Cargo does not build it again.
    fn put(&self, path: impl AsRef<Path>, text: &str) -> io::Result<()> {
        let path = self.folder.join(path);
        if fs::read_to_string(&path).is_ok_and(|old| old == text) {
            return Ok(());
        }
        fs::create_dir_all(path.parent().unwrap_or(&self.folder))?;
        fs::write(path, text)
    }
}

/// A manifest that ends in its table of dependencies.
fn manifest(name: &str) -> String {
    let repository = format!("{PACKAGE}/..");
    format!(
        "[package]\nname = \"{name}\"\nedition = \"2024\"\n\n[dependencies]\n\
         differential-tests = {{ path = {PACKAGE:?} }}\nsycl = {{ path = {repository:?} }}\n"
    )
}
