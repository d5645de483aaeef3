//! Checks that each barrier in the source is one barrier in the kernel, and keeps it so.
//!
//! `convergent` stops LLVM from copying a barrier, but not from splitting the loop around it in two,
//! after which work-items would meet in different iterations. An opaque convergent call on the loop's
//! one back edge stops that too.

use std::collections::HashMap;

use super::{Refusal, meetings, rivals};
use crate::cfg::Cfg;
use crate::llvm::{Builder, Frame, Machine, Module, Type, Value};

const PIN: &str = "sycl.pin";

const HELP: &str = "move the code around the barrier into a generic `#[inline(never)]` function, or out of its macro";

/// How many loops surround each barrier, by its source location.
pub(crate) struct Depths(HashMap<Vec<Frame>, usize>);

/// Everything that can be has been inlined into `body`.
pub(crate) fn pin(module: &Module, machine: &Machine, body: Value) -> Result<Depths, Refusal> {
    if meetings(module).is_empty() {
        return Ok(Depths(HashMap::new()));
    }
    if let Some(&hidden) = meetings(module).iter().find(|barrier| barrier.function() != body) {
        let help = "use a loop, or keep the barrier outside the function that recurses";
        return Err(Refusal::at(
            hidden,
            "has a barrier in a function that may call itself, directly or through `dyn`",
            help,
        ));
    }
    machine.run_on_function(body, "loop-simplify");
    let (cfg, barriers) = (Cfg::of(body), meetings(module));
    if let Some(copies) = rivals::find(&cfg, &barriers).first() {
        return Err(Refusal::at(
            copies[0],
            "has a barrier that rustc copied in a way that cannot be undone",
            HELP,
        ));
    }
    let mut depths = HashMap::new();
    for &barrier in &barriers {
        let deepest = depths.entry(barrier.frames()).or_default();
        *deepest = depth(&cfg, barrier)?.max(*deepest);
    }

    // It touches no memory that the kernel can see, so it hinders little else.
    module.link(machine.parse(&format!(
        "declare void @{PIN}() convergent nounwind willreturn memory(inaccessiblemem: readwrite)
         @{PIN}.declared = constant ptr @{PIN}"
    )));
    let blocks: Vec<_> = barriers.iter().filter_map(|&barrier| cfg.number_of(barrier)).collect();
    for around in cfg.loops.iter().filter(|around| blocks.iter().any(|&block| around.body[block])) {
        for &latch in &around.latches {
            Builder::before(cfg.blocks[latch].terminator()).call_by_name(
                module,
                PIN,
                Type::void(),
                &[],
            );
        }
    }
    Ok(Depths(depths))
}

/// Removes the pins after optimisation, and confirms that they held.
pub(crate) fn unpin(module: &Module, kernel: Value, before: &Depths) -> Result<(), Refusal> {
    module.calls_to(PIN).into_iter().for_each(Value::delete);
    let cfg = Cfg::of(kernel);
    let deepest = before.0.values().max();
    for barrier in meetings(module) {
        // A barrier that the optimiser merged with another has lost its location.
        if Some(&depth(&cfg, barrier)?) > before.0.get(&barrier.frames()).or(deepest) {
            return Err(Refusal::at(barrier, "has a barrier whose loop LLVM split in two", HELP));
        }
    }
    Ok(())
}

fn depth(cfg: &Cfg, barrier: Value) -> Result<usize, Refusal> {
    match cfg.number_of(barrier) {
        Some(block) if cfg.irreducible[block] => {
            Err(Refusal::at(barrier, "has a barrier in a loop with two entries", HELP))
        }
        Some(block) => Ok(cfg.loops_around(block).len()),
        None => Ok(0),
    }
}
