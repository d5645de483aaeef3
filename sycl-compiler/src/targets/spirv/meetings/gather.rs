//! Has a whole group leave once one of its work-items has panicked.
//!
//! That work-item raises a flag, and goes to the barrier that the others will come to next. It could not
//! tell which that is if they had a choice, so a barrier is put in front of any such choice.

use std::collections::{BTreeMap, HashMap};

use super::new_start;
use crate::cfg::Cfg;
use crate::llvm::{Block, Builder, Machine, Module, Opcode, Type, Value};
use crate::passes::{BARRIER, isolate};

/// The group takes every branch that decides on a barrier together. `entry` has no switches.
pub(super) fn run(module: &Module, machine: &Machine, entry: Value) {
    isolate::calls(machine, entry, &module.calls_to(BARRIER));
    let choices = Graph::of(module, entry).choices_after_panics();
    let added = choices.into_iter().map(|branch| barrier(module, &Builder::before(branch)));
    isolate::calls(machine, entry, &Vec::from_iter(added));

    let graph = Graph::of(module, entry);
    let mut panics: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for block in (0..graph.cfg.blocks.len()).filter(|&block| graph.may_panic(block)) {
        if let Some(&stop) = graph.next_barriers(block).first() {
            panics.entry(stop).or_default().push(block);
        }
    }
    if panics.is_empty() {
        return;
    }

    // The flag is the number of the barrier, so that one who is still reading at the last is not misled.
    let (first, builder) = (entry.blocks()[0], Builder::at_end(new_start(entry)));
    let flag = builder.call_by_name(module, "sycl.flag", Type::pointer(), &[]);
    builder.store(Value::integer(32, 0), flag);
    barrier(module, &builder);
    builder.branch(first);
    let [finish] = builder.new_blocks();
    Builder::at_end(finish).leave_with_nothing();
    for (stop, sources) in panics {
        let (block, number) = (graph.cfg.blocks[stop], Value::integer(32, stop as u64));
        for end in graph.copy_panics(&sources) {
            let builder = Builder::before(end);
            builder.store(number, flag);
            builder.branch(block);
            end.delete();
        }
        let (end, builder) = (block.terminator(), Builder::before(block.terminator()));
        let has_failed = builder.equal(builder.load(Type::integer(32), flag), number);
        if graph.next_barriers(stop).contains(&stop) {
            barrier(module, &builder);
        }
        builder.branch_if(has_failed, finish, block.successors()[0]);
        end.delete();
    }
}

fn barrier(module: &Module, builder: &Builder) -> Value {
    builder.call_by_name(module, BARRIER, Type::void(), &[Type::pointer().zero()])
}

/// The control flow, in which each barrier has a block of its own.
struct Graph {
    cfg: Cfg,
    is_barrier: Vec<bool>,
}

impl Graph {
    fn of(module: &Module, entry: Value) -> Self {
        let cfg = Cfg::of(entry);
        let mut is_barrier = vec![false; cfg.blocks.len()];
        for block in module.calls_to(BARRIER).into_iter().filter_map(|call| cfg.number_of(call)) {
            is_barrier[block] = true;
        }
        Self { cfg, is_barrier }
    }

    fn may_panic(&self, block: usize) -> bool {
        let Cfg { can_return, successors, .. } = &self.cfg;
        can_return[block] && successors[block].iter().any(|&next| !can_return[next])
    }

    fn next_barriers(&self, block: usize) -> Vec<usize> {
        let onward = self.cfg.successors[block].iter().copied();
        let reached = self.cfg.reach(onward, |from, _| !self.is_barrier[from]);
        (0..reached.len()).filter(|&at| reached[at] && self.is_barrier[at]).collect()
    }

    /// The branches that decide on a barrier, and that may follow a panic with no barrier between.
    fn choices_after_panics(&self) -> Vec<Value> {
        let (cfg, joins) = (&self.cfg, self.cfg.immediate_post_dominators());
        let is_choice = |block: usize| {
            let is_before_join = |&next: &usize| Some(next) != joins[block];
            let ways = &cfg.successors[block];
            ways.iter().filter(|&&next| cfg.can_return[next]).count() > 1 && {
                let between = cfg.reach(ways.iter().copied().filter(is_before_join), |_, to| {
                    is_before_join(&to)
                });
                between
                    .iter()
                    .zip(&self.is_barrier)
                    .any(|(&is_between, &is_barrier)| is_between && is_barrier)
            }
        };
        let is_choice = Vec::from_iter((0..cfg.blocks.len()).map(is_choice));
        let panics = (0..cfg.blocks.len()).filter(|&block| self.may_panic(block));
        let follows = cfg.reach(panics, |from, _| !self.is_barrier[from] && !is_choice[from]);
        let choices = (0..cfg.blocks.len()).filter(|&block| is_choice[block] && follows[block]);
        choices.map(|block| cfg.blocks[block].terminator()).collect()
    }

    /// Gives `sources` their own copy of the panics that they lead to, and returns the ends of those.
    fn copy_panics(&self, sources: &[usize]) -> Vec<Value> {
        let (cfg, mut copies, mut ends) = (&self.cfg, HashMap::new(), Vec::new());
        let mut unvisited =
            Vec::from_iter(sources.iter().map(|&source| (source, cfg.blocks[source])));
        while let Some((original, block)) = unvisited.pop() {
            for (way, &next) in cfg.successors[original].iter().enumerate() {
                if !cfg.can_return[next] {
                    let copy = *copies.entry(next).or_insert_with(|| {
                        let copy = copy_of(cfg.blocks[next]);
                        unvisited.push((next, copy));
                        copy
                    });
                    block.terminator().set_successor(way, copy);
                }
            }
            ends.extend(Some(block.terminator()).filter(|end| end.opcode() == Opcode::Unreachable));
        }
        ends
    }
}

/// No value of `block` is used outside it.
fn copy_of(block: Block) -> Block {
    let (builder, mut copies) = (Builder::at_end(block.function().add_block()), HashMap::new());
    for instruction in block.instructions() {
        let operands = instruction.operands().into_iter();
        let operands = Vec::from_iter(operands.map(|it| *copies.get(&it).unwrap_or(&it)));
        copies.insert(instruction, builder.copy(instruction, &operands));
    }
    builder.block()
}
