//! Has all of a kernel's simple panics, such as its bounds checks, leave through one inlined report.
//!
//! A kernel that calls anything gets at least the registers of the calling convention, and that costs
//! a multiprocessor some of its groups.

use crate::llvm::{Builder, Machine, Module, Opcode, Type, Value};
use crate::passes::argument_block;

const REPORTER: &str = "sycl.out_of_line.report_numbers";

pub(super) fn run(module: &Module, machine: &Machine, entry: Value) {
    let calls = module.calls_to(REPORTER);
    let is_last = |call: &Value| call.next().is_some_and(|end| end.opcode() == Opcode::Unreachable);
    if calls.is_empty() || !calls.iter().all(|call| call.function() == entry && is_last(call)) {
        return;
    }
    let (reporter, shared) = (calls[0].callee().expect("it is a call"), entry.add_block());
    let builder = Builder::at_end(shared);
    let blocks: Vec<_> = calls.iter().map(|call| call.block()).collect();
    let column = |at: usize| Vec::from_iter(calls.iter().map(|call| call.arguments()[at]));
    // What they all read from the launch's header is read again, and so need not be kept.
    let common_offset = |values: &[Value]| {
        let offset = |&value: &Value| argument_block::offset_read_by(value, entry);
        offset(&values[0]).filter(|&first| values.iter().all(|value| offset(value) == Some(first)))
    };
    let columns: Vec<_> = (0..reporter.parameters().len()).map(column).collect();
    let chosen = |values: &Vec<Value>| match common_offset(values) {
        Some(offset) => Err(offset),
        None => Ok(builder.choose(values, &blocks)),
    };
    let chosen: Vec<_> = columns.iter().map(chosen).collect();
    let argument = |(chosen, values): (Result<Value, u64>, &Vec<Value>)| {
        let address = |offset| builder.offset(entry.parameters()[0], offset);
        chosen.unwrap_or_else(|offset| {
            builder.load(values[0].type_of(), address(offset)).aligned(values[0].alignment())
        })
    };
    builder.call(reporter, &Vec::from_iter(chosen.into_iter().zip(&columns).map(argument)));
    builder.unreachable();
    for (call, block) in calls.into_iter().zip(blocks) {
        [block.terminator(), call].into_iter().for_each(Value::delete);
        // Without an effect here, ptxas sets up the report's arguments before the check, every time.
        let builder = Builder::at_end(block);
        builder.call_by_name(module, "llvm.nvvm.nanosleep", Type::void(), &[Value::integer(32, 0)]);
        builder.branch(shared);
    }
    reporter.remove_attribute("noinline");
    reporter.add_attribute("alwaysinline");
    machine.run(module, "always-inline,globaldce,function(adce)");
}
