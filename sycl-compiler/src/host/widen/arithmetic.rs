//! The instructions that only compute.

use super::Widener;
use super::values::Parts;
use crate::host::treatment::lane_types;
use crate::llvm::{Kind, Opcode, Type, Value};

/// No load or store of a vector gains from more.
pub(super) const LINE: u64 = 64;

impl Widener<'_> {
    pub(super) fn once(&self, instruction: Value) -> Value {
        let operands: Vec<_> =
            instruction.operands().into_iter().map(|it| self.scalar(it)).collect();
        let is_alloca = instruction.opcode() == Opcode::Alloca;
        if is_alloca { &self.prologue } else { &self.builder }.copy(instruction, &operands)
    }

    pub(super) fn on_bases(&self, instruction: Value) -> Parts {
        let by_row = self.shapes.of(instruction).affine().is_some_and(|affine| affine.by_row);
        let count = self.base_count(by_row);
        let operands: Vec<_> =
            instruction.operands().into_iter().map(|it| self.bases(it, count)).collect();
        let base = |row: usize| {
            let operands: Vec<_> = operands.iter().map(|bases| bases[row]).collect();
            self.builder.operate_like(instruction, &operands, instruction.type_of())
        };
        (0..count).map(base).collect()
    }

    /// The lanes' copies lie one after another.
    pub(super) fn private(&self, alloca: Value) -> Parts {
        let (stride, chunk) = (self.shapes.private_stride(alloca), self.step.chunk);
        let all = self.prologue.alloca(Type::bytes(stride * u64::from(chunk.lanes())));
        let all = all.aligned(alloca.alignment());
        let row = |row: u32| self.builder.offset(all, stride * u64::from(row * chunk.columns));
        (0..chunk.rows).map(row).collect()
    }

    pub(super) fn lanewise(&self, instruction: Value) -> Parts {
        let (builder, operands) = (&self.builder, instruction.operands());
        // Some operands can stay scalars, which makes for better code.
        let narrowest = |value| {
            if self.shapes.is_uniform(value) { self.scalar(value) } else { self.vector(value) }
        };
        let widened = || instruction.type_of().vector(self.lanes());
        match (instruction.opcode(), &operands[..]) {
            (Opcode::Field, &[whole]) => vec![self.vectors(whole)[instruction.field_number()]],
            (Opcode::WithField, &[whole, field]) => {
                let mut fields = self.vectors(whole);
                fields[instruction.field_number()] = self.vector(field);
                fields
            }
            (Opcode::Freeze, &[value]) => {
                self.vectors(value).into_iter().map(|it| builder.freeze(it)).collect()
            }
            (Opcode::Select, &[condition, then, otherwise]) => {
                let condition = narrowest(condition);
                let pairs = self.vectors(then).into_iter().zip(self.vectors(otherwise));
                pairs
                    .map(|(a, b)| {
                        builder.operate_like(instruction, &[condition, a, b], a.type_of())
                    })
                    .collect()
            }
            (Opcode::ElementPointer, &[pointer, index]) => {
                vec![builder.operate_like(
                    instruction,
                    &[narrowest(pointer), self.vector(index)],
                    widened(),
                )]
            }
            (Opcode::Call, _) => self.call_lanewise(instruction),
            _ => {
                let operands: Vec<_> = operands.into_iter().map(|it| self.vector(it)).collect();
                vec![builder.operate_like(instruction, &operands, widened())]
            }
        }
    }

    fn call_lanewise(&self, call: Value) -> Parts {
        let (name, mut arguments) =
            (call.intrinsic().expect("it is an intrinsic"), call.arguments());
        let has_option = matches!(name.as_str(), "abs" | "ctlz" | "cttz" | "is.fpclass");
        let option = arguments.pop_if(|last| has_option && last.kind() == Kind::Integer);
        let arguments: Vec<_> =
            arguments.into_iter().map(|it| self.vector(it)).chain(option).collect();
        let mut types = vec![arguments[0].type_of()];
        if matches!(name.as_str(), "scmp" | "ucmp") {
            types.splice(
                ..0,
                lane_types(call.type_of()).into_iter().flatten().map(|it| it.vector(self.lanes())),
            );
        }
        let result = self.builder.intrinsic(&name, &types, &arguments);
        result.take_fast_math_flags(call);
        self.take_apart(result)
    }
}
