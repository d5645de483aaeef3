//! Floats that an image prints are formatted by the host, as a GPU's driver takes many seconds to
//! compile the code for that. The image prints a token that holds the value and its placeholder.

use std::fmt::{self, Alignment, Formatter};

/// A noncharacter, which Unicode keeps for a program's own use. 32 hexadecimal digits follow it.
const MARK: &str = "\u{fdd0}";
const DIGITS: usize = 32;

pub(super) const DISPLAY: u8 = 0;
pub(super) const DEBUG: u8 = 1;
pub(super) const LOWER_EXP: u8 = 2;
pub(super) const UPPER_EXP: u8 = 3;

// Where each field starts. The value's bits are the lowest 64.
const WIDTH: u32 = 64;
const PRECISION: u32 = 80;
const FILL: u32 = 96;
const STYLE: u32 = 117;
const ALIGNMENT: u32 = 119;
const IS_DOUBLE: u32 = 121;
const HAS_PRECISION: u32 = 122;
const HAS_PLUS: u32 = 123;
const HAS_ZEROS: u32 = 124;

#[inline]
pub(super) fn single<const STYLE: u8>(value: &f32, to: &mut Formatter<'_>) -> fmt::Result {
    write_token(value.to_bits().into(), STYLE, false, to)
}

#[inline]
pub(super) fn double<const STYLE: u8>(value: &f64, to: &mut Formatter<'_>) -> fmt::Result {
    write_token(value.to_bits(), STYLE, true, to)
}

#[inline]
fn write_token(bits: u64, style: u8, is_double: bool, to: &mut Formatter<'_>) -> fmt::Result {
    let alignment: u8 = match to.align() {
        Some(Alignment::Left) => 0,
        Some(Alignment::Center) => 1,
        Some(Alignment::Right) | None => 2,
    };
    // A width or a precision has 16 bits at most.
    let mut token = u128::from(bits)
        | (to.width().unwrap_or(0) as u128) << WIDTH
        | (to.precision().unwrap_or(0) as u128) << PRECISION
        | u128::from(to.fill()) << FILL
        | u128::from(style) << STYLE
        | u128::from(alignment) << ALIGNMENT
        | u128::from(is_double) << IS_DOUBLE
        | u128::from(to.precision().is_some()) << HAS_PRECISION
        | u128::from(to.sign_plus()) << HAS_PLUS
        | u128::from(to.sign_aware_zero_pad()) << HAS_ZEROS;
    let mut text = [0; MARK.len() + DIGITS];
    text[..MARK.len()].copy_from_slice(MARK.as_bytes());
    for digit in text[MARK.len()..].iter_mut().rev() {
        *digit = b"0123456789abcdef"[token as usize & 15];
        token >>= 4;
    }
    // SAFETY: it is the mark and ASCII digits.
    to.write_str(unsafe { str::from_utf8_unchecked(&text) })
}

/// `printed`, with each token replaced by the text that it stands for.
pub(crate) fn expand(printed: &str) -> String {
    let mut pieces = printed.split(MARK);
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let token = piece
            .split_at_checked(DIGITS)
            .and_then(|(digits, rest)| Some((u128::from_str_radix(digits, 16).ok()?, rest)));
        match token {
            Some((token, rest)) if token >> IS_DOUBLE & 1 == 1 => {
                text.extend([&show(f64::from_bits(token as u64), token), rest]);
            }
            Some((token, rest)) => text.extend([&show(f32::from_bits(token as u32), token), rest]),
            None => text.extend([MARK, piece]),
        }
    }
    text
}

fn show(
    value: impl fmt::Display + fmt::Debug + fmt::LowerExp + fmt::UpperExp,
    token: u128,
) -> String {
    let field = |start: u32, bits: u32| (token >> start) as usize & ((1 << bits) - 1);
    let (width, precision) = (field(WIDTH, 16), field(PRECISION, 16));
    // With one digit more, an exponent form panics.
    let precision =
        if field(STYLE, 2) as u8 >= LOWER_EXP { precision.min(65_534) } else { precision };
    let styled = fmt::from_fn(|to| match field(STYLE, 2) as u8 {
        DISPLAY => fmt::Display::fmt(&value, to),
        DEBUG => fmt::Debug::fmt(&value, to),
        LOWER_EXP => fmt::LowerExp::fmt(&value, to),
        _ => fmt::UpperExp::fmt(&value, to),
    });
    let zeros = width * field(HAS_ZEROS, 1);
    let number = match (field(HAS_PLUS, 1), field(HAS_PRECISION, 1)) {
        (0, 0) => format!("{styled:0zeros$}"),
        (0, _) => format!("{styled:0zeros$.precision$}"),
        (_, 0) => format!("{styled:+0zeros$}"),
        _ => format!("{styled:+0zeros$.precision$}"),
    };
    let fill = char::from_u32(field(FILL, 21) as u32).unwrap_or(' ').to_string();
    let padding = width.saturating_sub(number.len());
    let before = padding * field(ALIGNMENT, 2).min(2) / 2;
    [fill.repeat(before), number, fill.repeat(padding - before)].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Deferred<T>(T);

    macro_rules! styles {
        ($($trait:ident $style:ident)*) => {$(
            impl fmt::$trait for Deferred<f32> {
                fn fmt(&self, to: &mut Formatter<'_>) -> fmt::Result {
                    single::<$style>(&self.0, to)
                }
            }

            impl fmt::$trait for Deferred<f64> {
                fn fmt(&self, to: &mut Formatter<'_>) -> fmt::Result {
                    double::<$style>(&self.0, to)
                }
            }
        )*};
    }
    styles!(Display DISPLAY Debug DEBUG LowerExp LOWER_EXP UpperExp UPPER_EXP);

    #[test]
    fn a_token_expands_to_what_rust_would_have_written() {
        macro_rules! all {
            ($value:expr) => {
                format!(
                    "{0}|{0:?}|{0:e}|{0:E}|{0:.0}|{0:.3?}|{0:12}|{0:<12}|{0:é^13.1}|{0:\n>9}|{0:+}|\
                     {0:012.2}|{0:+012e}|{0:*<+012.1E}|{0:300.200}|\u{fdd0}",
                    $value
                )
            };
        }
        for value in [0.0, -0.0, 0.1, -2.5, 1e21, 5e-324, f64::MAX, f64::NAN, f64::NEG_INFINITY] {
            assert_eq!(expand(&all!(Deferred(value))), all!(value));
            assert_eq!(expand(&all!(Deferred(value as f32))), all!(value as f32));
        }
        assert!(expand(&format!("{:.65535e}", Deferred(1.5f32))).starts_with("1.5000"));
    }
}
