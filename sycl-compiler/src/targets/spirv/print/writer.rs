//! A module's words, by section, with each type and constant declared once.

use std::collections::{BTreeSet, HashMap};

use crate::targets::spirv::format::{Capability, Op, StorageClass};

const MAGIC: u32 = 0x0723_0203;

pub(super) type Id = u32;

#[derive(Default)]
pub(super) struct Section(pub(super) Vec<u32>);

impl Section {
    pub(super) fn add(&mut self, op: Op, operands: &[u32]) {
        self.0.push((1 + operands.len() as u32) << 16 | op as u32);
        self.0.extend(operands);
    }
}

/// A string as operands.
pub(super) fn text(text: &str) -> Vec<u32> {
    let bytes = [text.as_bytes(), &[0; 4]].concat();
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

#[derive(Default)]
pub(super) struct Writer {
    last_id: Id,
    pub(super) capabilities: BTreeSet<Capability>,
    /// From the imports to the execution modes.
    pub(super) preamble: Section,
    pub(super) decorations: Section,
    pub(super) declarations: Section,
    pub(super) code: Section,
    declared: HashMap<(Op, Vec<u32>), Id>,
}

impl Writer {
    pub(super) fn new_id(&mut self) -> Id {
        self.last_id += 1;
        self.last_id
    }

    /// A type, or a constant whose type is the first operand.
    pub(super) fn declare(&mut self, op: Op, operands: &[u32]) -> Id {
        let key = (op, operands.to_vec());
        if let Some(&id) = self.declared.get(&key) {
            return id;
        }
        let (id, mut operands) = (self.new_id(), operands.to_vec());
        operands.insert(usize::from(op >= Op::ConstantTrue), id);
        self.declarations.add(op, &operands);
        self.declared.insert(key, id);
        id
    }

    pub(super) fn integer(&mut self, bits: u32) -> Id {
        self.capabilities.extend(match bits {
            1 => return self.declare(Op::TypeBool, &[]),
            8 => Some(Capability::Int8),
            16 => Some(Capability::Int16),
            64 => Some(Capability::Int64),
            _ => None,
        });
        self.declare(Op::TypeInt, &[bits, 0])
    }

    pub(super) fn pointer(&mut self, class: StorageClass, to: Id) -> Id {
        self.declare(Op::TypePointer, &[class as u32, to])
    }

    pub(super) fn vector(&mut self, bits: u32, lanes: u32) -> Id {
        let lane = self.integer(bits);
        self.declare(Op::TypeVector, &[lane, lanes])
    }

    /// An array of 64-bit integers.
    pub(super) fn words(&mut self, count: u64) -> Id {
        let operands = [self.integer(64), self.number(64, count)];
        self.declare(Op::TypeArray, &operands)
    }

    /// A constant of the type `of`, which has that many bits.
    pub(super) fn constant(&mut self, of: Id, bits: u32, value: u64) -> Id {
        match bits {
            1 => self.declare(if value == 0 { Op::ConstantFalse } else { Op::ConstantTrue }, &[of]),
            64 => self.declare(Op::Constant, &[of, value as u32, (value >> 32) as u32]),
            _ => self.declare(Op::Constant, &[of, value as u32]),
        }
    }

    pub(super) fn number(&mut self, bits: u32, value: u64) -> Id {
        let of = self.integer(bits);
        self.constant(of, bits, value)
    }

    /// Adds an instruction whose result is `id`.
    pub(super) fn define(&mut self, id: Id, op: Op, of: Id, operands: &[u32]) -> Id {
        self.code.add(op, &[&[of, id], operands].concat());
        id
    }

    pub(super) fn compute(&mut self, op: Op, of: Id, operands: &[u32]) -> Id {
        let id = self.new_id();
        self.define(id, op, of, operands)
    }

    /// The module, of version 1.`minor`.
    pub(super) fn finish(self, minor: u32) -> Vec<u32> {
        let mut start = Section(vec![MAGIC, 1 << 16 | minor << 8, 0, self.last_id + 1, 0]);
        self.capabilities.into_iter().for_each(|it| start.add(Op::Capability, &[it as u32]));
        [start, self.preamble, self.decorations, self.declarations, self.code]
            .map(|it| it.0)
            .concat()
    }
}
