//! The types of a kernel's values, and their literals.

use std::fmt;

use crate::random::Random;

/// A primitive type, by its name.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Scalar(&'static str);

const INTEGERS: &[&str] = &[
    "i8", "u8", "i16", "u16", "i32", "i32", "u32", "u32", "i64", "u64", "isize", "usize", "i128",
    "u128",
];

impl Scalar {
    pub(super) const BOOL: Self = Self("bool");
    pub(super) const U32: Self = Self("u32");

    pub(super) fn integer(random: &mut Random) -> Self {
        Self(random.pick(INTEGERS))
    }

    pub(super) fn float(random: &mut Random) -> Self {
        Self(random.pick(&["f32", "f64"]))
    }

    pub(super) fn number(random: &mut Random) -> Self {
        if random.percent(33) { Self::float(random) } else { Self::integer(random) }
    }

    pub(super) fn any(random: &mut Random) -> Self {
        if random.percent(10) { Self::BOOL } else { Self::number(random) }
    }

    pub(super) fn is_float(self) -> bool {
        self.0.starts_with('f')
    }

    pub(super) fn is_signed(self) -> bool {
        self.0.starts_with('i')
    }

    pub(super) fn bits(self) -> usize {
        self.0[1..].parse().unwrap_or(64)
    }

    pub(super) fn literal(self, random: &mut Random) -> String {
        if self == Self::BOOL {
            return random.percent(50).to_string();
        }
        match (self.is_float(), random.below(8)) {
            (true, 0) => {
                let names = ["MAX", "MIN_POSITIVE", "EPSILON", "INFINITY", "NEG_INFINITY", "NAN"];
                format!("{self}::{}", random.pick(&names))
            }
            (true, 1..=3) => {
                format!("({}{self})", random.pick(&["0.0", "-0.0", "1.0", "-1.0", "0.5", "2.0"]))
            }
            (true, _) => format!("({}e-2{self})", random.below(2000) as i32 - 1000),
            (false, 0) => format!("{self}::{}", random.pick(&["MIN", "MAX"])),
            (false, 1) => format!("(1{self} << {})", random.below(self.bits())),
            (false, 2 | 3) => format!("({:#x}u64 as {self})", random.next()),
            (false, 4) if self.is_signed() => format!("(-{}{self})", random.within(1..=4)),
            (false, _) => format!("{}{self}", random.below(10)),
        }
    }

    /// `value`, of this type, as one of type `to`.
    pub(super) fn convert(self, value: &str, to: Self) -> String {
        match self {
            _ if self == to => value.to_owned(),
            Self::BOOL => format!("({value} as u8 as {to})"),
            _ if to != Self::BOOL => format!("({value} as {to})"),
            _ if self.is_float() => format!("({value} < 1.0)"),
            _ => format!("({value} & 2 == 0)"),
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Type {
    Scalar(Scalar),
    Option(Scalar),
    Array(Scalar, usize),
    /// The kernel's own enum, `E`.
    Enum,
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(scalar) => write!(f, "{scalar}"),
            Self::Option(scalar) => write!(f, "Option<{scalar}>"),
            Self::Array(scalar, length) => write!(f, "[{scalar}; {length}]"),
            Self::Enum => f.write_str("E"),
        }
    }
}
