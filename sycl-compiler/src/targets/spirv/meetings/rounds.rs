//! Runs a group in rounds, each of which ends at the kernel's one barrier. It is slow, and serves for
//! work-items that wait for each other, and where a group may go different ways to a meeting.
//!
//! In a round, each work-item that is free to do so runs until its next stop.

use super::{SubGroups, YIELD, barrier, calls_to, new_start};
use crate::llvm::{Builder, Machine, Module, Opcode, Type, Value};
use crate::passes::{BARRIER, SUB_GROUP_BARRIER, isolate};

/// What a work-item is waiting for, in the order of `STOPS`.
#[derive(Clone, Copy)]
enum Awaited {
    Group,
    Turn,
    SubGroup,
    End,
}

const STOPS: [&str; 3] = [BARRIER, YIELD, SUB_GROUP_BARRIER];

/// `entry` has no phis.
pub(super) fn run(module: &Module, machine: &Machine, entry: Value, sub_groups: SubGroups) {
    let (word, number) = (Type::integer(32), |value: usize| Value::integer(32, value as u64));
    let yields = !module.calls_to(YIELD).is_empty();
    let stops =
        calls_to(module, if sub_groups == SubGroups::Native { &STOPS[..1] } else { &STOPS });
    isolate::calls(machine, entry, &stops);
    let (mut places, instructions) = (vec![entry.blocks()[0]], entry.instructions());
    let builder = Builder::at_end(new_start(entry));
    let [awaited, place, round, is_free] =
        [word, word, word, Type::integer(1)].map(|of| builder.alloca(of));
    [awaited, place, round].into_iter().for_each(|variable| _ = builder.store(number(0), variable));
    builder.store(Value::integer(1, 1), is_free);
    // Whether any work-item has not ended, whether any is short of the group's barrier, and whether any
    // of this sub-group is short of the sub-group's.
    let mut flags = vec![number(0), number(1)];
    flags.extend(yields.then(|| builder.call_by_name(module, "sycl.sub_group_flag", word, &[])));
    flags
        .iter()
        .for_each(|&flag| _ = builder.call_by_name(module, "sycl.lower", Type::void(), &[flag]));
    barrier(module, &builder);
    let [head, resume, join, finish] = builder.new_blocks();
    builder.branch(head);

    let stop = |end: Value, what: usize, then: usize| {
        let builder = Builder::before(end);
        builder.store(number(what), awaited);
        builder.store(number(then), place);
        builder.branch(join);
        end.delete();
    };
    let is_end = |it: &Value| matches!(it.opcode(), Opcode::Return | Opcode::Unreachable);
    Vec::from_iter(instructions.into_iter().filter(is_end))
        .into_iter()
        .for_each(|end| stop(end, Awaited::End as usize, 0));
    for call in stops {
        let what = STOPS.iter().position(|name| call.is_call_to(name)).expect("it is one of them");
        places.push(call.block().successors()[0]);
        stop(call.block().terminator(), what, places.len() - 1);
        call.delete();
    }

    builder.enter(head);
    builder.branch_if(builder.load(Type::integer(1), is_free), resume, join);
    builder.enter(resume);
    builder.switch(builder.load(word, place), &places);

    builder.enter(join);
    let [for_group, for_turn, for_sub_group, has_ended] =
        [Awaited::Group, Awaited::Turn, Awaited::SubGroup, Awaited::End]
            .map(|what| builder.equal(builder.load(word, awaited), number(what as usize)));
    let (now, own) = (
        builder.load(word, round),
        [builder.not(has_ended), builder.or(for_sub_group, for_turn), for_turn],
    );
    for (&flag, holds) in flags.iter().zip(own) {
        builder.call_by_name(module, "sycl.raise_if", Type::void(), &[holds, flag, now]);
    }
    barrier(module, &builder);
    builder.store(builder.add(now, number(1)), round);
    let [any_living, any_busy, any_spinning] = [0, 1, 2].map(|at| match flags.get(at) {
        Some(&flag) => {
            builder.call_by_name(module, "sycl.is_raised", Type::integer(1), &[flag, now])
        }
        None => Value::integer(1, 0),
    });
    let group_has_met = builder.and(for_group, builder.not(any_busy));
    let sub_group_has_met = builder.and(for_sub_group, builder.not(any_spinning));
    builder.store(builder.or(for_turn, builder.or(group_has_met, sub_group_has_met)), is_free);
    builder.branch_if(any_living, head, finish);
    Builder::at_end(finish).leave_with_nothing();
}
