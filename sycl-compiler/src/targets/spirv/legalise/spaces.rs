//! Finds where each pointer may lead. OpenCL 1.2 has no pointer that can lead anywhere.
//!
//! Memory other than the global gets addresses that no device's hardware has, so that a pointer of
//! unknown origin tells its space at run time.

use std::collections::HashMap;
use std::ops::BitOr;

use crate::llvm::{Kind, Module, Opcode, Type, Value};
use crate::targets::LOCAL_MEMORY;
use crate::targets::spirv::meetings::OWN_MEMORY;

/// A set of them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Space(u8);

impl Space {
    pub(super) const GLOBAL: Self = Self(1);
    /// Global too, but the pointers in it are known.
    const CONSTANT: Self = Self(2);
    pub(super) const BLOCK: Self = Self(4);
    pub(super) const LOCAL: Self = Self(8);
    pub(super) const PRIVATE: Self = Self(16);

    pub(super) fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Whether it includes a device's real addresses.
    pub(super) fn has_real(self) -> bool {
        self.has(Self::GLOBAL | Self::CONSTANT)
    }

    /// The first address of the block, of local memory or of private memory. The next starts at least
    /// 2³² bytes on.
    pub(super) fn start(self) -> u64 {
        1 << 62 | u64::from(self.0) << 32
    }
}

impl BitOr for Space {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

#[derive(Default)]
pub(super) struct Spaces {
    /// For instructions and parameters that are or hold pointers, and for functions that return such.
    known: HashMap<Value, Space>,
    /// Where the pointers lead that are ever stored, or made into integers.
    escaped: Space,
    has_changed: bool,
}

fn holds_pointer(of: Type) -> bool {
    match of.fields() {
        Some(fields) => fields.into_iter().any(holds_pointer),
        None if of.lanes().is_some() || of.length().is_some() => holds_pointer(of.element()),
        None => of.address_space().is_some(),
    }
}

impl Spaces {
    pub(super) fn of(module: &Module, entry: Value) -> Self {
        let mut spaces = Self { escaped: Space::GLOBAL, has_changed: true, ..Self::default() };
        spaces.add(entry.parameters()[0], Space::BLOCK);
        let instructions = module.instructions();
        for operand in instructions.iter().flat_map(|instruction| instruction.operands()) {
            spaces.note_casts(operand);
        }
        while std::mem::take(&mut spaces.has_changed) {
            instructions.iter().for_each(|&instruction| spaces.visit(instruction));
        }
        spaces
    }

    /// It is empty for a pointer that is only ever null or dangling.
    pub(super) fn reached_by(&self, value: Value) -> Space {
        match value.kind() {
            Kind::Global if [LOCAL_MEMORY, OWN_MEMORY].contains(&value.name().as_str()) => {
                Space::LOCAL
            }
            Kind::Global => Space::CONSTANT,
            Kind::Expression | Kind::Array | Kind::Struct | Kind::Vector => self.of_operands(value),
            _ => self.known.get(&value).copied().unwrap_or_default(),
        }
    }

    fn of_operands(&self, value: Value) -> Space {
        value.operands().into_iter().fold(Space::default(), |all, it| all | self.reached_by(it))
    }

    fn note_casts(&mut self, constant: Value) {
        if matches!(constant.kind(), Kind::Expression | Kind::Array | Kind::Struct | Kind::Vector) {
            if constant.operation() == Opcode::PointerToInteger {
                self.escape(constant);
            }
            constant.operands().into_iter().for_each(|part| self.note_casts(part));
        }
    }

    fn add(&mut self, value: Value, more: Space) {
        let known = self.known.entry(value).or_default();
        self.has_changed |= *known | more != *known;
        *known = *known | more;
    }

    fn escape(&mut self, value: Value) {
        let all = self.escaped | self.reached_by(value);
        self.has_changed |= std::mem::replace(&mut self.escaped, all) != all;
    }

    /// Where a pointer leads that has been read through `address`.
    fn read_from(&self, address: Value) -> Space {
        match self.reached_by(address) {
            Space(0) => Space(0),
            Space::BLOCK => Space::GLOBAL,
            Space::CONSTANT => Space::CONSTANT,
            _ => self.escaped,
        }
    }

    fn visit(&mut self, instruction: Value) {
        let operands = instruction.operands();
        let space = match instruction.opcode() {
            Opcode::Alloca => Space::PRIVATE,
            Opcode::Load => self.read_from(operands[0]),
            Opcode::Store | Opcode::PointerToInteger => return self.escape(operands[0]),
            Opcode::AtomicUpdate | Opcode::CompareExchange => {
                operands[1..].iter().for_each(|&value| self.escape(value));
                self.escaped
            }
            Opcode::IntegerToPointer if operands[0].opcode() == Opcode::Load => {
                self.read_from(operands[0].operands()[0])
            }
            Opcode::IntegerToPointer => self.escaped,
            Opcode::ElementPointer => self.reached_by(operands[0]),
            Opcode::Return => {
                return self.add(instruction.function(), self.of_operands(instruction));
            }
            Opcode::Call => {
                let callee = operands[operands.len() - 1];
                for (parameter, argument) in callee.parameters().into_iter().zip(operands) {
                    self.add(parameter, self.reached_by(argument));
                }
                self.reached_by(callee)
            }
            _ => self.of_operands(instruction),
        };
        if holds_pointer(instruction.type_of()) {
            self.add(instruction, space);
        }
    }
}
