//! Builds each function again, from what SPIR-V has.
//!
//! Its values are booleans, floats, and integers of 8, 16, 32 or 64 bits. Any other value becomes the
//! [`limbs`] of an integer with its bits. A pointer becomes an address, and is a pointer again only for
//! the access itself, in whichever of the [`spaces`] it leads to.

mod access;
mod constants;
mod frames;
mod limbs;
mod pointers;
mod spaces;
mod translate;

use std::collections::HashMap;

pub(super) use self::constants::Constants;
use self::frames::Frames;
use self::limbs::Limbs;
pub(super) use self::limbs::MULTIPLY_HIGH;
use self::pointers::Bases;
use self::spaces::Spaces;
use self::translate::Translator;
use crate::call_graph::CallGraph;
use crate::llvm::{Machine, Module, Type, Value};
use crate::passes::{leave_host, read_only};

// The address spaces of the result, as in SPIR's IR.
pub(super) const PRIVATE: u32 = 0;
pub(super) const GLOBAL: u32 = 1;
pub(super) const LOCAL: u32 = 3;

/// The result calls it for the 64-bit word of the argument block with some number.
pub(super) const ARGUMENT: &str = "sycl.argument";
/// A call to it becomes a zero that no driver can know.
pub(super) const OPAQUE_ZERO: &str = "sycl.opaque_zero";

/// What is known of the whole kernel.
struct Plan<'a> {
    module: &'a Module,
    machine: &'a Machine,
    entry: Value,
    /// Those of the argument block, before its tail.
    block_words: u64,
    constants: &'a Constants,
    /// The local memory in front of the kernel's.
    own_bytes: u64,
    spaces: Spaces,
    frames: Frames,
    /// The new form of each function.
    functions: HashMap<Value, Value>,
}

/// What every function needs of its work-item. All but the entry point take them after their parameters.
#[derive(Clone, Copy)]
struct Surroundings {
    bases: Bases,
    constants: Value,
    extents: Value,
}

/// About how much one work-item's variables take.
pub(super) fn private_bytes(module: &Module, machine: &Machine) -> u64 {
    Frames::of(&CallGraph::of(module), machine).bytes
}

/// Returns the new entry point, which takes pointers to the argument block and to local memory.
pub(super) fn run(
    module: &Module,
    machine: &Machine,
    entry: Value,
    block_size: u64,
    constants: &Constants,
    own_bytes: u64,
) -> Result<Value, String> {
    let graph = CallGraph::of(module);
    let declare = |&old: &Value| {
        let [private, local] = [PRIVATE, LOCAL].map(Type::pointer_into);
        let (long, result) = (Type::integer(64), part_types(machine, old.signature().result()));
        let own = old.parameters().into_iter().flat_map(|it| part_types(machine, it.type_of()));
        let parameters = match old == entry {
            true => vec![private, local],
            false => own.chain([private, local, private, long, long]).collect(),
        };
        // A longer result is left in private memory.
        let result = if let [only] = result[..] { only } else { Type::void() };
        let new = module.add_function("legal", result.function(&parameters));
        if old.has_attribute("noinline") {
            new.add_attribute("noinline");
        }
        (old, new)
    };
    let plan = Plan {
        module,
        machine,
        entry,
        block_words: block_size.div_ceil(8),
        constants,
        own_bytes,
        spaces: Spaces::of(module, entry),
        frames: Frames::of(&graph, machine),
        functions: graph.functions.iter().map(declare).collect(),
    };
    graph.functions.iter().try_for_each(|&old| Translator::new(&plan, old).run())?;

    pointers::limit_inlining(&plan);

    let entry = plan.functions[&entry];
    leave_host::keep_only(module, machine, &[entry]);
    for pure in [ARGUMENT, MULTIPLY_HIGH].into_iter().filter_map(|name| module.function(name)) {
        read_only::make_pure(pure);
        pure.add_attribute("nounwind");
    }
    module.verify();
    machine.run(module, "function(instsimplify,early-cse,adce),deadargelim,function(adce)");
    Ok(entry)
}

/// How many bits a value of this type has, or takes in memory if it has fields or elements.
fn bits_of(machine: &Machine, of: Type) -> u32 {
    match of.lanes() {
        Some(lanes) => lanes * bits_of(machine, of.element()),
        None => of.scalar_bits().unwrap_or_else(|| 8 * machine.size_of(of).max(1) as u32),
    }
}

fn part_types(machine: &Machine, of: Type) -> Vec<Type> {
    match of {
        _ if of == Type::void() => Vec::new(),
        _ if of.is_float() => vec![of],
        _ => Limbs::types(bits_of(machine, of)),
    }
}

/// The type of one of a type's fields, elements or lanes, and how many bits come before it.
fn part_of(machine: &Machine, of: Type, at: u32) -> (Type, u64) {
    match (of.fields(), of.lanes()) {
        (Some(fields), _) => (fields[at as usize], 8 * machine.offset_of(of, at as usize)),
        (_, Some(_)) => (of.element(), u64::from(at * bits_of(machine, of.element()))),
        _ => (of.element(), 8 * u64::from(at) * machine.size_of(of.element())),
    }
}

fn count_parts(of: Type) -> Option<u32> {
    let fields = of.fields().map(|fields| fields.len() as u32);
    fields.or(of.lanes()).or(of.length().map(|length| length as u32))
}

/// An element pointer's distance from its base, as numbers and the bytes that each counts in.
fn steps(machine: &Machine, pointer: Value) -> Vec<(Value, u64)> {
    let (operands, mut of) = (pointer.operands(), pointer.stride_type());
    let first = (operands[1], machine.size_of(of));
    let inner = operands[2..].iter().map(|&index| match of.fields().zip(index.as_integer()) {
        Some((fields, at)) => {
            let offset =
                machine.offset_of(std::mem::replace(&mut of, fields[at as usize]), at as usize);
            (Value::integer(64, offset), 1)
        }
        None => {
            of = of.element();
            (index, machine.size_of(of))
        }
    });
    [first].into_iter().chain(inner).collect()
}

/// The reason that an image is missing when legalisation meets what it does not know.
pub(super) fn unknown(what: impl std::fmt::Display) -> String {
    format!("it has {what}, which sycl cannot express in SPIR-V")
}
