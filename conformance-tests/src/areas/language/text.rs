//! Text and hashing. Much of this is compiled into the toolchain's `core`, with its tables.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::num::IntErrorKind;

use super::*;

/// Bytes, and how many of them count.
type Text = ([u8; 64], usize);

fn pack(bytes: &[u8]) -> Text {
    let mut all = [0; 64];
    all[..bytes.len()].copy_from_slice(bytes);
    (all, bytes.len())
}

fn unpack((bytes, length): &Text) -> &str {
    str::from_utf8(&bytes[..*length]).expect("the input is UTF-8")
}

/// Up to 15 pieces, of at most 4 bytes each.
fn phrase(dice: &mut Dice, pieces: &[&str]) -> Text {
    pack(String::from_iter((0..dice.below(16)).map(|_| dice.pick(pieces))).as_bytes())
}

/// Long runs of ASCII are checked a word at a time, wherever they start.
#[apply(case)]
fn utf8_validation(queue: &Queue) -> Outcome {
    let flaws: [&[u8]; 6] =
        [b"\x80", b"\xc0\x80", b"\xed\xa0\x80", b"\xf4\x90\x80\x80", b"\xe2\x82", b"\xff"];
    let texts = inputs(|dice| {
        let (bytes, length) = phrase(dice, &["text", "more", "word", "a", "é", "€", "🦀"]);
        let mut bytes = bytes[..length].to_vec();
        if dice.below(2) == 0 {
            let at = dice.index(2 * length + 1).min(length);
            bytes.splice(at..at, dice.pick(&flaws).iter().copied());
        }
        (pack(&bytes), dice.index(4).min(length))
    });
    agree_on(queue, &texts, |((bytes, length), start): (Text, usize)| {
        match str::from_utf8(&bytes[start..length]) {
            Ok(text) => [text.chars().count() as u64, 99, 99],
            Err(error) => [99, error.valid_up_to() as u64, error.error_len().unwrap_or(0) as u64],
        }
    })
}

/// Ties with many digits need the slow path, which has a large array on the stack.
#[apply(case)]
fn parsing_numbers(queue: &Queue) -> Outcome {
    let edges = "0 -0 +7 .5 5. . - 1e 1_0 0x1 inf -Infinity NaN 1e400 1e-400 4.9e-324 1.4e-45 \
        2.2250738585072011e-308 1.7976931348623158e308 3.4028236e38 9007199254740993 \
        9007199254740993.00000000000000000000001 16777217.000000000000000000000001 \
        1.00000000000000011102230246251565404236316680908203125 1.000000059604644775390625 \
        9223372036854775807 9223372036854775808 -9223372036854775808 -9223372036854775809";
    let mut texts = inputs(|dice| {
        let (whole, part) = (dice.roll() as i64 >> dice.below(64), dice.roll() >> dice.below(64));
        let text = match dice.below(4) {
            0 => format!("{whole}"),
            1 => format!("{whole}.{part}"),
            2 => format!("{whole}e{}", dice.below(80) as i64 - 50),
            _ => format!("0.{part}E{}", dice.below(660) as i64 - 330),
        };
        pack(text.as_bytes())
    });
    texts.extend(edges.split(' ').chain([""]).map(|text| pack(text.as_bytes())));
    agree_on(queue, &texts, |text: Text| {
        let text = unpack(&text);
        let integer = text.parse::<i64>();
        [
            text.parse::<f32>().map_or(u64::MAX, |x| x.to_bits().into()),
            text.parse::<f64>().map_or(u64::MAX, f64::to_bits),
            integer.as_ref().map_or(0, |&n| n as u64),
            integer.err().map_or(0, |error| match error.kind() {
                IntErrorKind::Empty => 1,
                IntErrorKind::PosOverflow => 2,
                IntErrorKind::NegOverflow => 3,
                _ => 4,
            }),
        ]
    })
}

/// A character is found by `memchr`, and a string by the two-way search.
#[apply(case)]
fn searching_and_splitting(queue: &Queue) -> Outcome {
    let pieces = ["ab", "abab", "aab", "b", ",", ", ", " ", "\t\n", "\u{2003}", "é", "word"];
    let cases = inputs(|dice| {
        let needle = dice.pick(&["", "b", "ba", "abab", "baab", "é", ", a"]);
        (phrase(dice, &pieces), pack(needle.as_bytes()), dice.pick(&[',', 'w', 'é', '\u{2003}']))
    });
    agree_on(queue, &cases, |(text, needle, letter): (Text, Text, char)| {
        let (text, needle) = (unpack(&text), unpack(&needle));
        let place = |at: Option<usize>| at.map_or(99, |at| at as u64);
        let hash = |part: &str| digest(part.bytes());
        [
            place(text.find(letter)),
            place(text.rfind(letter)),
            place(text.find(needle)),
            place(text.rfind(needle)),
            text.contains(needle).into(),
            digest(text.split(letter).map(hash)),
            digest(text.split(needle).map(hash)),
            digest(text.split_whitespace().map(hash)),
            hash(text.trim()),
        ]
    })
}

/// Some letters become several in upper case.
#[apply(case)]
fn unicode_tables(queue: &Queue) -> Outcome {
    let pieces = ["a", "Z", "7", " ", "ß", "ŉ", "İ", "ǅ", "ΐ", "ж", "ﬃ", "中", "٣", "𐐨", "🦀"];
    let cases = inputs(|dice| {
        let end = dice.pick(&[0x250, 0x2000, 0x2_0000]);
        (phrase(dice, &pieces), char::from_u32(dice.below(end) as u32).unwrap_or(char::MAX))
    });
    agree_on(queue, &cases, |(text, last): (Text, char)| {
        let text = unpack(&text);
        let letters = || text.chars().chain([last]);
        [
            digest(letters()),
            digest(text.char_indices().rev().map(|(at, letter)| mix(at as u64, letter.into()))),
            digest(letters().map(char::is_alphabetic)),
            digest(letters().map(char::is_numeric)),
            digest(letters().map(char::is_uppercase)),
            digest(letters().flat_map(char::to_uppercase)),
            digest(letters().flat_map(char::to_lowercase)),
            digest(last.encode_utf8(&mut [0; 4]).bytes()),
        ]
    })
}

/// Writes of odd lengths leave a tail for the next.
#[apply(case)]
fn siphash(queue: &Queue) -> Outcome {
    #[derive(Hash)]
    struct Key<'a>(Option<u16>, &'a str, u128);

    agree(queue, |dice| {
        let (mut hasher, bytes) = (DefaultHasher::new(), dice.array::<40>(256).map(|n| n as u8));
        hasher.write(&bytes[dice.index(8)..8 + dice.index(33)]);
        let first = hasher.finish();
        let name = dice.pick(&["", "key", "a longer key"]);
        Key(u16::try_from(dice.below(99_999)).ok(), name, dice.roll().into()).hash(&mut hasher);
        [first, hasher.finish()]
    })
}
