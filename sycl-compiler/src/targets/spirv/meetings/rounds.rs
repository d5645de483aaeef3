//! Runs a group in rounds, each of which starts at the kernel's one barrier.
//!
//! In a round, each work-item that is free to do so runs until its next stop. It is slow, and asks
//! nothing of the kernel's shape, and little of a driver.

use std::collections::HashSet;

use super::{YIELD, calls_to, new_start, spills};
use crate::llvm::{Builder, Machine, Module, Opcode, Type, Value};
use crate::passes::{BARRIER, SUB_GROUP_BARRIER, isolate};

/// What a work-item is waiting for is a position in this list, or `END`. `rounds.ll` has the same.
const STOPS: [&str; 3] = [YIELD, SUB_GROUP_BARRIER, BARRIER];
const END: usize = STOPS.len();

pub(super) fn run(module: &Module, machine: &Machine, entry: Value) {
    let (word, number) = (Type::integer(32), |value: usize| Value::integer(32, value as u64));
    let yields = Value::integer(1, (!module.calls_to(YIELD).is_empty()).into());
    let stops = calls_to(module, &STOPS);
    let allocas = || entry.instructions().into_iter().filter(|it| it.opcode() == Opcode::Alloca);
    let objects: HashSet<_> = allocas().collect();
    isolate::calls(machine, entry, &stops);
    if stops.len() > spills::MANY_STOPS {
        spills::run(entry, allocas().filter(|it| !objects.contains(it)).collect(), &stops);
    }
    let (mut places, mut ends) = (vec![entry.blocks()[0]], entry.instructions());
    ends.retain(|it| matches!(it.opcode(), Opcode::Return | Opcode::Unreachable));

    let builder = Builder::at_end(new_start(entry));
    let variables @ [awaited, place, round] = [(); 3].map(|()| builder.alloca(word));
    variables.into_iter().for_each(|variable| _ = builder.store(number(0), variable));
    let call = |name: &str, result: Type| {
        let arguments = [builder.load(word, round), builder.load(word, awaited), yields];
        builder.call_by_name(module, name, result, &arguments)
    };
    call("sycl.before_rounds", Type::void());
    let [head, choice, resume, latch, finish] = builder.new_blocks();
    builder.branch(head);

    let stop = |end: Value, what: usize, then: usize| {
        let builder = Builder::before(end);
        builder.store(number(what), awaited);
        builder.store(number(then), place);
        builder.branch(latch);
        end.delete();
    };
    ends.into_iter().for_each(|end| stop(end, END, 0));
    for call in stops {
        let what = STOPS.iter().position(|name| call.is_call_to(name)).expect("it is one of them");
        places.push(call.block().successors()[0]);
        stop(call.block().terminator(), what, places.len() - 1);
        call.delete();
    }

    // With the barrier anywhere else, a driver may find an inner loop around it, and copy it.
    builder.enter(head);
    builder.branch_if(call("sycl.begin_round", Type::integer(1)), choice, finish);
    builder.enter(choice);
    builder.branch_if(call("sycl.is_free", Type::integer(1)), resume, latch);
    builder.enter(resume);
    builder.switch(builder.load(word, place), &places);
    builder.enter(latch);
    builder.store(builder.add(builder.load(word, round), number(1)), round);
    call("sycl.end_round", Type::void());
    builder.branch(head);
    Builder::at_end(finish).leave_with_nothing();
}
