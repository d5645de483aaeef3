//! Rewrites vectors, and the operations that SPIR-V lacks, as plain operations on scalars of any width.

mod atomics;
mod floats;
mod integers;
mod memory;

use crate::llvm::{Builder, Kind, Machine, Module, Opcode, Value};
use crate::passes::leave_host;
use crate::pipeline::link_if_used;

/// They only inform the optimiser.
const HINTS: [&str; 5] =
    ["assume", "lifetime.start", "lifetime.end", "sideeffect", "experimental.noalias.scope.decl"];

pub(super) fn run(module: &Module, machine: &Machine) -> Result<(), String> {
    let roots = Vec::from_iter(module.definitions().into_iter().filter(|it| it.calls().is_empty()));
    rewrite(module, |builder, call| {
        let name = call.intrinsic()?;
        reduce(builder, call, name.strip_prefix("vector.reduce.")?)
    });
    let has_lanes =
        |it: &Value| it.operands().iter().chain([it]).any(|it| it.type_of().lanes().is_some());
    if module.instructions().iter().any(has_lanes) {
        machine.run(module, "function(scalarizer<load-store>)");
    }
    for instruction in module.instructions() {
        let is_hint = instruction.intrinsic().is_some_and(|name| HINTS.contains(&name.as_str()));
        if is_hint || instruction.callee().is_some_and(|it| it.kind() == Kind::InlineAssembly) {
            instruction.delete();
        }
    }
    // One expansion may be in terms of another.
    while rewrite(module, |builder, old| match old.intrinsic() {
        _ if old.type_of().lanes().is_some() => None,
        Some(name) => integers::intrinsic(builder, old, &name)
            .or_else(|| floats::intrinsic(builder, old, &name))
            .or_else(|| memory::intrinsic(module, builder, old, &name)),
        None => integers::wide_division(module, builder, old)
            .or_else(|| floats::contract(builder, old))
            .or_else(|| floats::from_long(builder, old)),
    }) {}
    atomics::run(module, machine)?;
    link_if_used(module, machine.parse(&(memory::loops() + include_str!("division.ll"))));
    leave_host::keep_only(module, machine, &roots);
    machine.run(module, "always-inline,globaldce,function(instsimplify,adce)");
    Ok(())
}

/// Replaces each instruction for which `expand` gives a value, and says whether there was any.
pub(super) fn rewrite(module: &Module, expand: impl Fn(&Builder, Value) -> Option<Value>) -> bool {
    let mut has_changed = false;
    for old in module.instructions().into_iter().filter(|it| it.opcode() != Opcode::Phi) {
        if let Some(new) = expand(&Builder::before(old), old) {
            if !old.users().is_empty() {
                old.replace_with(new);
            }
            old.delete();
            has_changed = true;
        }
    }
    has_changed
}

/// Combines a vector's lanes in order.
fn reduce(builder: &Builder, call: Value, operation: &str) -> Option<Value> {
    let mut values = call.arguments();
    let vector = values.pop()?;
    let lanes = 0..u64::from(vector.type_of().lanes()?);
    values.extend(lanes.map(|at| builder.lane(vector, Value::integer(32, at))));
    values.into_iter().reduce(|a, b| match operation {
        "add" => builder.add(a, b),
        "mul" => builder.multiply(a, b),
        "and" => builder.and(a, b),
        "or" => builder.or(a, b),
        "xor" => builder.binary(Opcode::Xor, a, b),
        "fadd" => builder.binary(Opcode::FloatAdd, a, b),
        "fmul" => builder.binary(Opcode::FloatMultiply, a, b),
        "fmin" => builder.intrinsic("minnum", &[a.type_of()], &[a, b]),
        "fmax" => builder.intrinsic("maxnum", &[a.type_of()], &[a, b]),
        name => builder.intrinsic(name.trim_start_matches('f'), &[a.type_of()], &[a, b]),
    })
}
