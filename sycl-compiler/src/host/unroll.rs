//! Writes out short loops around barriers, such as a tree's. Each round's masks are then constants, and
//! no chunk has to keep its own copy of the counter.

use crate::cfg::{Cfg, Loop};
use crate::llvm::{Machine, Module, Value};
use crate::passes::meetings;

pub(super) fn run(module: &Module, machine: &Machine, function: Value) {
    if meetings(module).is_empty() {
        return;
    }
    machine.run_on_function(function, "loop-simplify");
    let cfg = Cfg::of(function);
    let blocks: Vec<_> = meetings(module).into_iter().filter_map(|it| cfg.number_of(it)).collect();
    for around in cfg.loops.iter().filter(|around| !keeps_step(&cfg, around, &blocks)) {
        for &latch in &around.latches {
            cfg.blocks[latch].terminator().set_loop_hint("llvm.loop.unroll.disable", 1);
        }
    }
    machine.run_on_function(function, "loop(loop-unroll-full),sroa,instcombine,simplifycfg");
}

/// Whether work-items that meet in the loop are in the same round, given that each runs as many.
fn keeps_step(cfg: &Cfg, around: &Loop, meetings: &[usize]) -> bool {
    let is_outside = |&to: &usize| !around.body[to] && cfg.can_return[to];
    let inside = (0..cfg.blocks.len()).filter(|&block| around.body[block]);
    let exits = inside.filter(|&block| cfg.successors[block].iter().any(is_outside)).count();
    let is_in_every_round = |&block: &usize| {
        let depth = |block| cfg.loops_around(block).len();
        depth(block) == depth(around.header)
            && around.latches.iter().all(|&latch| cfg.dominates(block, latch))
    };
    let mut own = meetings.iter().filter(|&&block| around.body[block]).peekable();
    own.peek().is_some() && exits == 1 && own.all(is_in_every_round)
}
