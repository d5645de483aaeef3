//! The passes that only look at a step, or mark it.

use super::fixture::{Fixture, Llvm, llvm, set};
use crate::cfg::Cfg;
use crate::host::flow::Node;
use crate::host::treatment::Treatment;
use crate::host::{Chunk, Layout, cost, hazards, prefetch, streaming, turns};
use crate::llvm::{Opcode, Value};
use crate::passes::describe::{Arithmetic, Kernel, Launches, OnCpu, Side};
use crate::passes::reserved_memory::Reserved;

/// `body` in a loop that counts `%k` and repeats while `%again`.
pub(super) fn repeat(body: &str) -> String {
    format!(
        "br label %loop; loop: %k = phi i64 [0, %start], [%next, %latch]; {body}; br label %latch
         latch: %next = add i64 %k, 1; br i1 %again, label %loop, label %end; end:"
    )
}

/// A loop with a bounds check, and a second way out in round `limit`.
fn search(limit: &str) -> String {
    format!(
        "br label %loop
         loop: %k = phi i64 [0, %start], [%next, %latch]; %found = icmp eq i64 %k, {limit}
           br i1 %found, label %early, label %check
         early: %left = phi i64 [%k, %loop]; br label %end
         check: %fits = icmp ult i64 %column, %number; br i1 %fits, label %latch, label %panic
         latch: %next = add i64 %k, 1; %again = icmp ult i64 %next, 9; br i1 %again, label %loop, label %end
         end: %joined = phi i64 [1, %early], [2, %latch]"
    )
}

/// Each node's last value, or where it goes back to; a dot for each loop; and where others wait.
fn outline(fixture: &Fixture<'_>) -> String {
    let describe = |node: &Node| {
        let last = node.instructions().map(Value::name).filter(|name| !name.is_empty()).last();
        let name = last.unwrap_or_else(|| format!("to {}", node.repeats.unwrap()));
        let waiting = if node.is_masked() { format!("{:?}", node.waiting) } else { String::new() };
        ".".repeat(node.depth as usize) + &name + &waiting
    };
    Vec::from_iter(fixture.shapes().flow.nodes.iter().map(describe)).join(" ")
}

#[test]
fn flow_keeps_a_loop_together_and_masks_only_where_lanes_disagree() {
    let Some(llvm) = llvm() else { return };
    assert_eq!(outline(&llvm.step(&search("%number"))), "out .found .again .to 1 left joined");
    let parting = llvm.step(&search("%column"));
    assert_eq!(outline(&parting), "out .found{4} .again{4} .to 1{4} left{5} joined");
}

#[test]
fn flow_has_lanes_wait_at_the_other_arm_and_then_at_the_join() {
    let Some(llvm) = llvm() else { return };
    let fixture = llvm.step(
        "%few = icmp ult i64 %column, 3; br i1 %few, label %yes, label %no
         no: %b = add i64 0, 0; br label %end
         yes: %a = add i64 0, 0; br label %end
         end: %joined = phi i64 [%a, %yes], [%b, %no]",
    );
    assert_eq!(outline(&fixture), "few a{2} b{3} joined");
}

fn stride(fixture: &Fixture<'_>, name: &str) -> Option<i64> {
    fixture.shapes().of(fixture.value(name)).affine().map(|affine| affine.stride)
}

#[test]
fn shapes_are_affine_only_where_wrapping_cannot_break_the_line() {
    let Some(llvm) = llvm() else { return };
    let ids = "%any = add i64 %number, %column; %byte = trunc i64 %any to i8
               %eights = shl i64 %number, 3; %id = add i64 %eights, %column; %low = trunc i64 %id to i8
               %fours = shl i64 %number, 2; %half = add i64 %fours, %column";
    for (instruction, expected) in [
        ("load i32, ptr %in", Some(0)),
        ("load volatile i32, ptr %in", None),
        ("sub i64 %number, %any", Some(-1)),
        ("sub i64 %id, %any", Some(0)),
        ("mul i64 %any, %number", None),
        ("shl i8 %byte, 7", Some(-128)),
        ("getelementptr i32, ptr %in, i64 %any", Some(4)),
        ("alloca [3 x i16], align 4", Some(8)),
        ("zext i8 %byte to i64", None),
        ("zext i8 %low to i64", Some(1)),
        ("lshr i64 %id, 3", Some(0)),
        ("lshr i64 %id, 2", None),
        ("lshr i64 %half, 3", None),
        ("and i64 %id, 15", Some(1)),
        ("and i64 %id, 3", None),
        ("icmp ult i64 %id, 16", Some(0)),
        ("icmp ule i64 %id, 16", None),
    ] {
        let user = if instruction.starts_with("alloca") { "store i8 0, ptr %it" } else { "" };
        let fixture = llvm.step(&format!("{ids}; %it = {instruction}; {user}"));
        assert_eq!(stride(&fixture, "it"), expected, "{instruction}");
    }
}

#[test]
fn shapes_vary_after_a_loop_or_a_join_only_if_lanes_have_parted() {
    let Some(llvm) = llvm() else { return };
    for (limit, after) in [("%number", Some(0)), ("%column", None)] {
        let fixture = llvm.step(&search(limit));
        let strides = ["k", "left", "joined"].map(|name| stride(&fixture, name));
        assert_eq!(strides, [Some(0), after, after], "{limit}");
    }
}

#[test]
fn rare_math_is_uniform_if_its_argument_is() {
    let Some(llvm) = llvm() else { return };
    let fixture = llvm.step(
        "%shared = call i64 @sycl.rare.long(i64 %number); %own = call i64 @sycl.rare.long(i64 %column)",
    );
    assert_eq!(["shared", "own"].map(|name| stride(&fixture, name)), [Some(0), None]);
}

#[test]
fn treatment_follows_from_the_shapes_of_the_operands() {
    use Treatment::*;
    let Some(llvm) = llvm() else { return };
    let values = "%p = getelementptr i32, ptr %in, i64 %column; %x = load i64, ptr %p
                  %far = getelementptr [5 x i32], ptr %in, i64 %column; %word = load i32, ptr %p
                  %third = udiv i64 %column, 3; %by_id = getelementptr i32, ptr %in, i64 %third
                  %by_data = getelementptr i32, ptr %in, i64 %x";
    for (instruction, expected) in [
        ("store i64 %number, ptr %out", Once),
        ("add i64 %column, 1", Bases),
        ("udiv i64 %x, 3", Lanewise),
        ("sdiv i64 %x, -1", EachLane),
        ("call i32 @triple(i32 1)", EachLane),
        ("load i32, ptr %p", Rows { step: 1 }),
        ("store i8 0, ptr %p", Rows { step: 4 }),
        ("load i64, ptr %p", Scattered { may_be_rows: false }),
        ("load i32, ptr %far", Scattered { may_be_rows: false }),
        ("load i32, ptr %by_data", Scattered { may_be_rows: false }),
        ("load i32, ptr %by_id", Scattered { may_be_rows: true }),
        ("load atomic i32, ptr %p monotonic, align 4", EachLane),
        ("store i64 %x, ptr %out", LastLane),
        ("atomicrmw add ptr %out, i64 %x monotonic", Combined),
        ("atomicrmw add ptr %out, i64 %x release", EachLane),
        ("atomicrmw xchg ptr %out, i64 %x monotonic", EachLane),
        ("atomicrmw nand ptr %out, i64 %x monotonic", EachLane),
        ("call i64 @sycl.ballot(i32 %word, ptr null)", Meeting),
    ] {
        let fixture = llvm.step(&format!("{values}; {instruction}"));
        let last = fixture.value("by_data").next().unwrap();
        assert_eq!(fixture.shapes().treatment(last), expected, "{instruction}");
    }
}

/// `reason` is part of the hazard's, or empty if there must be none.
#[track_caller]
fn assert_hazard(llvm: &Llvm, body: &str, reason: &str) {
    let fixture = llvm.step(body);
    let flow = hazards::check_flow(&Cfg::of(fixture.step.function));
    let found = flow.and_then(|()| hazards::check(&fixture.shapes())).err().unwrap_or_default();
    assert!(found.contains(reason) && found.is_empty() == reason.is_empty(), "{found:?}:\n{body}");
}

#[test]
fn hazards_name_what_has_no_wide_form() {
    let Some(llvm) = llvm() else { return };
    let values = "%c = icmp eq i64 %number, 0; %p = getelementptr i8, ptr %in, i64 %column";
    for (body, reason) in [
        ("br label %panic; end:", "never returns"),
        (
            "br i1 %c, label %a, label %end; a: call void @sycl.barrier(ptr null); br label %a; end:",
            "never returns",
        ),
        (
            "br i1 %c, label %a, label %b; a: br label %b; b: br i1 %c, label %a, label %end; end:",
            "two entries",
        ),
        ("load <2 x i32>, ptr %p", "SIMD"),
        ("load <2 x i32>, ptr %in", ""),
        ("call i64 @sycl.same_byte(i32 0, ptr null)", "collective"),
        ("call void @sycl.barrier(ptr %p)", "collective"),
        ("call void @sycl.spin_wait()", "may wait"),
        ("call i32 @watch(ptr %p)", "may wait"),
        ("call i32 @triple(i32 0)", ""),
    ] {
        assert_hazard(&llvm, &format!("{values}; {body}"), reason);
    }
}

#[test]
fn hazards_include_a_loop_that_may_wait_for_a_lane_or_sub_group_which_cannot_run() {
    let Some(llvm) = llvm() else { return };
    let watch = "%seen = load atomic i64, ptr %in monotonic, align 8";
    let vote = "%vote = trunc i64 %seen to i32; %votes = call i64 @sycl.ballot(i32 %vote, ptr null)
                %again = icmp eq i64 %votes, 0";
    let keep = "%slot = getelementptr i64, ptr %array, i64 %number; store i64 %seen, ptr %slot";
    for (body, reason) in [
        ("%again = icmp ne i64 %seen, %column".into(), "may wait"),
        ("store i64 %seen, ptr %out; %again = icmp ult i64 %k, %column".into(), ""),
        (
            format!("{keep}; %kept = load i64, ptr %array; %again = icmp eq i64 %kept, 0"),
            "may wait",
        ),
        (format!("{keep}; %other = load i64, ptr %out; %again = icmp eq i64 %other, %column"), ""),
        (vote.into(), "may wait"),
        (format!("{vote}; call void @sycl.barrier(ptr null)"), ""),
    ] {
        let body = repeat(&format!("{watch}; {body}"));
        assert_hazard(&llvm, &format!("%array = alloca [2 x i64]; {body}"), reason);
    }
}

#[test]
fn hazards_include_a_barrier_that_some_lanes_skip_for_a_round() {
    let Some(llvm) = llvm() else { return };
    for (round, reason) in [("%column", "different rounds"), ("%number", "")] {
        let body = format!(
            "%again = icmp ult i64 %k, 9; %skips = icmp eq i64 %k, {round}
             br i1 %skips, label %latch, label %meet; meet: call void @sycl.barrier(ptr null)"
        );
        assert_hazard(&llvm, &repeat(&body), reason);
    }
}

fn kernel(fixture: &Fixture<'_>, dimensions: u64, required_size: Option<[u64; 3]>) -> Kernel {
    Kernel {
        side: Side::Host,
        body: fixture.step.function,
        key: 0,
        block_size: 16,
        header_offset: 16,
        name: String::new(),
        file: String::new(),
        line: 0,
        site: 0,
        origin: 0,
        required_size,
        arithmetic: Arithmetic::Strict,
        recursion_depth: None,
        launches: Launches::Together,
        dimensions,
        is_grouped: true,
        reducer_bytes: 0,
        sub_group_size: 8,
        host_scratch_bytes: 0,
        on_cpu: OnCpu::Widened,
        reserved: Reserved::measure(&fixture.module, 1, 8),
        largest_group: 1,
        prints: false,
    }
}

#[test]
fn cost_favours_neighbouring_accesses_over_gathers_and_calls() {
    let Some(llvm) = llvm() else { return };
    for (element, work, pays) in [
        ("i32", "load i32, ptr %p;", true),
        ("[9 x i32]", "load i32, ptr %p;", false),
        ("i32", "call i32 @triple(i32 0);", false),
    ] {
        let body =
            format!("%p = getelementptr {element}, ptr %in, i64 %column; {}", work.repeat(8));
        assert_eq!(cost::pays(&llvm.step(&body).shapes(), set("avx2"), 0), pays, "{body}");
    }
}

#[test]
fn cost_narrows_a_chunk_whose_loop_would_spill() {
    let Some(llvm) = llvm() else { return };
    let breadth = |name, carried| {
        let phis = "phi i64 [%square, %start], [0, %latch];".repeat(carried);
        let body = repeat(&format!("{phis} %again = icmp ult i64 %k, %number"));
        let fixture = llvm.step(&format!("%square = mul i64 %column, %column; {body}"));
        cost::breadth(&fixture.shapes(), set(name), 0)
    };
    assert_eq!([2, 4, 5].map(|carried| breadth("avx2", carried)), [4, 2, 1]);
    assert_eq!(breadth("avx512", 4), 4);
}

#[test]
fn cost_lets_one_work_item_be_a_piece_if_it_may_take_long() {
    let Some(llvm) = llvm() else { return };
    let pieces =
        ["", "call i32 @triple(i32 0)", &repeat("%again = icmp ult i64 %k, 9")].map(|body| {
            let fixture = llvm.step(body);
            cost::least_piece(fixture.step.function, &kernel(&fixture, 1, None), true)
        });
    assert!(matches!(pieces, [(1000..), 1, 1]), "{pieces:?}");
}

#[test]
fn layout_tiles_a_group_exactly_or_goes_by_rank() {
    let Some(llvm) = llvm() else { return };
    for (dimensions, size, by_rank, whole, ragged) in [
        (1, None, false, Some([32, 1]), Some(8)),
        (2, None, false, Some([16, 2]), Some(8)),
        (2, None, true, Some([32, 1]), Some(8)),
        (2, Some([8, 8, 1]), true, Some([8, 4]), None),
        (2, Some([24, 6, 1]), false, Some([8, 2]), None),
        (2, Some([24, 6, 1]), true, Some([8, 1]), None),
        (2, Some([2, 64, 1]), false, None, Some(8)),
        (1, Some([12, 1, 1]), false, None, Some(8)),
    ] {
        let layout = Layout::wide(&kernel(&llvm.step(""), dimensions, size), [8, 32], by_rank);
        let whole = whole.map(|[columns, rows]| Chunk { columns, rows });
        assert_eq!(layout, Layout { whole, ragged }, "{size:?}, {by_rank}");
    }
}

#[test]
fn streaming_is_for_global_memory_that_nothing_reads_or_publishes() {
    let Some(llvm) = llvm() else { return };
    for (body, expected) in [
        ("%x = load i32, ptr %in; store i32 %x, ptr %out", 1),
        ("%x = load i32, ptr %out; store i32 %x, ptr %out", 0),
        ("store i32 0, ptr %local", 0),
        ("store i32 0, ptr %out; store atomic i32 1, ptr %in release, align 4", 0),
        ("store i32 0, ptr %out; call i32 @triple(i32 0)", 0),
        ("br label %a; a: store i32 0, ptr %out; br i1 %again, label %a, label %b; b:", 0),
    ] {
        let fixture = llvm.step(&repeat(&format!("%again = icmp ult i64 %k, %number; {body}")));
        streaming::mark(&fixture.shapes());
        assert_eq!(
            fixture.all(|it| it.has_metadata(streaming::MAY_STREAM)).len(),
            expected,
            "{body}"
        );
    }
}

#[test]
fn prefetch_is_for_global_loads_that_run_once_or_stride_by_a_launch_s_amount() {
    let Some(llvm) = llvm() else { return };
    let body = repeat(
        "%grid = phi i64 [%column, %start], [%onward, %latch]; %onward = add i64 %grid, %number
         %p = getelementptr i32, ptr %in, i64 %grid; %striding = load i32, ptr %p
         %q = getelementptr i32, ptr %in, i64 %k; %near = load i32, ptr %q
         %line = mul i64 %k, %number; %r = getelementptr i32, ptr %in, i64 %line; %down = load i32, ptr %r
         %s = getelementptr i32, ptr %local, i64 %grid; %own = load i32, ptr %s
         %still = load i32, ptr %in; %again = icmp ult i64 %k, 9",
    );
    let fixture = llvm.step(&format!("%once = load i32, ptr %in; {body}"));
    prefetch::mark(&fixture.shapes(), 0);
    let marked = |mark| fixture.names(|it| it.opcode() == Opcode::Load && it.has_metadata(mark));
    assert_eq!([prefetch::READS_ON, prefetch::MAY_STRIDE].map(marked), ["once", "striding down"]);
}

#[test]
fn chunks_take_turns_in_a_loop_that_strides_unless_they_meet_in_it_have_arrays_or_wait() {
    const WAIT: &str = "br label %wait; wait: %flag = load atomic i32, ptr %out monotonic, align 4
                        %clear = icmp eq i32 %flag, 0; br i1 %clear, label %wait, label %set; set:";
    let Some(llvm) = llvm() else { return };
    for (before, step, inside, expected) in [
        ("", "%number", "", true),
        ("", "8", "", false),
        ("", "%number", "call void @sycl.barrier(ptr null)", false),
        ("%array = alloca [9 x i32]", "%number", "", false),
        ("", "%number", WAIT, false),
    ] {
        let body = repeat(&format!(
            "%at = phi i64 [%column, %start], [%onward, %latch]; %onward = add i64 %at, {step}
             %p = getelementptr i32, ptr %in, i64 %at; %x = load i32, ptr %p
             {inside}; %again = icmp ult i64 %k, 9"
        ));
        let fixture = llvm.step(&format!("{before}; {body}"));
        let shapes = fixture.shapes();
        prefetch::mark(&shapes, 0);
        let outer = shapes.flow.loops().last().unwrap();
        assert_eq!(turns::are_taken_in(&shapes, outer), expected, "{before}{step}{inside}");
    }
}
