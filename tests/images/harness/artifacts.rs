//! Finds what Cargo built, where the file's name holds a hash.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Program;

pub(crate) struct Artifacts {
    messages: Vec<Value>,
    /// Where programs are kept.
    folder: PathBuf,
}

impl Artifacts {
    pub(super) fn parse(messages: &str, folder: PathBuf) -> Self {
        let messages = messages.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        Self { messages, folder }
    }

    /// The target called `name`, built as a program.
    #[track_caller]
    pub(crate) fn program(&self, name: &str) -> Program {
        Program::keep(self.file(name, false), self.folder.join(name))
    }

    /// The target called `name`, built as a test or a benchmark.
    #[track_caller]
    pub(crate) fn test(&self, name: &str) -> Program {
        Program::keep(self.file(name, true), self.folder.join(format!("{name}-test")))
    }

    #[track_caller]
    pub(crate) fn library(&self, name: &str) -> &Path {
        self.file(name, false)
    }

    #[track_caller]
    fn file(&self, name: &str, is_test: bool) -> &Path {
        let is_it = |message: &&Value| {
            message["target"]["name"] == name && message["profile"]["test"] == is_test
        };
        let Some(message) = self.messages.iter().find(is_it) else {
            panic!("Cargo did not build `{name}`, with `test` {is_test}")
        };
        message["filenames"][0].as_str().unwrap().as_ref()
    }
}
