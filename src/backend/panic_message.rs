//! Turns the pieces that an image records for a panic into the text that the host would have made.

use std::fmt::{self, Write};

use crate::kernel::abi::*;

/// The file's name and the message. Any bytes give some text.
pub(super) fn decode(record: &FaultRecord) -> (String, String) {
    let mut rest = &record.pieces[..record.pieces.len().min(record.length as usize)];
    let mut texts = std::iter::from_fn(|| {
        let (&[kind, style, precision, low, high], tail) = rest.split_first_chunk()?;
        let value;
        (value, rest) = tail.split_at(tail.len().min(u16::from_le_bytes([low, high]).into()));
        let [first, second] = record.numbers.map(|number| number.to_string());
        Some(match kind {
            KIND_TEMPLATE => {
                String::from_utf8_lossy(value).replace('\x01', &first).replace('\x02', &second)
            }
            _ => show(kind, Placeholder { style, precision }, value),
        })
    });
    (texts.next().unwrap_or_default(), texts.collect())
}

struct Placeholder {
    style: u8,
    precision: u8,
}

fn show(kind: u8, placeholder: Placeholder, value: &[u8]) -> String {
    let bits = value.iter().rev().fold(0u128, |bits, &byte| bits << 8 | u128::from(byte));
    let unused_bits = 128usize.saturating_sub(8 * value.len());
    match (kind, value.len()) {
        (KIND_TEXT, _) => placeholder.show(String::from_utf8_lossy(value)),
        (KIND_UNSIGNED | KIND_SIGNED, 1..=16)
            if placeholder.style & !STYLE_ALTERNATE == STYLE_HEX =>
        {
            if placeholder.style & STYLE_ALTERNATE == 0 {
                format!("{bits:x}")
            } else {
                format!("{bits:#x}")
            }
        }
        (KIND_UNSIGNED, 1..=16) => bits.to_string(),
        (KIND_SIGNED, 1..=16) => ((bits << unused_bits).cast_signed() >> unused_bits).to_string(),
        (KIND_FLOAT, 4) => placeholder.show(f32::from_bits(bits as u32)),
        (KIND_FLOAT, 8) => placeholder.show(f64::from_bits(bits as u64)),
        (KIND_BOOL, 1) => (bits != 0).to_string(),
        (KIND_CHAR, 4) => placeholder.show(char::from_u32(bits as u32).unwrap_or_default()),
        _ => "<value>".into(),
    }
}

impl Placeholder {
    fn show(&self, value: impl fmt::Display + fmt::Debug) -> String {
        let precision =
            Some(usize::from(self.precision)).filter(|_| self.precision != NO_PRECISION);
        let mut text = String::new();
        let _ = match (self.style & !STYLE_ALTERNATE, precision) {
            (STYLE_DISPLAY, None) => write!(text, "{value}"),
            (STYLE_DISPLAY, Some(precision)) => write!(text, "{value:.precision$}"),
            (_, None) => write!(text, "{value:?}"),
            (_, Some(precision)) => write!(text, "{value:.precision$?}"),
        };
        text
    }
}
