//! Refuses what an optimised kernel still holds that a device cannot run.
//!
//! It lists what is allowed, not what is not: LLVM compiles some of the rest to approximations, and
//! leaves other things to a linker that a device does not have.

use std::collections::HashSet;

use super::Refusal;
use crate::llvm::version::EXACT_INTRINSICS;
use crate::llvm::{Kind, Linkage, Module, Opcode, Value};

const CPU_ONLY: &str =
    "compute it another way, or build with SYCL_TARGETS=host to run on the CPU alone";

/// The worst offence comes first: the others are usually its consequences.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Offence {
    InputOutput,
    Allocation,
    ThreadLocal(String),
    MutableStatic(String),
    Formatting,
    HostInstruction(String),
    Assembly,
    Foreign(String),
    NoBody(String),
    ForeignStatic(String),
    VectorRemainder,
}

/// `target_prefix` starts the names of the target's own intrinsics.
pub(crate) fn check(module: &Module, target_prefix: &str) -> Result<(), Refusal> {
    let mut visited = HashSet::new();
    let offences = module.instructions().into_iter().filter_map(|instruction| {
        let in_operands = instruction
            .operands()
            .into_iter()
            .filter(|&operand| Some(operand) != instruction.callee());
        let in_operands =
            in_operands.filter_map(|operand| check_constant(operand, &mut visited)).min();
        Some((
            check_instruction(instruction, target_prefix).into_iter().chain(in_operands).min()?,
            instruction,
        ))
    });
    match offences.min_by(|(a, _), (b, _)| a.cmp(b)) {
        Some((offence, instruction)) => {
            let (problem, help) = offence.explain();
            Err(Refusal::at(instruction, problem, help))
        }
        None => Ok(()),
    }
}

fn check_instruction(instruction: Value, target_prefix: &str) -> Option<Offence> {
    if let Some(callee) = instruction.callee() {
        return match callee.kind() {
            Kind::Function => check_callee(callee, target_prefix),
            // `black_box` is an empty one.
            Kind::InlineAssembly => {
                (!callee.assembly_text().is_empty()).then_some(Offence::Assembly)
            }
            // Every other indirect call has been made direct.
            _ => Some(Offence::Formatting),
        };
    }
    (instruction.opcode() == Opcode::FloatRemainder).then_some(Offence::VectorRemainder)
}

fn check_callee(callee: Value, target_prefix: &str) -> Option<Offence> {
    let (name, path) = (callee.name(), callee.path());
    let mentions = |parts: &[&str]| parts.iter().any(|part| path.contains(part));
    Some(match name.strip_prefix("llvm.").and_then(|rest| rest.split('.').next()) {
        _ if name.starts_with(target_prefix) || !callee.is_declaration() => {
            return None;
        }
        Some(family) if EXACT_INTRINSICS.contains(&family) => return None,
        // Its operand says which one.
        Some("threadlocal") => return None,
        Some(_) => Offence::HostInstruction(name),
        None if mentions(&["__rust_", "alloc::raw_vec", "alloc::fmt", "alloc::string"]) => {
            Offence::Allocation
        }
        None if mentions(&[
            "std::io",
            "std::fs",
            "std::net",
            "std::process",
            "std::env",
            "std::time",
        ]) =>
        {
            Offence::InputOutput
        }
        None if mentions(&["core::fmt"]) => Offence::Formatting,
        None if name == path => Offence::Foreign(name),
        None => Offence::NoBody(path),
    })
}

/// Looks through a constant, and the initialisers that it leads to.
fn check_constant(constant: Value, visited: &mut HashSet<Value>) -> Option<Offence> {
    if !visited.insert(constant) {
        return None;
    }
    let parts = match constant.kind() {
        Kind::Global if constant.name() == crate::targets::LOCAL_MEMORY => return None,
        Kind::Global if constant.is_thread_local() => {
            return Some(Offence::ThreadLocal(
                constant.path().split("::{").next().unwrap_or_default().into(),
            ));
        }
        Kind::Global if constant.is_declaration() => {
            return Some(Offence::ForeignStatic(constant.path()));
        }
        Kind::Global if !constant.is_constant() && constant.linkage() == Linkage::External => {
            return Some(Offence::MutableStatic(constant.path()));
        }
        Kind::Global | Kind::Expression | Kind::Array | Kind::Struct | Kind::Vector => {
            constant.operands()
        }
        _ => return None,
    };
    parts.into_iter().filter_map(|part| check_constant(part, visited)).min()
}

impl Offence {
    fn explain(self) -> (String, &'static str) {
        match self {
            Self::InputOutput => {
                ("does I/O".into(), "print with `sycl::println!`, or write the values to a buffer")
            }
            Self::Allocation => {
                ("allocates memory".into(), "use an array, local memory or a buffer")
            }
            Self::ThreadLocal(name) => (
                format!("uses the thread-local `{name}`"),
                "use a variable, or pass the value as an argument",
            ),
            Self::MutableStatic(name) => (
                format!(
                    "uses the mutable static `{name}`, of which a device would have a copy of its own"
                ),
                "pass its value as an argument, or keep it in a buffer",
            ),
            Self::Formatting => (
                "formats text into a `String`".into(),
                "`write!` into an array, through `fmt::Write`",
            ),
            Self::HostInstruction(name) => {
                (format!("uses `{name}`, which only the host's processor has"), CPU_ONLY)
            }
            Self::Assembly => ("has inline assembly".into(), CPU_ONLY),
            Self::Foreign(name) => {
                (format!("calls the foreign function `{name}`"), "write it in Rust")
            }
            Self::NoBody(path) => (
                format!("calls `{path}`, whose code could not be had from its crate"),
                "mark it `#[inline]`; or, unless it is in `std`, build with a plain Cargo command (no alias)",
            ),
            Self::ForeignStatic(name) => (
                format!("uses `{name}`, a static that could not be had from its crate"),
                "make it a `const`, or pass its value as an argument",
            ),
            Self::VectorRemainder => {
                ("takes the remainder of a SIMD vector".into(), "take it lane by lane")
            }
        }
    }
}
