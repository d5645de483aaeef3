//! Reads rustc's JSON diagnostics.

use std::path::{Path, PathBuf};

use serde::Deserialize;

/// One error, placed in the file under test.
pub(crate) struct Error {
    pub(crate) code: Option<String>,
    pub(crate) message: String,
    pub(crate) place: Option<Place>,
    pub(crate) rendered: String,
}

pub(crate) struct Place {
    pub(crate) line: usize,
    /// What is underlined on that line.
    pub(crate) token: String,
}

#[derive(Deserialize)]
struct Diagnostic {
    level: String,
    code: Option<Code>,
    message: String,
    spans: Vec<Span>,
    rendered: String,
}

#[derive(Deserialize)]
struct Code {
    code: String,
}

#[derive(Deserialize)]
struct Span {
    file_name: PathBuf,
    line_start: usize,
    is_primary: bool,
    text: Vec<Line>,
}

#[derive(Deserialize)]
struct Line {
    text: String,
    highlight_start: usize,
    highlight_end: usize,
}

impl Diagnostic {
    fn place_in(&self, file: &Path) -> Option<Place> {
        let span = self.spans.iter().find(|span| span.is_primary && span.file_name == file)?;
        let Line { text, highlight_start, highlight_end } = span.text.first()?;
        let token = text.chars().take(highlight_end - 1).skip(highlight_start - 1).collect();
        Some(Place { line: span.line_start, token })
    }
}

pub(crate) fn errors(stderr: &str, file: &Path) -> Vec<Error> {
    let parse = |line| serde_json::from_str(line).unwrap_or_else(|_| panic!("rustc said {stderr}"));
    let mut errors = Vec::<Error>::new();
    for diagnostic in stderr.lines().map(parse) {
        let place = Diagnostic::place_in(&diagnostic, file);
        let Diagnostic { level, code, message, spans, rendered } = diagnostic;
        match (level.as_str(), errors.last_mut()) {
            // The closing count of errors has no span.
            ("error", _) if !spans.is_empty() => {
                errors.push(Error { code: code.map(|code| code.code), message, place, rendered });
            }
            // A constant that fails inside `sycl` is followed by a note on the line that used it.
            ("note", Some(error)) if error.place.is_none() => {
                error.place = place;
                error.rendered += &rendered;
            }
            _ => {}
        }
    }
    errors
}
