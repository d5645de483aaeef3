//! Turns each call through `dyn` or a function pointer into a choice among direct calls.
//!
//! A function's address cannot come from the host, so a kernel's module holds every possible target.
//! Each address becomes a number. All later passes then see the whole call graph, and no target needs
//! function pointers.

use std::collections::HashMap;

use super::{formatters, panics};
use crate::llvm::{Builder, Kind, Machine, Module, Opcode, Type, Value};

/// Says whether there is anything new to inline.
pub(crate) fn run(module: &Module, machine: &Machine) -> bool {
    let targets: Vec<_> = module.functions().into_iter().filter(|f| f.is_address_taken()).collect();
    let addresses: HashMap<_, _> = (targets.iter().zip(1..))
        .map(|(&target, number)| {
            // A panic reads a formatter's address as a tag, which has room for the number.
            (target, Value::address(number << 32 | formatters::tag_of(target).unwrap_or(0)))
        })
        .collect();
    let slots = vtable_slots(module, machine);

    let calls: Vec<_> =
        module.instructions().into_iter().filter(|i| i.is_indirect_call()).collect();
    for &call in &calls {
        let pointer = call.callee().expect("it is a call");
        let slot = slot_read_by(pointer);
        let candidates = targets.iter().filter(|&&target| {
            target.signature() == call.called_signature()
                && slot.is_none_or(|slot| slots.contains(&(target, slot)))
        });
        let candidates: Vec<_> = candidates.map(|&target| (target, addresses[&target])).collect();
        let arguments = [call.arguments(), vec![pointer]].concat();
        let chooser = chooser(module, call, call.type_of().taking(&arguments), &candidates);
        call.replace_with(Builder::before(call).call(chooser, &arguments));
        call.delete();
    }
    for target in targets {
        let direct_calls = target.calls();
        target.replace_with(addresses[&target]);
        direct_calls.into_iter().for_each(|call| call.set_callee(target));
    }
    !calls.is_empty()
}

/// A function that calls the candidate whose address is its last argument, for the sake of `site`.
fn chooser(module: &Module, site: Value, signature: Type, candidates: &[(Value, Value)]) -> Value {
    let function = module.add_function("choose", signature);
    function.add_attribute("alwaysinline");
    let mut arguments = function.parameters();
    let pointer = arguments.pop().expect("it takes the pointer");
    let mut builder = Builder::at_end(function.add_block());
    for &(candidate, address) in candidates {
        let [then, otherwise] = [(); 2].map(|()| function.add_block());
        builder.branch_if(builder.equal(pointer, address), then, otherwise);
        let calling = Builder::at_end(then);
        calling.leave(calling.call(candidate, &arguments));
        builder = Builder::at_end(otherwise);
    }
    let message = "called a pointer that is to no function of its type on this device";
    panics::report(module, &builder, site, message);
    builder.unreachable();
    function
}

/// Each function that a constant points to, with the pointer's offset in that constant.
fn vtable_slots(module: &Module, machine: &Machine) -> Vec<(Value, u64)> {
    let tables = module.globals().into_iter().filter_map(Value::initializer);
    let slots = tables.filter(|table| table.kind() == Kind::Struct).flat_map(|table| {
        let fields = table.operands().into_iter().enumerate();
        fields.map(move |(at, field)| (field, machine.offset_of(table.type_of(), at)))
    });
    slots.filter(|(field, _)| field.kind() == Kind::Function).collect()
}

/// The offset in a vtable that `pointer` is loaded from. It tells methods of one signature apart.
fn slot_read_by(pointer: Value) -> Option<u64> {
    // rustc marks no other loads so.
    let is_from_vtable = pointer.opcode() == Opcode::Load && pointer.has_metadata("invariant.load");
    let slot = pointer.accessed().filter(|_| is_from_vtable)?;
    if slot.opcode() != Opcode::ElementPointer || slot.stride_type() != Type::integer(8) {
        return None;
    }
    match slot.operands()[..] {
        [vtable, offset] if vtable.opcode() != Opcode::ElementPointer => offset.as_integer(),
        _ => None,
    }
}
