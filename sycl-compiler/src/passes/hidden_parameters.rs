//! Gives functions that were not inlined what only the entry point has.

use std::collections::HashMap;

use crate::call_graph;
use crate::llvm::{Builder, Machine, Module, Type, Value};
use crate::support::abi::LaunchHeader;

pub(crate) const HEADER: &str = "sycl.launch_header";

/// Makes each call for the launch's header give the one at `offset` in the argument block.
pub(crate) fn bind_header(module: &Module, entry: Value, offset: u64) {
    let header = |builder: &Builder| builder.offset(entry.parameters()[0], offset);
    for call in module.calls_to(HEADER).into_iter().filter(|call| call.function() == entry) {
        let builder = Builder::at_start(entry);
        call.replace_with(builder.generic_address(header(&builder)));
        call.delete();
    }
    pass_down(module, entry, HEADER, |builder| {
        // If the block's own address escaped, all of it would be copied to private memory.
        let words = Type::structure(&[Type::integer(64); size_of::<LaunchHeader>() / 8]);
        let copy = builder.alloca(words);
        builder.store(builder.load(words, header(builder)), copy);
        copy
    });
}

/// Makes the slot for the running work-item's address a variable of `body`, which costs nothing unless
/// a function asks for its work-item.
pub(crate) fn bind_item_slot(module: &Module, machine: &Machine, body: Value) {
    pass_down(module, body, "sycl.item_slot", |builder| {
        let slot = builder.alloca(Type::pointer());
        builder.store(Type::pointer().zero(), slot);
        slot
    });
    machine.run_on_function(body, "sroa");
}

/// Replaces every call to the function called `marker` with the pointer that `make` adds to the start
/// of `entry`. Every function on the way gets it as a last parameter, and loses its attributes.
pub(crate) fn pass_down(
    module: &Module,
    entry: Value,
    marker: &str,
    make: impl FnOnce(&Builder) -> Value,
) {
    let mut functions = call_graph::reaching(module, marker);
    if functions.is_empty() {
        return;
    }
    functions.retain(|&function| function != entry);
    let builder = Builder::at_start(entry);
    let pointer = builder.generic_address(make(&builder));

    let mut pointers = HashMap::from([(entry, pointer)]);
    let extend = |&old: &Value| {
        let (name, parameters) = (old.name(), [old.parameters(), vec![pointer]].concat());
        old.set_name("");
        let new = module.add_function(&name, old.signature().result().taking(&parameters));
        if old.has_attribute("noinline") {
            new.add_attribute("noinline");
        }
        new.take_blocks(old);
        old.pass_source_to(new);
        let mut parameters = new.parameters();
        pointers.insert(new, parameters.pop().expect("it takes the pointer"));
        old.parameters().into_iter().zip(parameters).for_each(|(old, new)| old.replace_with(new));
        (old, new)
    };
    for (old, new) in functions.iter().map(extend).collect::<Vec<_>>() {
        for call in old.calls() {
            let arguments = [call.arguments(), vec![pointers[&call.function()]]].concat();
            call.replace_with(Builder::before(call).call(new, &arguments));
            call.delete();
        }
        old.delete();
    }
    for call in module.calls_to(marker) {
        call.replace_with(pointers[&call.function()]);
        call.delete();
    }
}
