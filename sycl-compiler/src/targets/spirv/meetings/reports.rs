//! Has a kernel's panics share one call to each function that reports them. A driver inlines every call.

use crate::llvm::{Builder, Module, Opcode, Type, Value};
use crate::passes::leave_host::OUT_OF_LINE_PREFIX;

/// Their arguments pass through variables.
pub(super) fn share(module: &Module, entry: Value) {
    let reporters = module.definitions().into_iter();
    for reporter in reporters.filter(|it| it.name().starts_with(OUT_OF_LINE_PREFIX)) {
        let mut calls = reporter.calls();
        calls.retain(|call| {
            call.function() == entry
                && call.next().is_some_and(|end| end.opcode() == Opcode::Unreachable)
        });
        if calls.len() < 2 {
            continue;
        }
        let types: Vec<Type> = reporter.parameters().iter().map(|it| it.type_of()).collect();
        let variables = Vec::from_iter(types.iter().map(|&of| Builder::at_start(entry).alloca(of)));
        let shared = Builder::at_end(entry.add_block());
        let values = types.iter().zip(&variables).map(|(&of, &variable)| shared.load(of, variable));
        shared.call(reporter, &Vec::from_iter(values));
        shared.unreachable();
        for call in calls {
            let builder = Builder::before(call);
            call.arguments()
                .into_iter()
                .zip(&variables)
                .for_each(|(it, &to)| _ = builder.store(it, to));
            let end = call.block().terminator();
            builder.branch(shared.block());
            [end, call].into_iter().for_each(Value::delete);
        }
    }
}
