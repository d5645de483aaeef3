//! The passes that change a step, before and after it is widened.

use std::collections::BTreeSet;

use super::analyses::repeat;
use super::fixture::{Call, Fixture, llvm};
use crate::cfg::Cfg;
use crate::host::{
    Chunk, broadcasts, counters, fixed_masks, normalise, own_atomics, permutes, resumable, unroll,
};
use crate::llvm::{Opcode, Value};
use crate::passes::BARRIER;

/// Asserts that the step writes the same after `pass` as before, for each of `numbers`.
#[track_caller]
fn assert_keeps_meaning(fixture: &Fixture<'_>, numbers: &[u64], pass: impl FnOnce(Value)) {
    let before = fixture.compile();
    pass(fixture.step.function);
    let after = fixture.compile();
    for &number in numbers {
        let [before, after] = [before, after].map(|code| Call::new(number).output_of(code));
        assert!(before == after, "for {number:#x}:\n{}", fixture.module.text());
    }
}

#[test]
fn normalise_leaves_no_copy_switch_or_compound_address() {
    let Some(llvm) = llvm() else { return };
    let fixture = llvm.step(
        "%p = getelementptr inbounds {i8, [3 x i32]}, ptr %out, i64 %number, i32 1, i64 %number
         call void @llvm.memcpy.p0.p0.i64(ptr align 4 %p, ptr align 4 %in, i64 20, i1 0)
         %q = getelementptr i8, ptr %p, i64 4
         call void @llvm.memmove.p0.p0.i64(ptr align 4 %q, ptr align 4 %p, i64 12, i1 0)
         switch i64 %number, label %end [i64 0, label %a i64 2, label %b]
         a: call void @llvm.memset.p0.i64(ptr align 2 %out, i8 7, i64 6, i1 0); br label %end
         b: store i8 1, ptr %out; ret i32 0; end:",
    );
    assert_keeps_meaning(&fixture, &[0, 1, 2], |function| normalise::run(&llvm.machine, function));
    let count = |opcode| fixture.all(|it| it.opcode() == opcode).len();
    assert_eq!([Opcode::Call, Opcode::Switch, Opcode::Return].map(count), [0, 0, 1]);
    assert_eq!(
        fixture.all(|it| it.opcode() == Opcode::ElementPointer && it.operands().len() > 2),
        []
    );
    assert!(!fixture.module.text().contains("inbounds"));
}

#[test]
fn normalise_saturates_as_rust_does() {
    let Some(llvm) = llvm() else { return };
    let fixture = llvm.step(
        "%x = bitcast i64 %number to double; %p = getelementptr i32, ptr %out, i64 1
         %s = call i32 @llvm.fptosi.sat.i32.f64(double %x); store i32 %s, ptr %out
         %u = call i8 @llvm.fptoui.sat.i8.f64(double %x); store i8 %u, ptr %p",
    );
    normalise::run(&llvm.machine, fixture.step.function);
    assert_eq!(fixture.all(|it| it.callee().is_some()), []);
    let code = fixture.compile();
    let edges =
        [0.5, 255.5, 256.0, 2147483647.5, 2147483648.0, 2147483649.0, f64::INFINITY, f64::NAN];
    for x in edges.into_iter().flat_map(|x| [x, -x]) {
        let expected = [(x as i32).cast_unsigned(), (x as u8).into()];
        assert_eq!(Call::new(x.to_bits()).output_of(code)[..2], expected, "{x}");
    }
}

#[test]
fn normalise_shows_that_checked_sums_and_disjoint_ors_are_affine() {
    let Some(llvm) = llvm() else { return };
    let fixture = llvm.step(
        "%id = or disjoint i64 %number, %column
         %pair = call {i64, i1} @llvm.sadd.with.overflow.i64(i64 %id, i64 %live)
         %sum = extractvalue {i64, i1} %pair, 0; %wraps = extractvalue {i64, i1} %pair, 1
         br i1 %wraps, label %panic, label %end; end: store i64 %sum, ptr %out",
    );
    normalise::run(&llvm.machine, fixture.step.function);
    let stored = fixture.all(|it| it.opcode() == Opcode::Store)[0].operands()[0];
    assert_eq!(fixture.shapes().of(stored).affine().map(|affine| affine.stride), Some(1));
}

#[test]
fn counters_of_any_width_become_uniform_and_run_as_many_rounds() {
    let Some(llvm) = llvm() else { return };
    for (of, cast) in [("i8", "trunc"), ("i128", "zext")] {
        let body = repeat(&format!(
            "%left = phi {of} [%rounds, %start], [%fewer, %latch]; %fewer = add {of} %left, -1
             store i64 %k, ptr %out; %again = icmp ne {of} %fewer, 0"
        ));
        let rounds = format!("%own = add i64 %number, %column; %rounds = {cast} i64 %own to {of}");
        let fixture = llvm.step(&format!("{rounds}; {body}"));
        assert_keeps_meaning(&fixture, &[1, 2, 255, 256], counters::run);
        assert!(fixture.shapes().is_uniform(fixture.value("again").operands()[0]), "{of}");
    }
}

#[test]
fn own_atomics_are_those_that_can_only_be_on_local_or_private_memory() {
    let Some(llvm) = llvm() else { return };
    let fixture = llvm.step(
        "%variable = alloca i32; store i32 5, ptr %variable; %p = getelementptr i32, ptr %local, i64 1
         %c = icmp eq i64 %number, 0; %q = select i1 %c, ptr %p, ptr %out
         %private = atomicrmw add ptr %variable, i32 1 seq_cst
         %shared = atomicrmw add ptr %p, i32 %private seq_cst
         %global = atomicrmw add ptr %out, i32 3 seq_cst; %either = atomicrmw add ptr %q, i32 4 seq_cst",
    );
    assert_keeps_meaning(&fixture, &[0, 1], |_| {
        own_atomics::mark(&fixture.step);
        own_atomics::make_plain(&fixture.module, &llvm.machine, &fixture.step);
    });
    let atomics = fixture.module.instructions().into_iter().filter(|it| it.is_atomic());
    assert_eq!(Vec::from_iter(atomics.map(Value::name)), ["global", "either", "seen"]);
}

#[test]
fn unroll_writes_out_only_loops_that_meet_in_every_round() {
    let Some(llvm) = llvm() else { return };
    for (body, loops) in [
        ("call void @sycl.barrier(ptr null)", 0),
        ("br i1 %c, label %latch, label %a; a: call void @sycl.barrier(ptr null)", 1),
        ("br i1 %c, label %end, label %a; a: call void @sycl.barrier(ptr null)", 1),
        ("store volatile i64 %k, ptr %out", 1),
    ] {
        let body =
            repeat(&format!("%again = icmp ult i64 %k, 3; %c = icmp eq i64 %k, %column; {body}"));
        let fixture = llvm.step(&format!("{body} call void @sycl.barrier(ptr null)"));
        unroll::run(&fixture.module, &llvm.machine, fixture.step.function);
        assert_eq!(Cfg::of(fixture.step.function).loops.len(), loops, "{body}");
    }
}

#[test]
fn fixed_masks_go_if_they_are_one_run_that_an_instruction_can_move() {
    let Some(llvm) = llvm() else { return };
    for (bits, goes) in [([0, 1, 1, 0], true), ([1, 1, 1, 0], false), ([1, 0, 0, 1], false)] {
        let mask = format!("<4 x i1> <{}>", bits.map(|bit| format!("i1 {bit}")).join(", "));
        let fixture = llvm.step(&format!(
            "%x = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr %in, {mask}, <4 x i32> splat (i32 77))
             %p = getelementptr i32, ptr %out, i64 4; store <4 x i32> %x, ptr %p
             call void @llvm.masked.store.v4i32.p0(<4 x i32> %x, ptr %out, {mask})"
        ));
        assert_keeps_meaning(&fixture, &[0], |it| {
            assert_eq!(fixed_masks::run(&llvm.machine, it), goes)
        });
        assert_eq!(fixture.all(|it| it.intrinsic().is_some()).is_empty(), goes);
    }
}

#[test]
fn permutes_stay_within_sub_groups_and_need_no_memory_for_a_fixed_pattern() {
    let Some(llvm) = llvm() else { return };
    for (pattern, is_fixed) in [("13", true), ("%number", false)] {
        let body = format!(
            "%p = getelementptr i32, ptr %in, i64 %column; %x = load i32, ptr %p
             %other = xor i64 %column, {pattern}; %source = trunc i64 %other to i32
             %y = call i32 @sycl.shuffle(i32 %x, i32 %source, ptr null)
             %q = getelementptr i32, ptr %out, i64 %column; store i32 %y, ptr %q"
        );
        let fixture = llvm.step_for(Chunk::row(16), false, &body).widened("avx2", true);
        assert!(permutes::run(&fixture.module));
        assert_eq!(fixture.all(|it| it.opcode() == Opcode::Alloca).is_empty(), is_fixed);
        let expected = Vec::from_iter((0..16).map(|lane| Call::new(0).input[lane ^ 5]));
        assert_eq!(Call::new(13).output_of(fixture.compile())[..16], expected);
    }
}

#[test]
fn resumable_recomputes_what_the_arguments_decide_and_keeps_the_rest() {
    let Some(llvm) = llvm() else { return };
    // Both barriers are in the first block.
    let fixture = llvm.step(
        "%variable = alloca i32; store i32 100, ptr %variable
         %p = getelementptr i32, ptr %out, i64 %number; %x = load i32, ptr %in
         call void @sycl.barrier(ptr inttoptr (i64 11 to ptr)); store i32 %x, ptr %p
         call void @sycl.barrier(ptr inttoptr (i64 22 to ptr))
         %y = load i32, ptr %variable; %sum = add i32 %x, %y; store i32 %sum, ptr %p",
    );
    let regions = resumable::run(&llvm.machine, &fixture.step, false);
    assert_eq!(regions.successors, [[1], [2], [0]].map(BTreeSet::from));
    assert_eq!(regions.frame.bytes, 8, "only %variable and %x wait");
    let (code, mut call) = (fixture.compile(), Call::new(3));
    let stops = [5, 6, 7].map(|input| {
        call.input[0] = input;
        call.state = call.run(code);
        (call.state, call.site, call.output[3])
    });
    assert_eq!(stops, [(1, 11, 0), (2, 22, 5), (0, 22, 105)]);
    assert_eq!(call.frame[0], 5 << 32 | 100);
}

#[test]
fn resumable_returns_in_each_round_of_a_loop_unless_the_chunk_is_alone() {
    let Some(llvm) = llvm() else { return };
    let body =
        "call void @sycl.barrier(ptr null); store i64 %k, ptr %out; %again = icmp ult i64 %k, 2";
    for (is_alone, expected) in [(false, &[1, 1, 1, 0][..]), (true, &[0])] {
        let fixture = llvm.step(&repeat(body));
        resumable::run(&llvm.machine, &fixture.step, is_alone);
        assert_eq!(fixture.module.calls_to(BARRIER), []);
        let (code, mut call) = (fixture.compile(), Call::new(0));
        for &state in expected {
            call.state = call.run(code);
            assert_eq!(call.state, state);
        }
        assert_eq!(call.output[0], 2);
    }
}

#[test]
fn a_broadcast_stays_frozen_if_a_lane_or_a_forwarded_store_could_be_poison() {
    let Some(llvm) = llvm() else { return };
    for (before, scalar, last_pick, stays) in [
        ("", "%x", "0", false),
        ("", "%x", "1", true),
        ("", "%x", "poison", true),
        ("", "%sum", "0", true),
        ("store i32 poison, ptr %out", "%x", "0", true),
    ] {
        let fixture = llvm.step(&format!(
            "{before}; %x = load i32, ptr %in; %sum = add nsw i32 %x, 1
             %one = insertelement <2 x i32> poison, i32 {scalar}, i64 0
             %all = shufflevector <2 x i32> %one, <2 x i32> poison, <2 x i32> <i32 0, i32 {last_pick}>
             %frozen = freeze <2 x i32> %all; store <2 x i32> %frozen, ptr %out"
        ));
        broadcasts::run(fixture.step.function);
        let freezes = fixture.all(|it| it.opcode() == Opcode::Freeze);
        assert_eq!(!freezes.is_empty(), stays, "{before} {scalar} {last_pick}");
    }
}
