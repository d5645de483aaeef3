//! Makes every barrier one that a whole group reaches, as OpenCL demands, even after a panic.
//!
//! It also decides what sub-groups are: the driver's, or an exchange through local memory.

mod agreement;
mod flags;
mod gather;
mod reports;
mod rounds;

use super::exits;
use super::format::SPIRV_FLAG_BYTES;
use crate::llvm::{Block, Builder, Machine, Module, Opcode, Type, Value};
use crate::passes::describe::Kernel;
use crate::passes::isolate::split_before;
use crate::passes::{BALLOT, BARRIER, SAME_BYTE, SHUFFLE, SUB_GROUP_BARRIER, leave_host, meetings};
use crate::pipeline::link_if_used;

/// Where a work-item lets the others of its group run.
pub(super) const YIELD: &str = "sycl.yield";
/// The global for the local memory that the code here uses, which lies before the kernel's.
pub(super) const OWN_MEMORY: &str = "sycl_own_memory";

const SUB_GROUP_MEETINGS: [&str; 4] = [SUB_GROUP_BARRIER, SHUFFLE, BALLOT, SAME_BYTE];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum SubGroups {
    Native,
    Emulated,
}

fn calls_any(module: &Module, names: &[&str]) -> bool {
    names.iter().any(|name| !module.calls_to(name).is_empty())
}

/// Only the CPU device reports where a meeting is written.
pub(super) fn forget_sites(module: &Module) {
    for call in meetings(module) {
        call.set_operand(call.arguments().len() - 1, Type::pointer().zero());
    }
}

/// A driver's sub-group cannot run one lane while another waits for it.
pub(super) fn may_be_native(module: &Module) -> bool {
    calls_any(module, &SUB_GROUP_MEETINGS) && !calls_any(module, &[YIELD])
}

/// The bytes for the marks of yielding sub-groups, and for the words that lanes exchange. There are two
/// sets of each, used in turn, so that one barrier serves.
fn parts(module: &Module, kernel: &Kernel) -> [u64; 2] {
    let size = kernel.largest_group.next_multiple_of(kernel.sub_group_size.into());
    let exchanges = calls_any(module, &SUB_GROUP_MEETINGS);
    let may_take_rounds = exchanges || calls_any(module, &[YIELD, "sycl.spin_wait"]);
    [(may_take_rounds, size / u64::from(kernel.sub_group_size)), (exchanges, size)]
        .map(|(is_needed, words)| if is_needed { (8 * words).next_multiple_of(256) } else { 0 })
}

/// The local memory that emulated sub-groups take.
pub(super) fn exchange_bytes(module: &Module, kernel: &Kernel) -> u64 {
    parts(module, kernel).iter().sum()
}

/// Returns the size of [`OWN_MEMORY`].
pub(super) fn run(
    module: &Module,
    machine: &Machine,
    entry: Value,
    kernel: &Kernel,
    sub_groups: SubGroups,
) -> u64 {
    let [marks, words] = parts(module, kernel);
    let meets = calls_any(module, &[BARRIER, YIELD]) || calls_any(module, &SUB_GROUP_MEETINGS);
    let link = |ir: &str| {
        let ir = ir
            .replace("LANES", &kernel.sub_group_size.to_string())
            .replace("MARKS_AT", &SPIRV_FLAG_BYTES.to_string())
            .replace("WORDS_AT", &(SPIRV_FLAG_BYTES as u64 + marks).to_string())
            .replace("WORDS_IN_A_SET", &(words / 8).to_string());
        link_if_used(module, machine.parse(&ir));
        leave_host::keep_only(module, machine, &[entry]);
        machine.run(module, "always-inline,globaldce");
    };
    let takes_rounds = sub_groups == SubGroups::Emulated
        && (calls_any(module, &[YIELD]) || !agreement::sub_groups_meet_together(module, entry));
    match sub_groups {
        _ if !calls_any(module, &SUB_GROUP_MEETINGS) => {}
        SubGroups::Native => link(include_str!("native.ll")),
        SubGroups::Emulated => {
            link(include_str!("emulated.ll"));
            let turn = variable(entry, Type::integer(32));
            for call in module.calls_to("sycl.turn") {
                call.replace_with(turn);
                call.delete();
            }
        }
    }
    if sub_groups == SubGroups::Emulated && !takes_rounds {
        for call in module.calls_to(SUB_GROUP_BARRIER) {
            call.set_callee(module.declare(BARRIER, call.called_signature()));
        }
    }

    let can_panic = entry.instructions().iter().any(|end| end.opcode() == Opcode::Unreachable);
    if can_panic || takes_rounds {
        machine.run_on_function(entry, "unreachableblockelim,reg2mem");
        reports::share(module, entry);
    }
    if takes_rounds {
        rounds::run(module, machine, entry);
    } else if can_panic && calls_any(module, &[BARRIER]) {
        gather::run(module, machine, entry);
    }
    exits::make_return(entry);
    if meets {
        link(include_str!("flags.ll"));
    }
    link(&registers(kernel, sub_groups == SubGroups::Native && kernel.dimensions > 1));
    machine.run(
        module,
        "function(unreachableblockelim,mem2reg,instsimplify,fix-irreducible,lower-switch)",
    );
    SPIRV_FLAG_BYTES as u64 + marks + words
}

/// IR that reads a work-item's position. A group that `is_flat` is launched as one row.
fn registers(kernel: &Kernel, is_flat: bool) -> String {
    let mut ir = "declare i32 @sycl.register(i32, i32) memory(none) nounwind willreturn
                  declare i64 @sycl.extents() memory(none) nounwind willreturn\n"
        .to_owned();
    let mut define = |name: &str, axis: &str, body: String| {
        ir += &format!("define i32 @sycl.own_{name}.{axis}() {{ {body}\n ret i32 %value }}\n");
    };
    let read = |name: &str, register: super::format::BuiltIn, axis: usize| {
        format!("%{name} = call i32 @sycl.register(i32 {}, i32 {axis})\n", register as u32)
    };
    for (at, axis) in ["x", "y", "z"].into_iter().enumerate() {
        use super::format::BuiltIn::*;
        let is_used = (at as u64) < kernel.dimensions;
        define("group", axis, read("value", WorkgroupId, at));
        define(
            "range",
            axis,
            match kernel.required_size {
                Some(size) => format!("%value = add i32 0, {}", size[at]),
                None if !is_used => "%value = add i32 0, 1".into(),
                None if !is_flat => read("value", WorkgroupSize, at),
                None => format!(
                    "%all = call i64 @sycl.extents()\n %own = lshr i64 %all, {}
                 %short = trunc i64 %own to i16\n %value = zext i16 %short to i32",
                    16 * at
                ),
            },
        );
        let unflattened = [
            "%value = urem i32 %rank, %width",
            "%row = udiv i32 %rank, %width\n %value = urem i32 %row, %height",
            "%row = udiv i32 %rank, %width\n %value = udiv i32 %row, %height",
        ];
        define(
            "id",
            axis,
            match is_flat {
                _ if !is_used => "%value = add i32 0, 0".into(),
                false => read("value", LocalInvocationId, at),
                true => {
                    read("rank", LocalInvocationId, 0)
                        + "%width = call i32 @sycl.own_range.x()\n %height = call i32 @sycl.own_range.y()\n"
                        + unflattened[at]
                }
            },
        );
    }
    ir + include_str!("rank.ll")
}

/// A new one of `entry`, which starts as zero.
fn variable(entry: Value, of: Type) -> Value {
    let builder = Builder::at_start(entry);
    let variable = builder.alloca(of);
    builder.store(of.zero(), variable);
    variable
}

/// A call that has been cut out of its function.
struct Stop {
    callee: String,
    /// The block that came to it, which has no terminator now.
    before: Block,
    after: Block,
}

/// Cuts out each call to one of `names`. `entry` has no phis, and no value is used outside its block.
fn cut(module: &Module, machine: &Machine, entry: Value, names: &[&str]) -> Vec<Stop> {
    let calls = Vec::from_iter(names.iter().flat_map(|name| module.calls_to(name)));
    for &call in &calls {
        split_before(call.next().expect("a call ends no block"));
    }
    machine.run_on_function(entry, "reg2mem");
    let stop = |call: Value| {
        let (before, callee) = (call.block(), call.callee().expect("it is a call").name());
        let after = before.successors()[0];
        [before.terminator(), call].into_iter().for_each(Value::delete);
        Stop { callee, before, after }
    };
    calls.into_iter().map(stop).collect()
}

/// Puts a block with the variables and nothing else before all others. It has no terminator yet.
fn new_start(entry: Value) -> Block {
    let start = entry.add_block();
    let builder = Builder::at_end(start);
    let variables = entry.instructions().into_iter().filter(|it| it.opcode() == Opcode::Alloca);
    variables.for_each(|variable| builder.take(variable));
    start.move_before(entry.blocks()[0]);
    start
}
