//! PTX can only point to a global that it has defined already, so statics that refer to each other
//! cannot be written down. The pointers that close a cycle start null instead, and every work-item
//! stores their values before it does anything else. All store the same, so none can see another.

use std::collections::HashSet;

use crate::llvm::{Builder, Kind, Machine, Module, Value};

pub(super) fn run(module: &Module, machine: &Machine, entry: Value) {
    let globals = module.globals();
    let onward = |global: Option<Value>| match global {
        Some(global) => fields(global).into_iter().flat_map(referents).map(Some).collect(),
        None => globals.iter().copied().map(Some).collect(),
    };
    let mut defined = HashSet::new();
    for global in crate::cfg::reverse_post_order(None, onward).into_iter().rev().flatten() {
        let (mut fields, of) = (fields(global), global.signature());
        let is_struct = global.initializer().is_some_and(|value| value.kind() == Kind::Struct);
        let mut has_changed = false;
        for (at, field) in fields.iter_mut().enumerate() {
            if !referents(*field).iter().all(|referent| defined.contains(referent)) {
                let offset = if is_struct { machine.offset_of(of, at) } else { 0 };
                let alignment = 1 << (offset | global.alignment().max(1)).trailing_zeros();
                let builder = Builder::at_start(entry);
                builder.store(*field, builder.offset(global, offset)).aligned(alignment);
                (*field, has_changed) = (field.type_of().zero(), true);
            }
        }
        if has_changed {
            global.make_variable(if is_struct { of.with_fields(&fields) } else { fields[0] });
        }
        defined.insert(global);
    }
}

/// rustc writes a static as one flat struct of bytes and pointers, or as its only part.
fn fields(global: Value) -> Vec<Value> {
    match global.initializer() {
        Some(value) if value.kind() == Kind::Struct => value.operands(),
        value => value.into_iter().collect(),
    }
}

fn referents(constant: Value) -> Vec<Value> {
    match constant.kind() {
        Kind::Global => vec![constant],
        Kind::Expression | Kind::Array | Kind::Struct => {
            constant.operands().into_iter().flat_map(referents).collect()
        }
        _ => Vec::new(),
    }
}
