//! Unrolls the loops that keep a small array out of registers, though they are too long for O3.
//!
//! An array that a loop's counter indexes must stay in memory, which on a GPU is far away.

use std::collections::HashSet;

use super::thread_options;
use crate::cfg::Cfg;
use crate::llvm::{self, Kind, Machine, Module, Opcode, Value};

/// Half of what NVIDIA's registers hold for one thread.
const MOST_BYTES: u64 = 512;
/// The size, in LLVM's units, to which a loop may grow. O3 allows 300.
const MOST_UNROLLED: u32 = 3000;

/// A copy of the optimised `module`, if unrolling leaves less of its kernel's variables in memory.
pub(crate) fn attempt(module: &Module, machine: &Machine, kernel: &str) -> Option<Module> {
    let entry = |module: &Module| module.function(kernel).expect("it has been linked");
    if latches_to_unroll(machine, entry(module)).is_empty() {
        return None;
    }
    let copy = module.clone();
    thread_options::run(&copy, machine, entry(&copy));
    for latch in latches_to_unroll(machine, entry(&copy)) {
        latch.set_loop_hint("llvm.loop.unroll.full", 1);
    }
    llvm::with_unroll_limit(MOST_UNROLLED, || machine.run(&copy, "default<O3>"));
    let bytes = |module| allocas(entry(module)).map(|it| size(machine, it)).sum::<u64>();
    (bytes(&copy) < bytes(module)).then_some(copy)
}

fn allocas(function: Value) -> impl Iterator<Item = Value> {
    function.instructions().into_iter().filter(|it| it.opcode() == Opcode::Alloca)
}

fn size(machine: &Machine, alloca: Value) -> u64 {
    machine.size_of(alloca.allocated_type())
}

/// The last instructions of the loops whose counters make addresses within small arrays.
fn latches_to_unroll(machine: &Machine, function: Value) -> Vec<Value> {
    let is_small_array =
        |it: Value| it.opcode() == Opcode::Alloca && size(machine, it) <= MOST_BYTES;
    let addresses = function.instructions().into_iter().filter_map(Value::accessed);
    let addresses = addresses.filter(|it| it.origins().into_iter().any(is_small_array));
    let headers: HashSet<_> =
        addresses.filter_map(phis_behind).flatten().map(Value::block).collect();
    if headers.is_empty() {
        return Vec::new();
    }
    let cfg = Cfg::of(function);
    let loops = cfg.loops.iter().filter(|around| headers.contains(&cfg.blocks[around.header]));
    loops.flat_map(|around| &around.latches).map(|&latch| cfg.blocks[latch].terminator()).collect()
}

/// The phis that `address` is made from, unless it also depends on ids or data.
fn phis_behind(address: Value) -> Option<Vec<Value>> {
    const MOST_VALUES: usize = 64;
    let (mut found, mut at) = (vec![address], 0);
    while let Some(&value) = found.get(at) {
        let sources = match value.opcode() {
            _ if value.kind() == Kind::Argument || at == MOST_VALUES => return None,
            _ if value.kind() != Kind::Instruction => Vec::new(),
            Opcode::Call => Some(value.arguments()).filter(|it| !it.is_empty())?,
            _ => value.operands(),
        };
        for source in sources {
            if !found.contains(&source) {
                found.push(source);
            }
        }
        at += 1;
    }
    found.retain(|it| it.opcode() == Opcode::Phi);
    Some(found)
}
