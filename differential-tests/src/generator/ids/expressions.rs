//! Integers and conditions that are mostly affine in the ids. None can panic.

use super::{ELEMENTS, Writer};

const TYPES: &[&str] = &["u8", "i8", "u16", "i16", "u32", "i32", "usize", "usize", "isize"];
const RELATIONS: &[&str] = &["<", "<", "<=", ">", ">=", "==", "!="];

impl Writer {
    /// Most are at or beside the edge of some chunk.
    fn constant(&mut self, ty: &str) -> String {
        let edge = self.random.pick(&[0, 0, 4, 8, 16, 32, 48, 64, 96, 128, 256, -8, -16, -64]);
        format!("({}i64 as {ty})", edge + self.random.pick(&[0, 0, 0, 1, -1, 3, 4]))
    }

    pub(super) fn integer(&mut self, ty: &str, depth: usize) -> String {
        if depth == 0 {
            let name = match self.random.percent(12) {
                true => self.random.pick(&["a", "b"]).into(),
                false => self.random.pick(&self.numbers),
            };
            return format!("({name} as {ty})");
        }
        let (other, inner) = (self.random.pick(TYPES), self.random.below(depth));
        let (left, constant) = (self.integer(ty, inner), self.constant(ty));
        let sum = self.random.pick(&["wrapping_add", "wrapping_add", "wrapping_sub"]);
        match self.random.below(12) {
            0 | 1 => format!("{left}.{sum}({})", self.integer(ty, inner)),
            2 | 3 => format!("{left}.{sum}({constant})"),
            4 => format!("{left}.wrapping_mul({}i8 as {ty})", self.random.pick(&[2, 3, 4, 5, -1])),
            5 | 6 => format!("({left} {} {constant})", self.random.pick(&["&", "|", "^"])),
            7 => format!("({left} {} {})", self.random.pick(&["<<", ">>"]), self.random.below(7)),
            8 | 9 => format!("({} as {ty})", self.integer(other, depth - 1)),
            10 => format!("(if {} {{ {left} }} else {{ {constant} }})", self.comparison(0)),
            _ => {
                format!("({left} {} {})", self.random.pick(&["/", "%"]), self.random.pick(&[3, 16]))
            }
        }
    }

    fn comparison(&mut self, depth: usize) -> String {
        let ty = self.random.pick(TYPES);
        let (left, constant) = (self.integer(ty, depth), self.constant(ty));
        match self.random.below(5) {
            // LLVM makes one comparison of this, which wraps.
            0 => format!(
                "({constant}..{constant}.saturating_add({})).contains(&{left})",
                self.random.within(1..=40)
            ),
            1 | 2 => format!("({left} {} {constant})", self.random.pick(RELATIONS)),
            _ => format!(
                "({left} {} {})",
                self.random.pick(RELATIONS),
                self.integer(ty, depth.min(1))
            ),
        }
    }

    pub(super) fn condition(&mut self) -> String {
        let depth = self.random.below(3);
        let first = format!("{}{}", self.random.pick(&["", "!"]), self.comparison(depth));
        match self.random.percent(35) {
            true => format!(
                "({first} {} {})",
                self.random.pick(&["&&", "||", "&", "|"]),
                self.comparison(1)
            ),
            false => first,
        }
    }

    /// The rows, as a slice of some type with at least 1,024 elements.
    pub(super) fn memory(&mut self) -> String {
        format!("elements::<{}>(rows)", self.random.pick(ELEMENTS))
    }
}
