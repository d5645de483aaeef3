//! Makes every barrier one that a whole group reaches, as OpenCL demands, even after a panic.
//!
//! It also decides what sub-groups are: the driver's, or an exchange through local memory.

mod agreement;
mod gather;
mod reports;
mod rounds;
mod spills;

use super::format::SPIRV_FLAG_BYTES;
use super::{exits, registers};
use crate::cfg::Cfg;
use crate::llvm::{Block, Builder, Machine, Module, Opcode, Type, Value};
use crate::passes::describe::Kernel;
use crate::passes::lockstep::EXIT;
use crate::passes::{
    BALLOT, BARRIER, SAME_BYTE, SHUFFLE, SUB_GROUP_BARRIER, leave_host, meetings, single_entries,
};
use crate::pipeline::link_if_used;

/// Where a work-item lets the others of its group run.
pub(super) const YIELD: &str = "sycl.yield";
/// The global for the local memory that the code here uses, which lies before the kernel's.
pub(super) const OWN_MEMORY: &str = "sycl_own_memory";
/// Whether a condition holds in any of the work-items that run in lockstep with this one.
const ANY_LANE: &str = "sycl.any_lane";

const SUB_GROUP_MEETINGS: [&str; 4] = [SUB_GROUP_BARRIER, SHUFFLE, BALLOT, SAME_BYTE];

/// Which of an image's modules.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// It runs in [`rounds`], if work-items meet at all, and emulates sub-groups.
    Portable,
    /// It has the kernel's own barriers, and the driver's sub-groups.
    Native,
}

fn calls_to(module: &Module, names: &[&str]) -> Vec<Value> {
    names.iter().flat_map(|name| module.calls_to(name)).collect()
}

/// Only the CPU device reports where a meeting is written.
pub(super) fn forget_sites(module: &Module) {
    for call in meetings(module) {
        call.set_operand(call.arguments().len() - 1, Type::pointer().zero());
    }
}

pub(super) fn has_sub_groups(module: &Module) -> bool {
    !calls_to(module, &SUB_GROUP_MEETINGS).is_empty()
}

/// Whether a work-item ever stops for another.
pub(super) fn has_any(module: &Module) -> bool {
    !meetings(module).is_empty() || !module.calls_to(YIELD).is_empty()
}

fn can_panic(entry: Value) -> bool {
    entry.instructions().iter().any(|end| end.opcode() == Opcode::Unreachable)
}

/// Whether the kernel has a use for [`Form::Native`], and is sure to end in it.
pub(super) fn may_be_native(module: &Module, entry: Value) -> bool {
    !meetings(module).is_empty()
        && module.calls_to(YIELD).is_empty()
        && !may_poll(module, entry)
        && (!can_panic(entry) || agreement::is_reached_together(module, entry))
}

/// Whether each lane of the native module comes to its sub-group's every collective until it returns.
/// One that has panicked would be waiting at the group's barrier instead.
pub(super) fn keeps_sub_groups_full(module: &Module, entry: Value) -> bool {
    module.calls_to(ANY_LANE).is_empty() && !needs_gathering(module, entry)
}

fn needs_gathering(module: &Module, entry: Value) -> bool {
    can_panic(entry) && !module.calls_to(BARRIER).is_empty()
}

/// Whether a sub-group may loop until another has done something, which a driver need not run meanwhile.
fn may_poll(module: &Module, entry: Value) -> bool {
    let (cfg, mut atomics) = (Cfg::of(entry), entry.instructions());
    // A check for failure is an atomic too, but its value goes no further.
    let is_test = |it: Value| it.opcode() == Opcode::Compare && it.users().into_iter().all(is_exit);
    let is_check = |load: Value| load.users().into_iter().all(is_test);
    atomics.retain(|&it| it.is_atomic() && it.type_of() != Type::void() && !is_check(it));
    let (barriers, meetings) = (module.calls_to(BARRIER), calls_to(module, &SUB_GROUP_MEETINGS));
    cfg.loops.iter().any(|around| {
        let has = |calls: &[Value]| {
            calls.iter().filter_map(|&it| cfg.number_of(it)).any(|at| around.body[at])
        };
        has(&meetings) && has(&atomics) && !has(&barriers)
    })
}

fn is_exit(branch: Value) -> bool {
    let exits = |block: Block| block.first_instruction().is_call_to(EXIT);
    branch.opcode() == Opcode::Branch && branch.block().successors().into_iter().any(exits)
}

/// The bytes for the flags of yielding sub-groups, and for the words that lanes exchange. There are two
/// sets of each, used in turn, so that one barrier serves.
fn parts(module: &Module, kernel: &Kernel) -> [u64; 2] {
    let lanes = u64::from(kernel.sub_group_size);
    let sub_groups = kernel.largest_group.div_ceil(lanes);
    let bytes = |names: &[&str], words: u64| match calls_to(module, names).is_empty() {
        true => 0,
        false => (8 * words).next_multiple_of(256),
    };
    [bytes(&[YIELD, "sycl.spin_wait"], sub_groups), bytes(&SUB_GROUP_MEETINGS, sub_groups * lanes)]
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
    form: Form,
) -> u64 {
    let [flags, words] = parts(module, kernel);
    let link = |ir: &str| {
        let ir = ir
            .replace("LANES", &kernel.sub_group_size.to_string())
            .replace("FLAGS_AT", &SPIRV_FLAG_BYTES.to_string())
            .replace("WORDS_AT", &(SPIRV_FLAG_BYTES as u64 + flags).to_string())
            .replace("WORDS_IN_A_SET", &(words / 8).to_string());
        link_if_used(module, machine.parse(&ir));
        leave_host::keep_only(module, machine, &[entry]);
        machine.run(module, "always-inline,globaldce");
    };
    let has_lanes = form == Form::Native && has_sub_groups(module);
    if !has_lanes && replace_calls(module, ANY_LANE, || Value::integer(1, 0)) {
        machine.run(module, "function(simplifycfg,lower-switch,adce)");
    }
    let link_meetings = |ir: &str| {
        link(&[include_str!("exchange.ll"), ir].concat());
        replace_calls(module, "sycl.turn", || {
            let builder = Builder::at_start(entry);
            let turn = builder.alloca(Type::integer(32));
            builder.store(Value::integer(32, 0), turn);
            turn
        });
    };
    if form == Form::Portable && has_sub_groups(module) {
        link_meetings(include_str!("emulated.ll"));
    }
    // From here on, no pass may take `unreachable` at its word.
    module.calls_to(EXIT).into_iter().for_each(Value::delete);
    reports::share(module, entry);
    if form == Form::Native {
        if needs_gathering(module, entry) {
            gather::run(module, machine, entry);
        }
        link_meetings(include_str!("native.ll"));
    } else if has_any(module) {
        rounds::run(module, machine, entry);
        link(include_str!("rounds.ll"));
    }
    exits::make_return(entry);
    link(&registers::definitions(kernel, has_lanes && kernel.dimensions > 1));
    machine.run(module, "function(unreachableblockelim,mem2reg,instsimplify,lower-switch)");
    single_entries::run(module, machine);
    SPIRV_FLAG_BYTES as u64 + flags + words
}

/// Gives one value in place of every call to a function, and says whether there was any.
fn replace_calls(module: &Module, name: &str, make: impl FnOnce() -> Value) -> bool {
    let calls = module.calls_to(name);
    let Some(value) = (!calls.is_empty()).then(make) else { return false };
    for call in calls {
        call.replace_with(value);
        call.delete();
    }
    true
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
