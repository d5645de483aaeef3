//! The comments that say which errors a file must have.

use std::fmt;

use crate::diagnostic::Error;

pub(crate) struct Mark<'a> {
    line: usize,
    is_placed: bool,
    expected: &'a str,
    token: Option<&'a str>,
}

pub(crate) fn parse(source: &str) -> Vec<Mark<'_>> {
    let (mut marks, mut line_of_code) = (Vec::new(), 0);
    for (line, text) in (1..).zip(source.lines()) {
        if !text.trim_start().starts_with("//~^") {
            line_of_code = line;
        }
        let Some((_, mark)) = text.split_once("//~") else { continue };
        let is_placed = !mark.starts_with('?');
        let mark = mark.trim_start_matches(['^', '?']).strip_prefix(" ERROR ");
        let mark = mark.unwrap_or_else(|| panic!("malformed mark: {text}"));
        let (expected, token) = mark.split_once(" @ ").map_or((mark, None), |(e, t)| (e, Some(t)));
        marks.push(Mark { line: line_of_code, is_placed, expected, token });
    }
    marks
}

impl Mark<'_> {
    pub(crate) fn matches(&self, error: &Error) -> bool {
        let is_here = error.place.as_ref().map_or(!self.is_placed, |place| {
            place.line == self.line && self.token.is_none_or(|token| token == place.token)
        });
        let code = error.code.as_deref();
        is_here
            && self.expected.split('|').any(|expected| match expected {
                // Which of these rustc picks varies, and the commonest has no code.
                "lifetime" => matches!(code, None | Some("E0521" | "E0597" | "E0621")),
                expected => code == Some(expected) || error.message.contains(expected),
            })
    }
}

impl fmt::Display for Mark<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.expected)?;
        self.token.map_or(Ok(()), |token| write!(f, " @ {token}"))
    }
}
