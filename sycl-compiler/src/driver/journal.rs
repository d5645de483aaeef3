//! How the process that runs LLVM tells its parent what it has made.
//!
//! Each entry is written as it happens, so that if LLVM kills the process, the last one names the
//! kernel.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use crate::{Diagnostic, HostCode, HostImage, Image, Tuned};

pub(crate) enum Entry {
    /// The error to report unless another entry follows.
    Attempt(Diagnostic),
    Image(Image),
    Host(HostImage),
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
    /// Seven fields, each its length and then its bytes.
    pub(super) fn encode(&self) -> Vec<u8> {
        let site = |diagnostic: &Diagnostic| {
            diagnostic.site.map(|site| site.to_string()).unwrap_or_default()
        };
        let tuned = if let Entry::Image(image) = self { image.tuned.as_ref() } else { None };
        let (kind, number, target, symbol, payload) = match self {
            Entry::Attempt(diagnostic) => {
                ("attempt", site(diagnostic), "", "", diagnostic.message.as_bytes())
            }
            Entry::Error(diagnostic) => {
                ("error", site(diagnostic), "", "", diagnostic.message.as_bytes())
            }
            Entry::Image(Image {
                key,
                target,
                symbol,
                local_bytes,
                prints,
                code,
                constants,
                ..
            }) => {
                let [x, y, z] = tuned.map_or([0; 3], |tuned| tuned.batch);
                let ends = constants.iter().map(|bytes| format!(" {} {}", bytes.start, bytes.end));
                let ends: String = ends.collect();
                let numbers = format!("{key} {local_bytes} {prints} {x} {y} {z}{ends}");
                match code {
                    Ok(code) => ("image", numbers, &**target, &**symbol, &**code),
                    Err(reason) => ("refusal", numbers, &**target, &**symbol, reason.as_bytes()),
                }
            }
            Entry::Host(HostImage { key, instruction_set, code: Ok(code) }) => {
                let HostCode {
                    symbol,
                    assembly,
                    whole: [columns, rows],
                    ragged,
                    least_piece,
                    why_scalar,
                } = code;
                let numbers = format!("{key} {columns} {rows} {ragged} {least_piece} {why_scalar}");
                ("host", numbers, &**instruction_set, &**symbol, assembly.as_bytes())
            }
            Entry::Host(HostImage { key, instruction_set, code: Err(reason) }) => {
                ("plain", key.to_string(), &**instruction_set, "", reason.as_bytes())
            }
            Entry::Unavailable(reason) => ("unavailable", String::new(), "", "", reason.as_bytes()),
            Entry::Finished => ("finished", String::new(), "", "", &[][..]),
        };
        let (premises, code) = tuned.map(|it| (&*it.premises, &*it.code)).unwrap_or_default();
        let [kind, number, target, symbol, premises] =
            [kind, &number, target, symbol, premises].map(str::as_bytes);
        let fields = [kind, number, target, symbol, payload, premises, code];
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
        let (premises, tuned_code) = (field()?, field()?);
        let diagnostic = || Diagnostic { site: number.parse().ok(), message: text(payload) };
        let image = |code| {
            let mut numbers = number.split(' ');
            let (key, local_bytes, prints) = (numbers.next()?, numbers.next()?, numbers.next()?);
            let rest: Vec<usize> = numbers.map(|it| it.parse().ok()).collect::<Option<_>>()?;
            let (&batch, ends) = rest.split_first_chunk()?;
            let tuned = || Tuned { batch, premises: text(premises), code: tuned_code.to_vec() };
            Some(Image {
                key: key.parse().ok()?,
                local_bytes: local_bytes.parse().ok()?,
                prints: prints.parse().ok()?,
                constants: ends.as_chunks().0.iter().map(|&[start, end]| start..end).collect(),
                tuned: (batch != [0; 3]).then(tuned),
                target: text(target),
                symbol: text(symbol),
                code,
            })
        };
        let host = |code| {
            let key = number.split(' ').next()?.parse().ok()?;
            Some(Entry::Host(HostImage { key, instruction_set: text(target), code }))
        };
        Some(match kind {
            b"host" => {
                let mut words = number.splitn(6, ' ').skip(1);
                let mut next = || words.next()?.parse().ok();
                let (whole, ragged, least_piece) = ([next()?, next()?], next()?, next()?);
                let (symbol, assembly, why_scalar) =
                    (text(symbol), text(payload), words.next()?.into());
                host(Ok(HostCode { symbol, assembly, whole, ragged, least_piece, why_scalar }))?
            }
            b"plain" => host(Err(text(payload)))?,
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
