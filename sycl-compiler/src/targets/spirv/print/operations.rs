//! Instructions other than calls.

use super::writer::Id;
use super::{Printed, Printer};
use crate::llvm::{Opcode, Ordering, Predicate, Type, Update, Value};
use crate::targets::spirv::format::{Capability, Op, Scope};
use crate::targets::spirv::legalise::{LOCAL, unknown};

// An access's memory operands.
const VOLATILE: u32 = 1;
const ALIGNED: u32 = 2;
// Memory semantics.
pub(super) const ACQUIRE_RELEASE: u64 = 0x8;
pub(super) const SEQUENTIAL: u64 = 0x10;
pub(super) const LOCAL_AND_GLOBAL: u64 = 0x300;

/// By LLVM's number for the predicate, less one.
#[rustfmt::skip]
const FLOAT_COMPARISONS: [Op; 14] = [
    Op::FOrdEqual, Op::FOrdGreaterThan, Op::FOrdGreaterThanEqual, Op::FOrdLessThan, Op::FOrdLessThanEqual,
    Op::FOrdNotEqual, Op::Ordered, Op::Unordered, Op::FUnordEqual, Op::FUnordGreaterThan,
    Op::FUnordGreaterThanEqual, Op::FUnordLessThan, Op::FUnordLessThanEqual, Op::FUnordNotEqual,
];

impl Printer<'_> {
    pub(super) fn instruction(&mut self, it: Value) -> Printed<()> {
        let operands = it.operands();
        let (op, operands) = match it.opcode() {
            Opcode::Call => return self.call(it),
            _ if it.is_atomic() => return self.atomic(it),
            Opcode::Return => {
                let (op, value) = (
                    if operands.is_empty() { Op::Return } else { Op::ReturnValue },
                    self.ids(&operands)?,
                );
                self.writer.code.add(op, &value);
                return Ok(());
            }
            Opcode::Branch => {
                let labels = Vec::from_iter(
                    it.block().successors().into_iter().map(|next| self.label(next)),
                );
                match labels[..] {
                    [then, otherwise] => {
                        let condition = self.id(it.condition())?;
                        self.writer.code.add(Op::BranchConditional, &[condition, then, otherwise]);
                    }
                    _ => self.writer.code.add(Op::Branch, &labels),
                }
                return Ok(());
            }
            Opcode::Store => {
                let (pointer, value) =
                    (self.typed(operands[1], operands[0].type_of())?.0, self.id(operands[0])?);
                self.writer
                    .code
                    .add(Op::Store, &[&[pointer, value][..], &memory_operands(it)].concat());
                return Ok(());
            }
            Opcode::Load => (
                Op::Load,
                [&[self.typed(operands[0], it.type_of())?.0][..], &memory_operands(it)].concat(),
            ),
            Opcode::ElementPointer => {
                let ((base, of), index) =
                    (self.typed(operands[0], it.stride_type())?, self.id(operands[1])?);
                match it.stride_type() == Type::integer(8) {
                    true => (Op::PtrAccessChain, vec![base, index]),
                    false => (
                        Op::Bitcast,
                        vec![self.writer.compute(Op::PtrAccessChain, of, &[base, index])],
                    ),
                }
            }
            Opcode::Phi => {
                let pair = |(value, from)| Ok([self.id(value)?, self.label(from)]);
                (
                    Op::Phi,
                    it.incoming().into_iter().map(pair).collect::<Printed<Vec<_>>>()?.concat(),
                )
            }
            // Its compare-exchange has given the old value this id.
            Opcode::Field => return Ok(()),
            _ => {
                let op = plain(it)
                    .ok_or_else(|| unknown(format_args!("an operation ({:?})", it.opcode())))?;
                (op, self.ids(&operands)?)
            }
        };
        self.define(it, op, &operands)
    }

    pub(super) fn define(&mut self, value: Value, op: Op, operands: &[Id]) -> Printed<()> {
        let (id, of) = (self.id(value)?, self.type_id(value.type_of())?);
        self.writer.define(id, op, of, operands);
        Ok(())
    }

    pub(super) fn scope(&mut self, scope: Scope) -> Id {
        self.writer.number(32, scope as u64)
    }

    fn atomic(&mut self, it: Value) -> Printed<()> {
        let (operands, pointer) = (it.operands(), it.accessed());
        let scope = self.scope(match pointer {
            Some(pointer) if pointer.type_of().address_space() == Some(LOCAL) => Scope::Workgroup,
            None if it.has_scope("block") => Scope::Workgroup,
            _ if self.job.scope.is_empty() => Scope::CrossDevice,
            _ => Scope::Device,
        });
        let Some(pointer) = pointer else {
            let order =
                if it.ordering() == Ordering::Sequential { SEQUENTIAL } else { ACQUIRE_RELEASE };
            let semantics = self.writer.number(32, order | LOCAL_AND_GLOBAL);
            self.writer.code.add(Op::MemoryBarrier, &[scope, semantics]);
            return Ok(());
        };
        let of = match it.opcode() {
            Opcode::Load => it.type_of(),
            Opcode::Store => operands[0].type_of(),
            _ => operands[1].type_of(),
        };
        self.writer
            .capabilities
            .extend((of == Type::integer(64)).then_some(Capability::Int64Atomics));
        let (pointer, relaxed) = (self.typed(pointer, of)?.0, self.writer.number(32, 0));
        match it.opcode() {
            Opcode::Load => self.define(it, Op::AtomicLoad, &[pointer, scope, relaxed]),
            Opcode::Store => {
                let value = self.id(operands[0])?;
                self.writer.code.add(Op::AtomicStore, &[pointer, scope, relaxed, value]);
                Ok(())
            }
            Opcode::CompareExchange => {
                let (expected, new, of) =
                    (self.id(operands[1])?, self.id(operands[2])?, self.type_id(of)?);
                let id = match it.users().first() {
                    Some(&found) => self.id(found)?,
                    None => self.writer.new_id(),
                };
                self.writer.define(
                    id,
                    Op::AtomicCompareExchange,
                    of,
                    &[pointer, scope, relaxed, relaxed, new, expected],
                );
                Ok(())
            }
            _ => {
                let (op, value) = (
                    update(it.update()).ok_or_else(|| unknown("a kind of atomic update"))?,
                    self.id(operands[1])?,
                );
                self.define(it, op, &[pointer, scope, relaxed, value])
            }
        }
    }
}

fn memory_operands(access: Value) -> [u32; 2] {
    [ALIGNED | if access.is_volatile() { VOLATILE } else { 0 }, access.alignment() as u32]
}

fn update(update: Update) -> Option<Op> {
    Some(match update {
        Update::Exchange => Op::AtomicExchange,
        Update::Add => Op::AtomicIAdd,
        Update::Subtract => Op::AtomicISub,
        Update::And => Op::AtomicAnd,
        Update::Or => Op::AtomicOr,
        Update::Xor => Op::AtomicXor,
        Update::SignedMax => Op::AtomicSMax,
        Update::SignedMin => Op::AtomicSMin,
        Update::Max => Op::AtomicUMax,
        Update::Min => Op::AtomicUMin,
        Update::Nand | Update::Other => return None,
    })
}

/// The instruction that takes the same operands.
fn plain(it: Value) -> Option<Op> {
    let is_logical = it.type_of() == Type::integer(1);
    Some(match it.opcode() {
        Opcode::And if is_logical => Op::LogicalAnd,
        Opcode::Or if is_logical => Op::LogicalOr,
        Opcode::Xor if is_logical => Op::LogicalNotEqual,
        Opcode::And => Op::BitwiseAnd,
        Opcode::Or => Op::BitwiseOr,
        Opcode::Xor => Op::BitwiseXor,
        Opcode::Add => Op::IAdd,
        Opcode::Subtract => Op::ISub,
        Opcode::Multiply => Op::IMul,
        Opcode::Divide => Op::UDiv,
        Opcode::Remainder => Op::UMod,
        Opcode::SignedDivide => Op::SDiv,
        Opcode::SignedRemainder => Op::SRem,
        Opcode::ShiftLeft => Op::ShiftLeftLogical,
        Opcode::ShiftRight => Op::ShiftRightLogical,
        Opcode::SignedShiftRight => Op::ShiftRightArithmetic,
        Opcode::FloatNegate => Op::FNegate,
        Opcode::FloatAdd => Op::FAdd,
        Opcode::FloatSubtract => Op::FSub,
        Opcode::FloatMultiply => Op::FMul,
        Opcode::FloatDivide => Op::FDiv,
        Opcode::Truncate | Opcode::ZeroExtend => Op::UConvert,
        Opcode::SignExtend => Op::SConvert,
        Opcode::FloatTruncate | Opcode::FloatExtend => Op::FConvert,
        Opcode::FloatToUnsigned => Op::ConvertFToU,
        Opcode::FloatToSigned => Op::ConvertFToS,
        Opcode::UnsignedToFloat => Op::ConvertUToF,
        Opcode::SignedToFloat => Op::ConvertSToF,
        Opcode::IntegerToPointer => Op::ConvertUToPtr,
        Opcode::BitCast => Op::Bitcast,
        Opcode::Select => Op::Select,
        Opcode::FloatCompare => {
            *FLOAT_COMPARISONS.get(it.float_predicate().checked_sub(1)? as usize)?
        }
        Opcode::Compare => match it.relation() {
            (Predicate::Equal, _) => Op::IEqual,
            (Predicate::Unequal, _) => Op::INotEqual,
            (Predicate::Above, false) => Op::UGreaterThan,
            (Predicate::AtLeast, false) => Op::UGreaterThanEqual,
            (Predicate::Below, false) => Op::ULessThan,
            (Predicate::AtMost, false) => Op::ULessThanEqual,
            (Predicate::Above, true) => Op::SGreaterThan,
            (Predicate::AtLeast, true) => Op::SGreaterThanEqual,
            (Predicate::Below, true) => Op::SLessThan,
            (Predicate::AtMost, true) => Op::SLessThanEqual,
            (Predicate::Other, _) => return None,
        },
        _ => return None,
    })
}
