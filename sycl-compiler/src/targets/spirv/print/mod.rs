//! Spells legal IR as SPIR-V. It decides nothing.

mod calls;
mod operations;
mod writer;

use std::collections::{BTreeMap, HashMap};

use self::writer::{Id, Writer, text};
use super::format::{Capability, Decoration, ExecutionMode, Op, SPIRV_TAIL_WORDS, StorageClass};
use super::legalise::{GLOBAL, LOCAL, unknown};
use crate::call_graph::CallGraph;
use crate::cfg::Cfg;
use crate::llvm::{Block, Builder, Kind, Module, Opcode, Type, Value};
use crate::targets::Emission;

const PHYSICAL_64: u32 = 2;
const OPENCL_MEMORY_MODEL: u32 = 2;
const KERNEL: u32 = 6;
const BY_VALUE: u32 = 2;
const DONT_INLINE: u32 = 2;
const FOUR_INTEGERS: u32 = 4 << 16 | 2;

/// What a module says about running its work-items as the lanes of vectors.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lanes {
    Optional,
    /// It hints at vectors of its own, so that a CPU's driver leaves it alone.
    Unwanted,
    SubGroups,
}

type Printed<T = Id> = Result<T, String>;

struct Printer<'a> {
    job: &'a Emission<'a>,
    entry: Value,
    writer: Writer,
    library: Id,
    values: HashMap<Value, Id>,
    labels: HashMap<Block, Id>,
    /// The variable for each built-in that is read.
    registers: BTreeMap<u32, Id>,
    /// By their `SpecId`.
    specialized: HashMap<u32, Id>,
}

pub(super) fn run(
    module: &Module,
    entry: Value,
    job: &Emission,
    lanes: Lanes,
) -> Printed<Vec<u32>> {
    let mut writer = Writer::default();
    let library = writer.new_id();
    let (values, labels, registers, specialized) = Default::default();
    let mut printer =
        Printer { job, entry, writer, library, values, labels, registers, specialized };
    // OpenCL C needs each function before its callers.
    CallGraph::of(module).functions.into_iter().rev().try_for_each(|it| printer.function(it))?;

    let entry = printer.id(entry)?;
    let (Printer { mut writer, registers, .. }, kernel) = (printer, job.kernel);
    writer.capabilities.extend([Capability::Addresses, Capability::Kernel]);
    let preamble = &mut writer.preamble;
    if writer.capabilities.contains(&Capability::SubgroupShuffleINTEL) {
        preamble.add(Op::Extension, &text("SPV_INTEL_subgroups"));
    }
    preamble.add(Op::ExtInstImport, &[vec![library], text("OpenCL.std")].concat());
    preamble.add(Op::MemoryModel, &[PHYSICAL_64, OPENCL_MEMORY_MODEL]);
    let interface = registers.into_values().collect();
    preamble
        .add(Op::EntryPoint, &[vec![KERNEL, entry], text(&kernel.symbol()), interface].concat());
    let mut mode = |mode: ExecutionMode, operands: &[u32]| {
        preamble.add(Op::ExecutionMode, &[&[entry, mode as u32], operands].concat());
    };
    mode(ExecutionMode::ContractionOff, &[]);
    if lanes == Lanes::Unwanted {
        mode(ExecutionMode::VecTypeHint, &[FOUR_INTEGERS]);
    }
    let has_sub_groups = lanes == Lanes::SubGroups;
    match (kernel.required_size.map(|size| size.map(|extent| extent as u32)), has_sub_groups) {
        (Some([x, y, z]), true) => mode(ExecutionMode::LocalSize, &[x * y * z, 1, 1]),
        (Some(size), false) => mode(ExecutionMode::LocalSize, &size),
        (None, _) => {}
    }
    if !has_sub_groups {
        return Ok(writer.finish(0));
    }
    mode(ExecutionMode::SubgroupSize, &[kernel.sub_group_size]);
    writer.capabilities.insert(Capability::SubgroupDispatch);
    Ok(writer.finish(3))
}

fn class_of(pointer: Type) -> StorageClass {
    match pointer.address_space() {
        Some(GLOBAL) => StorageClass::CrossWorkgroup,
        Some(LOCAL) => StorageClass::Workgroup,
        _ => StorageClass::Function,
    }
}

impl Printer<'_> {
    /// Every pointer is one to bytes, until it is used.
    fn type_id(&mut self, of: Type) -> Printed {
        let writer = &mut self.writer;
        Ok(match of.scalar_bits() {
            _ if of == Type::void() => writer.declare(Op::TypeVoid, &[]),
            _ if of.address_space().is_some() => {
                let byte = writer.integer(8);
                writer.pointer(class_of(of), byte)
            }
            Some(bits) if of.is_float() => {
                writer.capabilities.extend((bits == 64).then_some(Capability::Float64));
                writer.declare(Op::TypeFloat, &[bits])
            }
            Some(bits @ (1 | 8 | 16 | 32 | 64)) => writer.integer(bits),
            _ => return Err(unknown(format_args!("a value of the type `{}`", of.name()))),
        })
    }

    fn id(&mut self, value: Value) -> Printed {
        if matches!(value.kind(), Kind::Instruction | Kind::Argument | Kind::Function) {
            return Ok(*self.values.entry(value).or_insert_with(|| self.writer.new_id()));
        }
        let (of, bits) =
            (self.type_id(value.type_of())?, value.type_of().scalar_bits().unwrap_or(0));
        let number = match value.kind() {
            _ if value.type_of().address_space().is_some() => {
                // Only code that never runs has such a pointer.
                let zero = self.writer.number(64, 0);
                return Ok(self.writer.compute(Op::ConvertUToPtr, of, &[zero]));
            }
            Kind::Undefined | Kind::Poison => Some(0),
            _ => Builder::at_start(self.entry)
                .cast(Opcode::BitCast, value, Type::integer(bits))
                .as_integer(),
        };
        Ok(self.writer.constant(of, bits, number.ok_or_else(|| unknown("a constant expression"))?))
    }

    fn ids(&mut self, values: &[Value]) -> Printed<Vec<Id>> {
        values.iter().map(|&value| self.id(value)).collect()
    }

    fn label(&mut self, block: Block) -> Id {
        *self.labels.entry(block).or_insert_with(|| self.writer.new_id())
    }

    /// The same pointer, to a value of the type `to`.
    fn typed(&mut self, pointer: Value, to: Type) -> Printed<(Id, Id)> {
        let (id, to_id) = (self.id(pointer)?, self.type_id(to)?);
        let of = self.writer.pointer(class_of(pointer.type_of()), to_id);
        Ok((
            if to == Type::integer(8) { id } else { self.writer.compute(Op::Bitcast, of, &[id]) },
            of,
        ))
    }

    /// The types of the entry point's parameters. A vector's alignment is local memory's.
    fn entry_types(&mut self) -> Vec<Id> {
        let writer = &mut self.writer;
        let words = writer.words(self.job.kernel.block_size.div_ceil(8) + SPIRV_TAIL_WORDS as u64);
        let (block, pair) = (writer.declare(Op::TypeStruct, &[words]), writer.vector(64, 2));
        vec![
            writer.pointer(StorageClass::Function, block),
            writer.pointer(StorageClass::Workgroup, pair),
        ]
    }

    fn function(&mut self, function: Value) -> Printed<()> {
        let (is_entry, parameters) = (function == self.entry, function.parameters());
        let types = match is_entry {
            true => self.entry_types(),
            false => {
                parameters.iter().map(|it| self.type_id(it.type_of())).collect::<Printed<_>>()?
            }
        };
        let result = self.type_id(function.signature().result())?;
        let signature = self.writer.declare(Op::TypeFunction, &[&[result], &types[..]].concat());
        let (id, control) =
            (self.id(function)?, if function.has_attribute("noinline") { DONT_INLINE } else { 0 });
        self.writer.define(id, Op::Function, result, &[control, signature]);
        // Each value that is a pointer to something other than bytes, with its id as that.
        let mut uncast = Vec::new();
        for (parameter, of) in parameters.into_iter().zip(types) {
            let id = if is_entry { self.writer.new_id() } else { self.id(parameter)? };
            uncast.extend(is_entry.then_some((parameter, id)));
            self.writer.define(id, Op::FunctionParameter, of, &[]);
        }
        if let Some(&(_, block)) = uncast.first() {
            self.writer
                .decorations
                .add(Op::Decorate, &[block, Decoration::FuncParamAttr as u32, BY_VALUE]);
        }

        for block in Cfg::of(function).blocks {
            let label = self.label(block);
            self.writer.code.add(Op::Label, &[label]);
            let (variables, rest): (Vec<_>, _) =
                block.instructions().into_iter().partition(|it| it.opcode() == Opcode::Alloca);
            for variable in variables {
                let words = self.writer.words(variable.allocated_type().length().unwrap_or(1));
                let of = self.writer.pointer(StorageClass::Function, words);
                uncast.push((
                    variable,
                    self.writer.compute(Op::Variable, of, &[StorageClass::Function as u32]),
                ));
            }
            for (value, typed) in uncast.drain(..) {
                let (id, of) = (self.id(value)?, self.type_id(value.type_of())?);
                self.writer.define(id, Op::Bitcast, of, &[typed]);
            }
            rest.into_iter().try_for_each(|instruction| self.instruction(instruction))?;
        }
        self.writer.code.add(Op::FunctionEnd, &[]);
        Ok(())
    }
}
