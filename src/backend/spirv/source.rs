//! Prints a module as OpenCL C 1.2, for drivers that take no SPIR-V.
//!
//! Every id becomes a variable, and every branch a `goto`. Integers are unsigned, and are reinterpreted
//! where an instruction is signed.

use std::collections::HashMap;
use std::fmt::Write;

use super::module::Module;
use crate::kernel::abi::{
    BuiltIn, Capability, Decoration, ExecutionMode, Function, Op, Scope, StorageClass,
};

const PRELUDE: &str = include_str!("prelude.cl");
const WARPS: &str = include_str!("warps.cl");
/// Among an access's memory operands.
const VOLATILE: u32 = 1;
/// In a function's control word.
const DONT_INLINE: u32 = 2;

#[derive(Clone, Copy)]
enum Type {
    Void,
    Bool,
    Integer(u32),
    Float(u32),
    Pointer(StorageClass, u32),
    /// Of 64-bit words, with the id of their number.
    Array(u32),
    Block(u32),
    /// No variable has it.
    Other,
}

#[derive(Default)]
struct Printer<'module> {
    types: HashMap<u32, Type>,
    /// The type of each value.
    typed: HashMap<u32, u32>,
    /// What stands for each value that has no variable.
    spelled: HashMap<u32, String>,
    constants: HashMap<u32, u64>,
    /// For each edge, the phis at its end, and what they take.
    moves: HashMap<(u32, u32), Vec<(u32, u32)>>,
    entry: (u32, String),
    required_size: Option<&'module [u32]>,
    anchors: usize,
    text: String,
}

/// See [`Kernel::opencl_c`](super::Kernel::opencl_c).
pub(super) fn print(module: &Module, anchors: usize) -> String {
    let required_size = module.mode(ExecutionMode::LocalSize);
    let mut printer =
        Printer { required_size, anchors, text: PRELUDE.into(), ..Default::default() };
    if module.needs(Capability::Float64) {
        printer.text += "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\nALIAS(double)\n";
    }
    if module.mode(ExecutionMode::SubgroupSize).is_some() {
        printer.text += WARPS;
    }
    let instructions = Vec::from_iter(module.instructions());
    let first = instructions.iter().position(|(op, _)| *op == Op::Function).unwrap_or(0);
    instructions[..first].iter().for_each(|&(op, operands)| printer.declare(op, operands));
    // The compiler puts each function before its callers.
    for function in instructions[first..].split_inclusive(|(op, _)| *op == Op::FunctionEnd) {
        printer.function(function);
    }
    printer.text
}

impl Printer<'_> {
    fn declare(&mut self, op: Op, operands: &[u32]) {
        let of = match (op, operands) {
            (Op::TypeVoid, _) => Type::Void,
            (Op::TypeBool, _) => Type::Bool,
            (Op::TypeInt, &[_, bits, _]) => Type::Integer(bits),
            (Op::TypeFloat, &[_, bits]) => Type::Float(bits),
            (Op::TypeArray, &[_, _, length]) => Type::Array(length),
            (Op::TypeStruct, &[_, words]) => Type::Block(words),
            (Op::TypePointer, &[_, class, to]) => {
                StorageClass::numbered(class).map_or(Type::Other, |it| Type::Pointer(it, to))
            }
            (Op::TypeVector | Op::TypeFunction, _) => Type::Other,
            _ => return self.declare_value(op, operands),
        };
        if let Type::Block(words) = of {
            let _ =
                writeln!(self.text, "typedef struct {{ {}; }} Block;", self.array("words", words));
        }
        self.types.insert(operands[0], of);
    }

    fn declare_value(&mut self, op: Op, operands: &[u32]) {
        let (id, text) = match (op, operands) {
            (Op::EntryPoint, &[_, id, ref name @ ..]) => {
                let letters = name.iter().flat_map(|word| word.to_le_bytes());
                self.entry = (id, letters.take_while(|&it| it != 0).map(char::from).collect());
                return;
            }
            (Op::Decorate, &[id, kind, register]) if kind == Decoration::BuiltIn as u32 => {
                let function = match BuiltIn::numbered(register) {
                    Some(BuiltIn::WorkgroupSize) => "get_local_size",
                    Some(BuiltIn::WorkgroupId) => "get_group_id",
                    _ => "get_local_id",
                };
                (id, function.into())
            }
            (Op::ConstantTrue, &[_, id]) => (id, "true".into()),
            (Op::ConstantFalse, &[_, id]) => (id, "false".into()),
            (Op::Constant | Op::SpecConstant, &[of, id, ref words @ ..]) => {
                let value = words.iter().rfold(0, |high, &word| high << 32 | u64::from(word));
                self.constants.insert(id, value);
                self.typed.insert(id, of);
                let suffix = if words.len() == 1 { "u" } else { "ul" };
                match self.types[&of] {
                    Type::Float(_) => (id, format!("as_{}({value:#x}{suffix})", self.name(of))),
                    _ => (id, format!("(({}){value}{suffix})", self.name(of))),
                }
            }
            _ => return,
        };
        self.spelled.insert(id, text);
    }

    fn name(&self, of: u32) -> String {
        match self.types[&of] {
            Type::Bool => "bool".into(),
            Type::Integer(bits) => format!("u{}", signed(bits)),
            Type::Float(32) => "float".into(),
            Type::Float(_) => "double".into(),
            // One address is read as many types.
            Type::Pointer(class, to) => format!("{} any_{}*", qualifier(class), self.name(to)),
            _ => "void".into(),
        }
    }

    fn array(&self, name: &str, of: u32) -> String {
        let Type::Array(length) = self.types[&of] else { return String::new() };
        format!("any_ulong {name}[{}]", self.constants[&length])
    }

    fn value(&self, id: u32) -> String {
        self.spelled.get(&id).cloned().unwrap_or_else(|| format!("v{id}"))
    }

    fn bits(&self, id: u32) -> u32 {
        match self.types[&self.typed[&id]] {
            Type::Integer(bits) | Type::Float(bits) => bits,
            _ => 64,
        }
    }

    fn function(&mut self, instructions: &[(Op, &[u32])]) {
        let (mut parameters, mut variables, mut block) = (Vec::new(), String::new(), 0);
        for &(op, operands) in &instructions[1..] {
            let (Some(&of), Some(&id)) = (operands.first(), operands.get(1)) else {
                block = if op == Op::Label { operands[0] } else { block };
                continue;
            };
            // Ids are unique, so only an instruction with a result starts with a type.
            let Some(&kind) = self.types.get(&of) else { continue };
            self.typed.insert(id, of);
            match (op, kind) {
                (Op::FunctionParameter, Type::Pointer(_, to))
                    if let Type::Block(_) = self.types[&to] =>
                {
                    parameters.push("Block block".to_owned());
                    self.spelled.insert(id, "block.words".into());
                }
                (Op::FunctionParameter, Type::Pointer(_, to))
                    if let Type::Other = self.types[&to] =>
                {
                    parameters.push(format!("__local ulong2* v{id}"));
                }
                (Op::FunctionParameter, _) => parameters.push(format!("{} v{id}", self.name(of))),
                (Op::Variable, Type::Pointer(_, to)) => {
                    let _ = writeln!(variables, "{};", self.array(&format!("v{id}"), to));
                }
                _ if op == Op::GroupNonUniformBallot => _ = writeln!(variables, "uint4 v{id};"),
                // The load of a register's three axes.
                (_, Type::Other) => _ = self.spelled.insert(id, self.value(operands[2])),
                (_, Type::Void) => {}
                (Op::Phi, _) => {
                    let _ = writeln!(variables, "{0} v{id}; {0} p{id};", self.name(of));
                    for &[value, from] in operands[2..].as_chunks().0 {
                        self.moves.entry((from, block)).or_default().push((id, value));
                    }
                }
                _ => _ = writeln!(variables, "{} v{id};", self.name(of)),
            }
        }
        let mut text = self.heading(instructions[0].1, parameters) + &variables;
        for &(op, operands) in &instructions[1..] {
            block = if op == Op::Label { operands[0] } else { block };
            text.extend(self.statement(op, operands, block).map(|statement| statement + "\n"));
        }
        self.text += &text;
    }

    fn heading(&self, function: &[u32], mut parameters: Vec<String>) -> String {
        let (result, id, control) = (self.name(function[0]), function[1], function[2]);
        if id != self.entry.0 {
            let hint = if control & DONT_INLINE != 0 { "__attribute__((noinline)) " } else { "" };
            let parameters =
                if parameters.is_empty() { "void".into() } else { parameters.join(", ") };
            return format!("{hint}{result} v{id}({parameters}) {{\n");
        }
        let required = match self.required_size {
            Some([x, y, z]) => format!("__attribute__((reqd_work_group_size({x}, {y}, {z}))) "),
            _ => String::new(),
        };
        let mut check = String::new();
        if self.anchors > 0 {
            parameters.push("ulong sum".into());
            parameters.extend((0..self.anchors).map(|at| format!("__global ulong* anchor{at}")));
            // Every work-item checks, so it stops soon after the last anchor that is in use.
            for at in 0..self.anchors {
                if at >= 4 && at.is_power_of_two() {
                    check += &format!("if (!anchor{at}) goto summed;\n");
                }
                check += &format!("sum -= (ulong)anchor{at};\n");
            }
            check += "summed: if (sum) { anchor0[1] = ~0ul; return; }\n";
        }
        format!("__kernel {required}void {}({}) {{\n{check}", self.entry.1, parameters.join(", "))
    }

    fn statement(&self, op: Op, operands: &[u32], block: u32) -> Option<String> {
        let value = |at: usize| self.value(operands[at]);
        // A phi's value passes through a second variable, since another phi may take the old one.
        let jump = |to: u32| {
            let moves = self.moves.get(&(block, to)).into_iter().flatten();
            let moves = moves.map(|&(phi, value)| format!("p{phi} = {}; ", self.value(value)));
            format!("{{ {}goto v{to}; }}", String::from_iter(moves))
        };
        Some(match op {
            Op::FunctionParameter | Op::Variable => return None,
            Op::Label => format!("v{block}:;"),
            Op::FunctionEnd => "}".into(),
            Op::Branch => jump(operands[0]),
            Op::BranchConditional => {
                format!("if ({}) {} else {}", value(0), jump(operands[1]), jump(operands[2]))
            }
            Op::Return => "return;".into(),
            Op::ReturnValue => format!("return {};", value(0)),
            Op::ControlBarrier if self.constants[&operands[0]] == Scope::Subgroup as u64 => {
                "warp_barrier();".into()
            }
            Op::GroupNonUniformBallot => format!("{} = warp_ballot({});", value(1), value(3)),
            Op::ControlBarrier => "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);".into(),
            Op::MemoryBarrier if self.constants[&operands[0]] > Scope::Device as u64 => {
                "mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);".into()
            }
            Op::MemoryBarrier => "device_fence();".into(),
            Op::Store => format!("*{} = {};", self.address(operands[0], operands.get(2)), value(1)),
            Op::AtomicStore => {
                format!("*{} = {};", self.address(operands[0], Some(&VOLATILE)), value(3))
            }
            _ => match self.types[&operands[0]] {
                Type::Other => return None,
                Type::Void => format!("{};", self.expression(op, operands)),
                _ => format!("{} = {};", value(1), self.expression(op, operands)),
            },
        })
    }

    fn address(&self, pointer: u32, access: Option<&u32>) -> String {
        match access.is_some_and(|flags| flags & VOLATILE != 0) {
            true => {
                format!("(volatile {}){}", self.name(self.typed[&pointer]), self.value(pointer))
            }
            false => self.value(pointer),
        }
    }

    fn expression(&self, op: Op, operands: &[u32]) -> String {
        let (result, id, operands) = (self.name(operands[0]), operands[1], &operands[2..]);
        let value = |at: usize| self.value(operands[at]);
        let list = |from: usize| Vec::from_iter((from..operands.len()).map(value)).join(", ");
        let with_sign =
            |at: usize| format!("as_{}({})", signed(self.bits(operands[at])), value(at));
        if let Some((operator, operation)) = operator(op) {
            return match operation {
                Operation::Plain => format!("{} {operator} {}", value(0), value(1)),
                Operation::Negated => format!("!({} {operator} {})", value(0), value(1)),
                Operation::Signed => format!("{} {operator} {}", with_sign(0), with_sign(1)),
                // C would compute with a narrow operand as an `int`, which may not overflow.
                Operation::Wrapping => format!("({} + 0u) {operator} {}", value(0), value(1)),
            };
        }
        if let Some((function, is_signed)) = atomic_function(op) {
            let Type::Pointer(class, _) = self.types[&self.typed[&operands[0]]] else {
                return list(0);
            };
            let (bits, last) = (self.bits(id), operands.len() - 1);
            let of = if is_signed { signed(bits).into() } else { result };
            let arguments = match op {
                Op::AtomicCompareExchange => format!("{}, {}", value(last), value(last - 1)),
                _ => format!("as_{of}({})", value(last)),
            };
            let (prefix, space) = (if bits == 64 { "atom" } else { "atomic" }, qualifier(class));
            return format!(
                "{prefix}_{function}((volatile {space} {of}*){}, {arguments})",
                value(0)
            );
        }
        match op {
            Op::Phi => format!("p{id}"),
            Op::Load => format!("*{}", self.address(operands[0], operands.get(1))),
            Op::AtomicLoad => format!("*{}", self.address(operands[0], Some(&VOLATILE))),
            Op::PtrAccessChain => format!("{} + {}", value(0), with_sign(1)),
            Op::CompositeExtract if self.spelled.contains_key(&operands[0]) => {
                format!("{}({})", value(0), operands[1])
            }
            Op::CompositeExtract => format!("{}.s{}", value(0), operands[1]),
            Op::SubgroupShuffleINTEL => format!("warp_shuffle({})", list(0)),
            Op::Select => format!("{} ? {} : {}", value(0), value(1), value(2)),
            Op::FunctionCall => format!("{}({})", value(0), list(1)),
            Op::ExtInst => match Function::numbered(operands[1]) {
                Some(Function::UMulHi) | None => format!("mul_hi({})", list(2)),
                Some(function) => {
                    format!("{}({})", format!("{function:?}").to_lowercase(), list(2))
                }
            },
            Op::FNegate => format!("-{}", value(0)),
            Op::Ordered => format!("isordered({})", list(0)),
            Op::Unordered => format!("isunordered({})", list(0)),
            Op::FOrdNotEqual => format!("islessgreater({})", list(0)),
            Op::FUnordEqual => format!("!islessgreater({})", list(0)),
            Op::SConvert | Op::ConvertSToF => format!("({result}){}", with_sign(0)),
            Op::ConvertFToS => format!("({}){}", signed(self.bits(id)), value(0)),
            Op::Bitcast if !result.ends_with('*') => format!("as_{result}({})", value(0)),
            _ => format!("({result}){}", value(0)),
        }
    }
}

fn signed(bits: u32) -> &'static str {
    match bits {
        8 => "char",
        16 => "short",
        32 => "int",
        _ => "long",
    }
}

fn qualifier(class: StorageClass) -> &'static str {
    match class {
        StorageClass::CrossWorkgroup => "__global",
        StorageClass::Workgroup => "__local",
        StorageClass::Function | StorageClass::Input => "__private",
    }
}

enum Operation {
    Plain,
    Wrapping,
    Signed,
    Negated,
}

fn operator(op: Op) -> Option<(&'static str, Operation)> {
    use Operation::*;
    Some(match op {
        Op::IAdd => ("+", Wrapping),
        Op::ISub => ("-", Wrapping),
        Op::IMul => ("*", Wrapping),
        Op::ShiftLeftLogical => ("<<", Wrapping),
        Op::FAdd => ("+", Plain),
        Op::FSub => ("-", Plain),
        Op::FMul => ("*", Plain),
        Op::UDiv | Op::FDiv => ("/", Plain),
        Op::UMod => ("%", Plain),
        Op::ShiftRightLogical => (">>", Plain),
        Op::BitwiseOr | Op::LogicalOr => ("|", Plain),
        Op::BitwiseAnd | Op::LogicalAnd => ("&", Plain),
        Op::BitwiseXor => ("^", Plain),
        Op::IEqual | Op::LogicalEqual | Op::FOrdEqual => ("==", Plain),
        Op::INotEqual | Op::LogicalNotEqual | Op::FUnordNotEqual => ("!=", Plain),
        Op::UGreaterThan | Op::FOrdGreaterThan => (">", Plain),
        Op::UGreaterThanEqual | Op::FOrdGreaterThanEqual => (">=", Plain),
        Op::ULessThan | Op::FOrdLessThan => ("<", Plain),
        Op::ULessThanEqual | Op::FOrdLessThanEqual => ("<=", Plain),
        Op::SDiv => ("/", Signed),
        Op::SRem => ("%", Signed),
        Op::ShiftRightArithmetic => (">>", Signed),
        Op::SGreaterThan => (">", Signed),
        Op::SGreaterThanEqual => (">=", Signed),
        Op::SLessThan => ("<", Signed),
        Op::SLessThanEqual => ("<=", Signed),
        Op::FUnordLessThan => (">=", Negated),
        Op::FUnordLessThanEqual => (">", Negated),
        Op::FUnordGreaterThan => ("<=", Negated),
        Op::FUnordGreaterThanEqual => ("<", Negated),
        _ => return None,
    })
}

/// What follows `atomic_` in its name, and whether it takes signed integers.
fn atomic_function(op: Op) -> Option<(&'static str, bool)> {
    Some(match op {
        Op::AtomicExchange => ("xchg", false),
        Op::AtomicCompareExchange => ("cmpxchg", false),
        Op::AtomicIAdd => ("add", false),
        Op::AtomicISub => ("sub", false),
        Op::AtomicSMin => ("min", true),
        Op::AtomicUMin => ("min", false),
        Op::AtomicSMax => ("max", true),
        Op::AtomicUMax => ("max", false),
        Op::AtomicAnd => ("and", false),
        Op::AtomicOr => ("or", false),
        Op::AtomicXor => ("xor", false),
        _ => return None,
    })
}
