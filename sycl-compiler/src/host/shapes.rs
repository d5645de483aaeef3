//! How each value differs among the lanes of a chunk.

use std::collections::HashMap;

use super::flow::Flow;
use super::layout::Chunk;
use super::step::Step;
use super::treatment::{is_arithmetic, is_pure};
use crate::llvm::{Kind, Machine, Opcode, Predicate, Value};
use crate::passes::BALLOT;
use crate::passes::leave_host::RARE_PREFIX;

/// A value that is its row's *base* plus `stride` for each column, in wrapping arithmetic. That holds
/// for the lanes that compute it; the base is what the first column would have, running or not.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Affine {
    pub(super) stride: i64,
    /// Whether each row has a base of its own.
    pub(super) by_row: bool,
    /// How many of a base's lowest bits are known to be zero.
    zeros: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Shape {
    Affine(Affine),
    Varying,
}

impl Affine {
    const UNIFORM: Self = Self { stride: 0, by_row: false, zeros: 0 };
}

impl Shape {
    pub(super) fn affine(self) -> Option<Affine> {
        match self {
            Self::Affine(affine) => Some(affine),
            Self::Varying => None,
        }
    }

    pub(super) fn is_uniform(self) -> bool {
        matches!(self, Self::Affine(Affine { stride: 0, by_row: false, .. }))
    }

    /// That of a value which is one or the other in all lanes.
    fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Affine(a), Self::Affine(b)) if a.stride == b.stride => Self::Affine(Affine {
                stride: a.stride,
                by_row: a.by_row || b.by_row,
                zeros: a.zeros.min(b.zeros),
            }),
            _ => Self::Varying,
        }
    }
}

/// One function's shapes, and the flow that follows from them.
pub(super) struct Shapes<'a> {
    pub(super) flow: Flow,
    pub(super) chunk: Chunk,
    pub(super) sub_group_size: u32,
    pub(super) machine: &'a Machine,
    known: HashMap<Value, Shape>,
}

impl<'a> Shapes<'a> {
    /// `step` has been normalised.
    pub(super) fn find(step: &Step, flow: Flow, sub_group_size: u32, machine: &'a Machine) -> Self {
        let chunk = step.chunk;
        let column = Affine { stride: 1, by_row: false, zeros: 64 };
        let row = Affine { by_row: chunk.rows > 1, ..Affine::UNIFORM };
        let known = [(step.column, column), (step.row, row)];
        let known = known.map(|(value, affine)| (value, Shape::Affine(affine))).into();
        let mut shapes = Self { flow, chunk, sub_group_size, machine, known };

        // Each value starts as simple as it can be, and only ever gets less so.
        let all: Vec<_> = shapes.flow.nodes.iter().flat_map(|node| node.instructions()).collect();
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for &instruction in &all {
                let (old, new) = (shapes.known.get(&instruction), shapes.infer(instruction));
                let new = old.map_or(new, |old| old.join(new));
                has_changed |= shapes.known.insert(instruction, new) != Some(new);
            }
            let known = &shapes.known;
            has_changed |= shapes.flow.spread(|it| known.get(&it).is_none_or(|it| it.is_uniform()));
        }
        shapes
    }

    pub(super) fn of(&self, value: Value) -> Shape {
        self.known.get(&value).copied().unwrap_or_else(|| {
            let zeros = small_constant(value).map_or(0, i64::trailing_zeros);
            Shape::Affine(Affine { zeros, ..Affine::UNIFORM })
        })
    }

    pub(super) fn is_uniform(&self, value: Value) -> bool {
        self.of(value).is_uniform()
    }

    /// The bytes between two lanes' copies of a private variable.
    pub(super) fn private_stride(&self, alloca: Value) -> u64 {
        self.machine.size_of(alloca.allocated_type()).next_multiple_of(alloca.alignment())
    }

    fn infer(&self, instruction: Value) -> Shape {
        let is_uniform = || instruction.operands().into_iter().all(|it| self.is_uniform(it));
        let affine = match instruction.opcode() {
            Opcode::Phi => return self.of_phi(instruction),
            Opcode::Alloca => Some(self.of_alloca(instruction)),
            Opcode::Load => (is_uniform() && !instruction.is_volatile()).then_some(Affine::UNIFORM),
            _ if instruction.is_call_to(BALLOT) => {
                (self.sub_group_size >= self.chunk.lanes()).then_some(Affine::UNIFORM)
            }
            _ if instruction.is_call_to(RARE_PREFIX) => is_uniform().then_some(Affine::UNIFORM),
            _ if is_arithmetic(instruction) => self.of_arithmetic(instruction),
            _ => None,
        };
        let affine = affine.or((is_pure(instruction) && is_uniform()).then_some(Affine::UNIFORM));
        affine.map_or(Shape::Varying, Shape::Affine)
    }

    fn of_phi(&self, phi: Value) -> Shape {
        if self.flow.is_join(phi.block()) {
            return Shape::Varying;
        }
        // What comes round a loop is not known the first time, and is taken to agree.
        let counts = |value: &Value| match value.kind() {
            Kind::Instruction => self.known.contains_key(value),
            kind => !matches!(kind, Kind::Undefined | Kind::Poison),
        };
        let shapes = phi.operands().into_iter().filter(counts).map(|value| self.of(value));
        shapes.reduce(Shape::join).unwrap_or(Shape::Affine(Affine::UNIFORM))
    }

    fn of_alloca(&self, alloca: Value) -> Affine {
        let is_for_panics = |user: &Value| self.flow.node_of(user.block()).is_none();
        if alloca.users().iter().all(is_for_panics) {
            return Affine::UNIFORM;
        }
        let stride = self.private_stride(alloca).cast_signed();
        Affine { stride, by_row: self.chunk.rows > 1, zeros: 0 }
    }

    /// If the result is affine, the same operation on the operands' bases gives its own.
    fn of_arithmetic(&self, instruction: Value) -> Option<Affine> {
        let operands = instruction.operands();
        let shapes: Vec<_> =
            operands.iter().map(|&it| self.of(it).affine()).collect::<Option<_>>()?;
        let (a, b) = (shapes[0], shapes[shapes.len() - 1]);
        let constant = small_constant(operands[operands.len() - 1]);
        let bits = instruction.type_of().scalar_bits()?;
        let shift = constant.and_then(|by| u32::try_from(by).ok()).filter(|&by| by < bits.min(64));
        let is_flat = shapes.iter().all(|shape| shape.stride == 0);
        // The columns differ only in these low bits, which are zero in the base.
        let span = self.span_bits(a, operands[0]);
        let low = span.map(|span| (1i64 << span) - 1);
        let (opcode, least_zeros) = (instruction.opcode(), a.zeros.min(b.zeros));

        let (stride, zeros) = match opcode {
            Opcode::Add => (a.stride.wrapping_add(b.stride), least_zeros),
            Opcode::Subtract => (a.stride.wrapping_sub(b.stride), least_zeros),
            Opcode::Multiply if is_flat || constant.is_some() => {
                (a.stride.wrapping_mul(constant.unwrap_or(0)), a.zeros + b.zeros)
            }
            Opcode::ShiftLeft if shift.is_some() => (a.stride << shift?, a.zeros + shift?),
            Opcode::ElementPointer => {
                let size = self.machine.size_of(instruction.stride_type()).cast_signed();
                (a.stride.wrapping_add(b.stride.wrapping_mul(size)), 0)
            }
            Opcode::Truncate | Opcode::Freeze => (a.stride, a.zeros),
            Opcode::PointerToInteger | Opcode::IntegerToPointer
                if operands[0].type_of().scalar_bits() == Some(bits) =>
            {
                (a.stride, 0)
            }
            Opcode::ZeroExtend | Opcode::SignExtend if span.is_some() => (a.stride, a.zeros),
            Opcode::And if is_flat => (0, a.zeros.max(b.zeros)),
            Opcode::Select if a.stride == 0 && shapes[1].stride == b.stride => {
                (b.stride, shapes[1].zeros.min(b.zeros))
            }
            _ if is_flat => (0, 0),
            Opcode::And if constant? & low? == 0 => (0, a.zeros.max(b.zeros)),
            Opcode::And if constant? & low? == low? => (a.stride, a.zeros),
            Opcode::Or | Opcode::Xor if constant? & low? == 0 => (a.stride, least_zeros),
            Opcode::ShiftRight if shift? >= span? => (0, 0),
            Opcode::Compare => {
                let is_alike = match instruction.relation().0 {
                    Predicate::Equal | Predicate::Unequal => a.stride == b.stride,
                    Predicate::Below | Predicate::AtLeast => constant? & low? == 0,
                    _ => constant? & low? == low?,
                };
                is_alike.then_some((0, 0))?
            }
            _ => return None,
        };
        let stride = match bits {
            _ if stride == 0 => 0,
            8..=64 => stride << (64 - bits) >> (64 - bits),
            _ => return None,
        };
        Some(Affine { stride, by_row: shapes.iter().any(|it| it.by_row), zeros: zeros.min(64) })
    }

    /// How many low bits hold the columns' offsets, if none carries into the base or the sign.
    fn span_bits(&self, affine: Affine, value: Value) -> Option<u32> {
        let span =
            u64::try_from(affine.stride).ok()?.checked_mul((self.chunk.columns - 1).into())?;
        let (needed, bits) = (u64::BITS - span.leading_zeros(), value.type_of().integer_bits()?);
        (needed <= affine.zeros && needed < bits.min(63)).then_some(needed)
    }

    /// Whether no column of an integer wraps, signed or unsigned.
    pub(super) fn never_wraps(&self, value: Value) -> bool {
        self.of(value)
            .affine()
            .is_some_and(|it| it.stride == 0 || self.span_bits(it, value).is_some())
    }
}

pub(super) fn small_constant(value: Value) -> Option<i64> {
    value.type_of().integer_bits().filter(|&bits| bits <= 64).and_then(|_| value.as_signed())
}
