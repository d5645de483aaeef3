//! How the process that runs LLVM tells its parent what it has made.
//!
//! Each entry is written as it happens, so that if LLVM kills the process, the last one names the
//! kernel.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use crate::{Diagnostic, Image};

pub(crate) enum Entry {
    /// The error to report unless another entry follows.
    Attempt(Diagnostic),
    Image(Image),
    Error(Diagnostic),
    /// Why no image can be made here at all.
    Unavailable(String),
    Finished,
}

pub(crate) struct Journal(File);

impl Journal {
    pub(super) fn create(path: &Path) -> io::Result<Self> {
        File::create(path).map(Self)
    }

    pub(crate) fn write(&self, entry: &Entry) {
        (&self.0).write_all(&entry.encode()).expect("the build folder is writable");
    }
}

impl Entry {
    /// Five fields, each its length and then its bytes.
    pub(super) fn encode(&self) -> Vec<u8> {
        let site = |diagnostic: &Diagnostic| {
            diagnostic.site.map(|site| site.to_string()).unwrap_or_default()
        };
        let (kind, number, target, symbol, payload) = match self {
            Entry::Attempt(diagnostic) => {
                ("attempt", site(diagnostic), "", "", diagnostic.message.as_bytes())
            }
            Entry::Error(diagnostic) => {
                ("error", site(diagnostic), "", "", diagnostic.message.as_bytes())
            }
            Entry::Image(Image { key, target, symbol, local_bytes, prints, code }) => {
                let numbers = format!("{key} {local_bytes} {prints}");
                match code {
                    Ok(code) => ("image", numbers, &**target, &**symbol, &**code),
                    Err(reason) => ("refusal", numbers, &**target, &**symbol, reason.as_bytes()),
                }
            }
            Entry::Unavailable(reason) => ("unavailable", String::new(), "", "", reason.as_bytes()),
            Entry::Finished => ("finished", String::new(), "", "", &[][..]),
        };
        let fields =
            [kind.as_bytes(), number.as_bytes(), target.as_bytes(), symbol.as_bytes(), payload];
        fields.map(|field| [&field.len().to_le_bytes(), field].concat()).concat()
    }
}

/// Every whole entry.
pub(super) fn decode(mut rest: &[u8]) -> Vec<Entry> {
    let mut field = || {
        let (length, tail) = rest.split_first_chunk()?;
        let field;
        (field, rest) = tail.split_at_checked(usize::from_le_bytes(*length))?;
        Some(field)
    };
    let text = |field: &[u8]| String::from_utf8_lossy(field).into_owned();
    let entry = || {
        let (kind, number, target, symbol, payload) =
            (field()?, text(field()?), field()?, field()?, field()?);
        let diagnostic = || Diagnostic { site: number.parse().ok(), message: text(payload) };
        let image = |code| {
            let mut numbers = number.split(' ');
            Some(Image {
                key: numbers.next()?.parse().ok()?,
                local_bytes: numbers.next()?.parse().ok()?,
                prints: numbers.next()?.parse().ok()?,
                target: text(target),
                symbol: text(symbol),
                code,
            })
        };
        Some(match kind {
            b"attempt" => Entry::Attempt(diagnostic()),
            b"error" => Entry::Error(diagnostic()),
            b"image" => Entry::Image(image(Ok(payload.to_vec()))?),
            b"refusal" => Entry::Image(image(Err(text(payload)))?),
            b"unavailable" => Entry::Unavailable(text(payload)),
            b"finished" => Entry::Finished,
            _ => return None,
        })
    };
    std::iter::from_fn(entry).collect()
}
