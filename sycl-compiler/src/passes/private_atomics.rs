//! Makes atomic operations on a work-item's own variables plain ones. Nothing else can reach that
//! memory, and a GPU's atomic instructions fault on it.

use super::leave_host::OUT_OF_LINE_PREFIX;
use crate::llvm::{Builder, Kind, Machine, Module, Opcode, Type, Value};

/// The new functions are left to be inlined.
pub(crate) fn run(module: &Module, machine: &Machine, entry: Value) {
    let functions = module.definitions().into_iter();
    let functions = functions.filter(|function| !function.name().starts_with(OUT_OF_LINE_PREFIX));
    for atomic in
        functions.flat_map(Value::instructions).filter(|i| i.is_atomic()).collect::<Vec<_>>()
    {
        let Some(pointer) = atomic.accessed() else { continue };
        let origins = pointer.origins();
        if origins.iter().all(|&origin| is_shared(origin, entry)) {
            continue;
        }
        let mut replacement = wrap(module, atomic);
        machine.run_on_function(replacement, "lower-atomic");
        if origins.iter().any(|origin| origin.opcode() != Opcode::Alloca) {
            replacement = choose_by_address(module, atomic, replacement);
        }
        atomic.replace_with(Builder::before(atomic).call(replacement, &atomic.operands()));
        atomic.delete();
    }
}

/// Whether a pointer is to a global, or comes from the host.
fn is_shared(origin: Value, entry: Value) -> bool {
    match (origin.kind(), origin.opcode()) {
        (Kind::Global | Kind::Expression, _) => true,
        (_, Opcode::Load) => origin.operands()[0].origins() == entry.parameters(),
        _ => false,
    }
}

/// A function that does `atomic` to its parameters.
pub(crate) fn wrap(module: &Module, atomic: Value) -> Value {
    let function = module.add_function("atomic", atomic.type_of().taking(&atomic.operands()));
    function.add_attribute("alwaysinline");
    let builder = Builder::at_end(function.add_block());
    builder.leave(builder.copy(atomic, &function.parameters()));
    function
}

/// A function that asks the hardware where the pointer leads.
fn choose_by_address(module: &Module, atomic: Value, plain: Value) -> Value {
    let function = module.add_function("atomic", plain.signature());
    function.add_attribute("alwaysinline");
    let [start, private, shared] = [(); 3].map(|()| function.add_block());
    let (builder, parameters) = (Builder::at_end(start), function.parameters());
    let pointer =
        builder.generic_address(parameters[usize::from(atomic.opcode() == Opcode::Store)]);
    let is_private = builder.call_by_name(module, "sycl.is_private", Type::integer(1), &[pointer]);
    builder.branch_if(is_private, private, shared);
    for (block, callee) in [(private, plain), (shared, wrap(module, atomic))] {
        let builder = Builder::at_end(block);
        builder.leave(builder.call(callee, &parameters));
    }
    function
}
