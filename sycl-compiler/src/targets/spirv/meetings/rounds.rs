//! Runs a group in rounds, each of which ends at the kernel's one barrier. It is slow, and serves for
//! work-items that wait for each other, and for emulated sub-groups that go different ways.
//!
//! In a round, each work-item that is free to do so runs until its next stop.

use super::flags::Flags;
use super::{YIELD, cut, new_start};
use crate::llvm::{Builder, Machine, Module, Opcode, Type, Value};
use crate::passes::{BARRIER, SUB_GROUP_BARRIER};

/// What a work-item is waiting for, in the order of `STOPS`.
#[derive(Clone, Copy)]
enum Awaited {
    Group,
    SubGroup,
    Turn,
    End,
}

const STOPS: [&str; 3] = [BARRIER, SUB_GROUP_BARRIER, YIELD];

pub(super) fn run(module: &Module, machine: &Machine, entry: Value) {
    let (word, number) = (Type::integer(32), |value: usize| Value::integer(32, value as u64));
    let stops = cut(module, machine, entry, &STOPS);
    let (first, instructions) = (entry.blocks()[0], entry.instructions());
    let builder = Builder::at_end(new_start(entry));
    let [awaited, place, is_free] = [word, word, Type::integer(1)].map(|of| builder.alloca(of));
    // Whether any work-item has not ended, whether any is short of the group's barrier, and whether any
    // of this sub-group is short of the sub-group's.
    let spinning = builder.call_by_name(module, "sycl.sub_group_flag", word, &[]);
    let all @ [living, busy, _] = [number(0), number(1), spinning];
    let flags = Flags::new(module, &builder, &all);
    let [head, resume, join, finish] = builder.new_blocks();
    builder.store(number(0), place);
    builder.store(number(0), awaited);
    builder.store(Value::integer(1, 1), is_free);
    builder.branch(head);

    let stop = |builder: &Builder, what: usize, then: usize| {
        builder.store(number(what), awaited);
        builder.store(number(then), place);
        builder.branch(join);
    };
    for end in instructions {
        if matches!(end.opcode(), Opcode::Return | Opcode::Unreachable) {
            stop(&Builder::before(end), Awaited::End as usize, 0);
            end.delete();
        }
    }
    for (at, own) in stops.iter().enumerate() {
        let what = STOPS.iter().position(|&name| name == own.callee).expect("it was cut for that");
        stop(&Builder::at_end(own.before), what, at + 1);
    }

    builder.enter(head);
    builder.branch_if(builder.load(Type::integer(1), is_free), resume, join);
    builder.enter(resume);
    let places = [first].into_iter().chain(stops.iter().map(|stop| stop.after));
    builder.switch(builder.load(word, place), &Vec::from_iter(places));

    builder.enter(join);
    let waits @ [for_group, for_sub_group, for_turn, _] =
        [Awaited::Group, Awaited::SubGroup, Awaited::Turn, Awaited::End]
            .map(|what| builder.equal(builder.load(word, awaited), number(what as usize)));
    let is_busy = builder.or(for_sub_group, for_turn);
    for (flag, holds) in [(living, builder.not(waits[3])), (busy, is_busy), (spinning, for_turn)] {
        let [raise, next] = builder.new_blocks();
        builder.branch_if(holds, raise, next);
        builder.enter(raise);
        flags.raise(&builder, flag);
        builder.branch(next);
        builder.enter(next);
    }
    let [any_living, any_busy, any_spinning] = flags.meet(&builder, all);
    let group_has_met = builder.and(for_group, builder.not(any_busy));
    let sub_group_has_met = builder.and(for_sub_group, builder.not(any_spinning));
    builder.store(builder.or(for_turn, builder.or(group_has_met, sub_group_has_met)), is_free);
    builder.branch_if(any_living, head, finish);
    Builder::at_end(finish).leave_with_nothing();
}
