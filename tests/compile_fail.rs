//! What must not compile, and what must compile without a warning.
//!
//! Each file in `compile_fail/refused/` marks its errors; any other error fails the test. Marks name
//! an error's code or our own words, never rustc's, which change between releases.
//!
//! | Mark | Meaning |
//! |---|---|
//! | `//~ ERROR E0277` | This line has an error with that code. A vertical bar separates alternatives |
//! | `//~ ERROR some words` | This line has an error whose message contains the words |
//! | `//~ ERROR lifetime` | This line has one of the borrow checker's errors for an escaping reference |
//! | `//~ ERROR some words @ token` | The error also underlines exactly `token` |
//! | `//~^ ERROR ..` | The same, for the nearest line of code above |
//! | `//~? ERROR ..` | This line causes the error, but rustc places it inside `sycl` |
//! | `//@ build` | The file's errors need `cargo build`; all others must show under `cargo check` |

#[path = "compile_fail/harness/diagnostic.rs"]
mod diagnostic;
#[path = "compile_fail/harness/mark.rs"]
mod mark;
#[path = "compile_fail/harness/rustc.rs"]
mod rustc;

use std::fs;
use std::path::{Path, PathBuf};

use crate::rustc::{Depth, compile};

fn files_in(folder: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(Path::new("tests/compile_fail").join(folder)).unwrap();
    let mut files: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    assert!(!files.is_empty());
    files.sort();
    files
}

#[test]
fn misuse_is_refused_where_it_is_written() {
    let mut problems = Vec::new();
    for file in files_in("refused") {
        let source = fs::read_to_string(&file).unwrap();
        let marks = mark::parse(&source);
        assert!(!marks.is_empty(), "{} marks no error", file.display());
        let needs_build = source.lines().any(|line| line == "//@ build");
        let depth = if needs_build { Depth::Build } else { Depth::Check };
        let errors = compile(&file, depth, &["--edition=2024", "--allow=warnings"]);

        let missing = marks.iter().filter(|mark| !errors.iter().any(|error| mark.matches(error)));
        problems.extend(missing.map(|mark| format!("missing in {}, {mark}\n", file.display())));
        let extra = errors.iter().filter(|error| !marks.iter().any(|mark| mark.matches(error)));
        problems.extend(extra.map(|error| format!("unexpected {}", error.rendered)));
    }
    assert!(problems.is_empty(), "\n{}", problems.join("\n"));
}

#[test]
fn macros_expand_without_warnings_or_visible_unsafe() {
    let programs = ["examples/saxpy.rs", "examples/matmul.rs"].map(PathBuf::from);
    for file in files_in("accepted").iter().chain(&programs) {
        for edition in ["--edition=2021", "--edition=2024"] {
            let flags = [edition, "--deny=warnings", "--forbid=unsafe_code"];
            let errors = compile(file, Depth::Build, &flags);
            let text: String = errors.into_iter().map(|error| error.rendered).collect();
            assert!(text.is_empty(), "{} with {edition}:\n{text}", file.display());
        }
    }
}
