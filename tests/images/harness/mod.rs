//! Builds fixtures, runs them and reads their images.

mod artifacts;
mod code_object;
mod flow;
mod program;
mod project;
mod ptx;
mod ptxas;
mod tools;

pub(crate) use self::artifacts::Artifacts;
pub(crate) use self::code_object::CodeObject;
pub(crate) use self::program::{Program, Run};
pub(crate) use self::project::{Profile, Project, fixture};
pub(crate) use self::ptx::{Image, Images};
pub(crate) use self::ptxas::assert_assembles;
pub(crate) use self::tools::{has_standard_library, is_installed, output_of};

/// Asserts that one line of `text`, with the indented lines below it, has all of `words`.
#[track_caller]
pub(crate) fn assert_says(text: &str, words: &[&str]) {
    let joined = text.replace("\n ", " ");
    assert!(
        joined.lines().any(|message| words.iter().all(|word| message.contains(word))),
        "no message has all of {words:?}:\n{text}"
    );
}
