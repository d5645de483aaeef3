//! Calls: to the module's own functions, to OpenCL's, and to what stands for an instruction.

use super::operations::{ACQUIRE_RELEASE, LOCAL_AND_GLOBAL};
use super::writer::Id;
use super::{Printed, Printer};
use crate::llvm::{Type, Value};
use crate::passes::{BARRIER, SUB_GROUP_BARRIER};
use crate::targets::spirv::format::{
    Capability, Decoration, Function, Op, SPIRV_MEMORY_SHUFFLES, Scope, StorageClass,
};
use crate::targets::spirv::legalise::{ARGUMENT, MULTIPLY_HIGH, unknown};
use crate::targets::spirv::registers::REGISTER;

fn library_function(name: &str) -> Option<Function> {
    Some(match name {
        "ceil" => Function::Ceil,
        "ctlz" => Function::Clz,
        "ctpop" => Function::Popcount,
        "fabs" => Function::Fabs,
        "floor" => Function::Floor,
        "fma" => Function::Fma,
        "fmuladd" => Function::Mad,
        "maxnum" => Function::Fmax,
        "minnum" => Function::Fmin,
        "rint" => Function::Rint,
        "round" => Function::Round,
        "sqrt" => Function::Sqrt,
        "trunc" => Function::Trunc,
        "sycl.driver.cos" => Function::Cos,
        "sycl.driver.exp2" => Function::Exp2,
        "sycl.driver.log2" => Function::Log2,
        "sycl.driver.sin" => Function::Sin,
        MULTIPLY_HIGH => Function::UMulHi,
        _ => return None,
    })
}

impl Printer<'_> {
    pub(super) fn call(&mut self, call: Value) -> Printed<()> {
        let (callee, mut arguments) = (call.callee().expect("it is a call"), call.arguments());
        let name = call.intrinsic().unwrap_or_else(|| callee.name());
        let number = |at: usize| arguments[at].as_integer().expect("it was written as a constant");
        let (op, operands) = match name.as_str() {
            _ if !callee.is_declaration() => {
                (Op::FunctionCall, self.ids(&[&[callee], &arguments[..]].concat())?)
            }
            BARRIER | SUB_GROUP_BARRIER => {
                let scope =
                    self.scope(if name == BARRIER { Scope::Workgroup } else { Scope::Subgroup });
                let semantics = self.writer.number(32, ACQUIRE_RELEASE | LOCAL_AND_GLOBAL);
                self.writer.code.add(Op::ControlBarrier, &[scope, scope, semantics]);
                return Ok(());
            }
            ARGUMENT => self.argument(number(0))?,
            REGISTER => self.register(number(0) as u32, number(1) as u32),
            // Only Intel's drivers let a module require a size, and they do Khronos's shuffle lane by lane.
            "sycl.driver.shuffle" => {
                self.writer.capabilities.insert(Capability::SubgroupShuffleINTEL);
                (Op::SubgroupShuffleINTEL, self.ids(&arguments)?)
            }
            "sycl.shuffles_in_memory" => (
                Op::INotEqual,
                vec![self.specializable(SPIRV_MEMORY_SHUFFLES, 0), self.writer.number(64, 0)],
            ),
            "sycl.driver.ballot" => self.ballot(arguments[0])?,
            _ => {
                let function = library_function(&name)
                    .ok_or_else(|| unknown(format_args!("a call to `{name}`")))?;
                if function == Function::Clz {
                    arguments.truncate(1);
                }
                (Op::ExtInst, [vec![self.library, function as u32], self.ids(&arguments)?].concat())
            }
        };
        self.define(call, op, &operands)
    }

    fn argument(&mut self, word: u64) -> Printed<(Op, Vec<Id>)> {
        let (block, of) = self.typed(self.entry.parameters()[0], Type::integer(64))?;
        let writer = &mut self.writer;
        let (long, index) = (writer.integer(64), writer.number(64, word));
        let pointer = writer.compute(Op::PtrAccessChain, of, &[block, index]);
        let start = 8 * word as usize;
        if self.job.constants.iter().all(|bytes| bytes.end <= start || start + 8 <= bytes.start) {
            return Ok((Op::Load, vec![pointer]));
        }
        let [kept, set] = [(0, u32::MAX), (1, 0)]
            .map(|(at, halves)| self.specializable(2 * word as u32 + at, halves));
        let writer = &mut self.writer;
        let passed = writer.compute(Op::Load, long, &[pointer]);
        Ok((Op::BitwiseOr, vec![writer.compute(Op::BitwiseAnd, long, &[passed, kept]), set]))
    }

    /// The 64-bit constant with that `SpecId`, each half of whose default is `halves`.
    fn specializable(&mut self, number: u32, halves: u32) -> Id {
        let writer = &mut self.writer;
        *self.specialized.entry(number).or_insert_with(|| {
            let (long, id) = (writer.integer(64), writer.new_id());
            writer.declarations.add(Op::SpecConstant, &[long, id, halves, halves]);
            writer.decorations.add(Op::Decorate, &[id, Decoration::SpecId as u32, number]);
            id
        })
    }

    fn register(&mut self, built_in: u32, axis: u32) -> (Op, Vec<Id>) {
        let writer = &mut self.writer;
        let axes = writer.vector(64, 3);
        let variable = *self.registers.entry(built_in).or_insert_with(|| {
            let (of, id) = (writer.pointer(StorageClass::Input, axes), writer.new_id());
            writer.declarations.add(Op::Variable, &[of, id, StorageClass::Input as u32]);
            writer.decorations.add(Op::Decorate, &[id, Decoration::BuiltIn as u32, built_in]);
            id
        });
        let all = writer.compute(Op::Load, axes, &[variable]);
        (Op::CompositeExtract, vec![all, axis])
    }

    /// The first two of its four words.
    fn ballot(&mut self, vote: Value) -> Printed<(Op, Vec<Id>)> {
        let operands = [self.scope(Scope::Subgroup), self.id(vote)?];
        let writer = &mut self.writer;
        writer.capabilities.insert(Capability::GroupNonUniformBallot);
        let [word, long, words] = [writer.integer(32), writer.integer(64), writer.vector(32, 4)];
        let ballot = writer.compute(Op::GroupNonUniformBallot, words, &operands);
        let [low, high] = [0, 1].map(|at| {
            let half = writer.compute(Op::CompositeExtract, word, &[ballot, at]);
            writer.compute(Op::UConvert, long, &[half])
        });
        let distance = writer.number(64, 32);
        Ok((
            Op::BitwiseOr,
            vec![low, writer.compute(Op::ShiftLeftLogical, long, &[high, distance])],
        ))
    }
}
