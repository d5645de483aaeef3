//! A chunk must do what its work-items would have done one by one.

use super::analyses::repeat;
use super::fixture::{Call, FAILED, Llvm, llvm};
use crate::host::Chunk;
use crate::llvm::{Builder, Type};
use crate::support::abi::PARTED_SUB_GROUP;

/// The instruction set, the columns and rows, and whether the build is thorough.
type Form = (&'static str, [u32; 2], bool);

const FORMS: [Form; 3] =
    [("avx2", [8, 1], true), ("avx512", [8, 2], true), ("neon", [4, 1], false)];

/// In `body`, a lane has its rank `%i`, its input `%x`, and its place `%own` in the output.
#[track_caller]
fn assert_widens(llvm: &Llvm, forms: &[Form], lives: &[u64], body: &str) {
    for &(set, [columns, rows], is_thorough) in forms {
        let chunk = Chunk { columns, rows };
        let body = format!(
            "%above = mul i64 %row, {columns}; %i = add i64 %above, %column
             %own = getelementptr i32, ptr %out, i64 %i
             %from = getelementptr i32, ptr %in, i64 %i; %x = load i32, ptr %from; {body}"
        );
        let scalar = llvm.step(&body).compile();
        for (is_partial, lives) in [(false, &[u64::MAX][..]), (true, lives)] {
            let wide = llvm.step_for(chunk, is_partial, &body).widened(set, is_thorough).compile();
            for &live in lives {
                let mut each = Call::new(5);
                for lane in (0..chunk.lanes()).filter(|lane| live >> lane & 1 == 1) {
                    each.place = [lane % columns, lane / columns].map(u64::from);
                    each.run(scalar);
                }
                let together = Call { live, ..Call::new(5) }.output_of(wide);
                assert_eq!(together, each.output, "{set}, {chunk:?}, lanes {live:#x}:\n{body}");
            }
        }
    }
}

const LIVES: [u64; 4] = [u64::MAX, 1, 0b111, 0x5a5a];

#[test]
fn lanes_leave_a_loop_by_their_own_way_with_their_own_values() {
    let Some(llvm) = llvm() else { return };
    let body = "br label %loop
        loop: %k = phi i32 [0, %start], [%next, %latch]; %sum = phi i32 [1, %start], [%more, %latch]
          %found = icmp eq i32 %k, %x; br i1 %found, label %end, label %body
        body: %odd = trunc i32 %x to i1; br i1 %odd, label %call, label %latch
        call: %tripled = call i32 @triple(i32 %sum); br label %latch
        latch: %part = phi i32 [%sum, %body], [%tripled, %call]; %more = add i32 %part, %k
          %next = add i32 %k, 1; %again = icmp ult i32 %next, 8; br i1 %again, label %loop, label %end
        end: %result = phi i32 [%sum, %loop], [%next, %latch]; store i32 %result, ptr %own";
    assert_widens(&llvm, &FORMS, &LIVES, body);
}

#[test]
fn each_kind_of_access_touches_only_what_running_lanes_would() {
    let Some(llvm) = llvm() else { return };
    let body = "%array = alloca [11 x i32]; %index = zext i32 %x to i64
        %slot = getelementptr i32, ptr %array, i64 %index; store i32 %x, ptr %slot; %private = load i32, ptr %slot
        %a = getelementptr i32, ptr %in, i64 %index; %gathered = load i32, ptr %a
        %b = getelementptr i32, ptr %in, i64 %row; %by_row = load i32, ptr %b
        %sum = add i32 %gathered, %by_row; store i32 %sum, ptr %own
        %back = sub i64 40, %i; %c = getelementptr i32, ptr %out, i64 %back; store i32 %private, ptr %c
        %spread = add i64 %index, 50; %d = getelementptr i32, ptr %out, i64 %spread; store i32 %sum, ptr %d
        %e = getelementptr i32, ptr %out, i64 70; store i32 %x, ptr %e
        %f = getelementptr i32, ptr %out, i64 71; atomicrmw add ptr %f, i32 %x monotonic
        %g = getelementptr i32, ptr %d, i64 30; atomicrmw add ptr %g, i32 1 monotonic
        %wrapped = urem i64 %i, 11; %h = getelementptr i32, ptr %f, i64 %wrapped
        %j = getelementptr i32, ptr %h, i64 30; store i32 %x, ptr %j";
    assert_widens(&llvm, &FORMS, &LIVES, body);
}

#[test]
fn an_idle_lane_does_not_divide_by_zero() {
    let Some(llvm) = llvm() else { return };
    let body = repeat(
        "%again = icmp ult i64 %k, %i; %zero = icmp eq i32 %x, 0; br i1 %zero, label %latch, label %divide
         divide: %y = udiv i32 100, %x; store i32 %y, ptr %own",
    );
    assert_widens(&llvm, &FORMS[..1], &LIVES, &body);
}

#[test]
fn each_of_64_lanes_masks_its_own_element_of_a_strided_access() {
    let Some(llvm) = llvm() else { return };
    let body =
        "%p = getelementptr [3 x i32], ptr %in, i64 %i; %y = load i32, ptr %p; %z = add i32 %y, 1
                %q = getelementptr [3 x i32], ptr %out, i64 %i; store i32 %z, ptr %q";
    let lives = Vec::from_iter((0..64).flat_map(|lane| [1 << lane, !(1 << lane)]));
    assert_widens(&llvm, &[("avx2", [64, 1], false)], &lives, body);
}

#[test]
fn a_ballot_is_of_one_sub_group_all_of_which_must_come() {
    let Some(llvm) = llvm() else { return };
    let body = "%comes = icmp ult i64 %column, %number; br i1 %comes, label %vote, label %end
        vote: %p = getelementptr i32, ptr %in, i64 %column; %x = load i32, ptr %p
          %votes = call i64 @sycl.ballot(i32 %x, ptr null); %word = trunc i64 %votes to i32
          %q = getelementptr i32, ptr %out, i64 %column; store i32 %word, ptr %q; br label %end; end:";
    let code = llvm.step_for(Chunk::row(16), false, body).widened("avx2", true).compile();
    // Only lanes 0 and 11 read zero.
    assert_eq!(Call::new(16).output_of(code)[..16], [[0xfe; 8], [0xf7; 8]].concat());
    assert_eq!(Call::new(8).output_of(code)[..16], [[0xfe; 8], [0; 8]].concat());
    let mut call = Call::new(11);
    assert_eq!((call.run(code), call.progress.parting), (FAILED, PARTED_SUB_GROUP));
    assert_eq!(call.progress.places.map(|place| place.lane), [8, 11]);
}

type Relation = (&'static str, fn(u8, u8) -> bool);

const RELATIONS: [Relation; 10] = [
    ("eq", |a, b| a == b),
    ("ne", |a, b| a != b),
    ("ult", |a, b| a < b),
    ("ule", |a, b| a <= b),
    ("ugt", |a, b| a > b),
    ("uge", |a, b| a >= b),
    ("slt", |a, b| (a as i8) < b as i8),
    ("sle", |a, b| a as i8 <= b as i8),
    ("sgt", |a, b| a as i8 > b as i8),
    ("sge", |a, b| a as i8 >= b as i8),
];

/// Compares `base + stride * column` with a limit as `%holds`, for every two bytes of which the base has
/// no bits but `base_bits`. `check` gets the result, the call, and the lanes in which it truly holds.
fn compare_all(
    llvm: &Llvm,
    (base_bits, stride, is_mirrored): (u8, i8, bool),
    rest: &str,
    mut check: impl FnMut(u32, &Call, u8) -> bool,
) {
    let sides = if is_mirrored { "%limit, %id" } else { "%id, %limit" };
    for (predicate, holds) in RELATIONS {
        let body = format!(
            "%byte = trunc i64 %number to i8; %base = and i8 %byte, {base_bits}; %limit = load i8, ptr %in
             %lane = trunc i64 %column to i8; %offset = mul i8 %lane, {stride}; %id = add i8 %base, %offset
             %holds = icmp {predicate} i8 {sides}; {rest}"
        );
        let fixture = llvm.step(&body).widened("avx2", false);
        // The verdict of `surely` is the only thing that is expected. It goes where a site would.
        for verdict in fixture.all(|it| it.is_call_to("llvm.expect")) {
            let builder = Builder::before(verdict);
            builder.store(
                builder.resize(verdict.arguments()[0], Type::integer(64)),
                fixture.step.site,
            );
        }
        let (code, mut call) = (fixture.compile(), Call::new(0));
        for [base, limit] in
            (0..=u16::MAX).map(u16::to_le_bytes).filter(|it| it[0] & !base_bits == 0)
        {
            let mut truth = 0;
            for lane in 0..8 {
                let id = base.wrapping_add_signed(stride * lane);
                truth |=
                    u8::from(if is_mirrored { holds(limit, id) } else { holds(id, limit) }) << lane;
            }
            (call.number, call.input[0], call.output[0], call.site) =
                (base.into(), limit.into(), 0, 0);
            assert!(check(call.run(code), &call, truth), "base {base}, limit {limit}:\n{body}");
        }
    }
}

#[test]
fn the_mask_of_a_comparison_of_ids_is_right_for_all_bytes() {
    let Some(llvm) = llvm() else { return };
    let rest = "br i1 %holds, label %yes, label %end; yes: %bit = shl i8 1, %lane
                atomicrmw or ptr %out, i8 %bit monotonic; br label %end; end:";
    for ids in [(0xff, 1, false), (0xff, 1, true), (0xf8, 1, false)] {
        compare_all(&llvm, ids, rest, |_, call, truth| call.output[0] == truth.into());
    }
}

#[test]
fn a_check_of_ids_is_sure_only_if_no_lane_fails_and_else_blames_the_first() {
    let Some(llvm) = llvm() else { return };
    for (ids, rest, flip) in [
        ((0xff, 1, false), "br i1 %holds, label %end, label %panic; end:", 0xff),
        ((0xff, -3, true), "br i1 %holds, label %panic, label %end; end:", 0),
        ((0xf0, 2, false), "br i1 %holds, label %end, label %panic; end:", 0xff),
    ] {
        let (mut safe, mut sure) = (0, 0);
        compare_all(&llvm, ids, rest, |result, call, truth| match truth ^ flip {
            0 => {
                (safe, sure) = (safe + 1, sure + call.site);
                result == 0
            }
            failing => {
                let first = failing.trailing_zeros() as usize;
                (result, call.site, call.progress.lane) == (FAILED, 0, first)
            }
        });
        assert!(sure * 10 > safe * 8, "it is sure of only {sure} in {safe}: {ids:?}");
    }
}
