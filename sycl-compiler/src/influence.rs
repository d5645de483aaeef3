//! Which of a function's instructions some sources can affect, through data or through control.
//!
//! Branches that only lead to a panic do not count: the work-items that take one are gone.

use std::collections::HashSet;

use crate::cfg::{Blocks, Cfg};
use crate::llvm::{Kind, Opcode, Value};

/// The sources, what is computed from them, and everything that runs or not, or runs more or less
/// often, because of them.
pub(crate) fn spread(cfg: &Cfg, is_source: impl Fn(Value) -> bool) -> HashSet<Value> {
    spread_unless(cfg, is_source, |_| false).0
}

/// As [`spread`], but not through the branch of a block that `is_agreed`. It also gives the blocks that
/// run or not because of the sources.
pub(crate) fn spread_unless(
    cfg: &Cfg,
    is_source: impl Fn(Value) -> bool,
    is_agreed: impl Fn(usize) -> bool,
) -> (HashSet<Value>, Blocks) {
    let joins = cfg.immediate_post_dominators();
    let mut unvisited: Vec<_> = cfg
        .blocks
        .iter()
        .flat_map(|block| block.instructions())
        .filter(|&i| is_source(i))
        .collect();
    let (mut affected, mut is_controlled) = (HashSet::new(), vec![false; cfg.blocks.len()]);
    while let Some(instruction) = unvisited.pop() {
        let Some(block) = cfg.number_of(instruction).filter(|_| affected.insert(instruction))
        else {
            continue;
        };
        unvisited.extend(instruction.users());
        let ways: HashSet<_> =
            cfg.successors[block].iter().copied().filter(|&next| cfg.can_return[next]).collect();
        if instruction != cfg.blocks[block].terminator() || ways.len() < 2 || is_agreed(block) {
            continue;
        }
        let is_before_join = |&next: &usize| Some(next) != joins[block];
        let between =
            cfg.reach(ways.into_iter().filter(is_before_join), |_, to| is_before_join(&to));
        for inside in (0..between.len()).filter(|&inside| between[inside]) {
            if !std::mem::replace(&mut is_controlled[inside], true) {
                unvisited.extend(cfg.blocks[inside].instructions());
            }
        }
        let at_join = joins[block].into_iter().flat_map(|join| cfg.blocks[join].instructions());
        unvisited.extend(at_join.filter(|instruction| instruction.opcode() == Opcode::Phi));
    }
    (affected, is_controlled)
}

/// Whether an instruction's result may depend on what work-items have written.
pub(crate) fn reads_written_memory(instruction: Value) -> bool {
    match instruction.opcode() {
        Opcode::Load => {
            let function = instruction.function();
            let is_fixed = |origin: &Value| {
                let parameter = function.parameters().iter().position(|it| it == origin);
                parameter.is_some_and(|at| function.has_fixed_pointee(at))
                    || origin.kind() == Kind::Global && origin.is_constant()
            };
            !instruction.has_metadata("invariant.load")
                && !instruction.operands()[0].origins().iter().all(is_fixed)
        }
        Opcode::AtomicUpdate | Opcode::CompareExchange => true,
        Opcode::Call => {
            instruction.type_of() != crate::llvm::Type::void()
                && instruction.callee().is_some_and(|callee| {
                    let is_register =
                        callee.is_declaration() && callee.has_attribute("speculatable");
                    !is_register && !callee.name().starts_with("llvm.")
                })
        }
        _ => false,
    }
}
