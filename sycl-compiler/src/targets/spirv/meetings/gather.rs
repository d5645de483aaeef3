//! Takes a work-item that has panicked to the barriers that the rest of its group still goes to.
//!
//! Barriers cut a kernel into *stretches*, and a dead work-item skips from the start of each to its end.
//! Where a stretch has several ends it cannot know which the group will take. So those share one
//! barrier, at which it raises a flag, and the whole group leaves.

use std::collections::HashMap;

use super::flags::{Flags, barrier};
use super::{Stop, cut, new_start};
use crate::cfg::reverse_post_order;
use crate::llvm::{Block, Builder, Machine, Module, Opcode, Type, Value};
use crate::passes::BARRIER;

/// Blocks that are joined by no barrier.
struct Stretch {
    blocks: Vec<Block>,
    /// Where a dead work-item goes in their place.
    skip: Block,
}

struct Gatherer<'a> {
    module: &'a Module,
    entry: Value,
    stops: Vec<Stop>,
    stretches: Vec<Stretch>,
    flags: Option<Flags<'a>>,
    /// Variables: whether the work-item has panicked, and the end of a stretch that it has come to.
    is_dead: Value,
    way: Value,
    finish: Block,
}

pub(super) fn run(module: &Module, machine: &Machine, entry: Value) {
    let stops = cut(module, machine, entry, &[BARRIER]);
    // For the time being, a stretch ends as the kernel does.
    stops.iter().for_each(|stop| Builder::at_end(stop.before).leave_with_nothing());
    let first = entry.blocks()[0];
    let starts = Vec::from_iter(stops.iter().map(|stop| stop.after).chain([first]));
    let stretches = stretches(entry, &starts);

    let builder = Builder::at_end(new_start(entry));
    let [is_dead, way] = [1, 32].map(|bits| builder.alloca(Type::integer(bits)));
    builder.store(Value::integer(1, 0), is_dead);
    let finish = entry.add_block();
    let mut gatherer =
        Gatherer { module, entry, stops, stretches, flags: None, is_dead, way, finish };
    if gatherer.stretches.iter().any(|stretch| gatherer.ways_out_of(stretch).len() > 1) {
        gatherer.flags = Some(Flags::new(module, &builder, &[Value::integer(32, 0)]));
    }
    gatherer.enter(&builder, first);
    gatherer.stretches.iter().for_each(|stretch| gatherer.close(stretch));
    Builder::at_end(finish).leave_with_nothing();
}

fn is_end(block: Block) -> bool {
    block.terminator().opcode() == Opcode::Return
}

/// Panics do not join stretches: each gets its own copy of those that it leads to.
fn stretches(entry: Value, starts: &[Block]) -> Vec<Stretch> {
    let blocks = entry.blocks();
    let mut before: HashMap<_, Vec<_>> = HashMap::new();
    for &block in &blocks {
        block
            .successors()
            .into_iter()
            .for_each(|next| before.entry(Some(next)).or_default().push(Some(block)));
    }
    before.insert(None, blocks.iter().copied().filter(|&block| is_end(block)).map(Some).collect());
    let earlier = |block| before.get(&block).cloned().unwrap_or_default();
    let living: std::collections::HashSet<_> =
        reverse_post_order(None, earlier).into_iter().flatten().collect();

    let mut stretches: Vec<Stretch> = Vec::new();
    for &start in starts {
        if stretches.iter().any(|stretch| stretch.blocks.contains(&start)) {
            continue;
        }
        let mut blocks = reverse_post_order(start, |block| {
            let neighbours =
                block.successors().into_iter().chain(earlier(Some(block)).into_iter().flatten());
            neighbours.filter(|other| living.contains(&block) && living.contains(other)).collect()
        });
        copy_onward(entry, &mut blocks);
        stretches.push(Stretch { blocks, skip: entry.add_block() });
    }
    stretches
}

/// Adds to `blocks` a copy of every other block that they lead to. No value is used outside its block.
fn copy_onward(entry: Value, blocks: &mut Vec<Block>) {
    let mut own: HashMap<_, _> = blocks.iter().map(|&block| (block, block)).collect();
    let mut at = 0;
    while let Some(&block) = blocks.get(at) {
        for (way, next) in block.successors().into_iter().enumerate() {
            let copy = *own.entry(next).or_insert_with(|| {
                let (builder, mut copies) = (Builder::at_end(entry.add_block()), HashMap::new());
                for instruction in next.instructions() {
                    let operands = instruction.operands().into_iter();
                    let operands =
                        Vec::from_iter(operands.map(|it| *copies.get(&it).unwrap_or(&it)));
                    copies.insert(instruction, builder.copy(instruction, &operands));
                }
                blocks.push(builder.block());
                builder.block()
            });
            block.terminator().set_successor(way, copy);
        }
        at += 1;
    }
}

impl Gatherer<'_> {
    /// Where an end of a stretch leads after its barrier, or `None` if it is the kernel's.
    fn after(&self, end: Block) -> Option<Block> {
        self.stops.iter().find(|stop| stop.before == end).map(|stop| stop.after)
    }

    fn ways_out_of(&self, stretch: &Stretch) -> Vec<Option<Block>> {
        let mut ways = Vec::new();
        for way in stretch.blocks.iter().filter(|&&it| is_end(it)).map(|&end| self.after(end)) {
            if !ways.contains(&way) {
                ways.push(way);
            }
        }
        ways
    }

    /// Goes to the start of a stretch, or past it.
    fn enter(&self, builder: &Builder, start: Block) {
        let stretch = self.stretches.iter().find(|stretch| stretch.blocks.contains(&start));
        let skip = stretch.expect("each start has a stretch").skip;
        builder.branch_if(builder.load(Type::integer(1), self.is_dead), skip, start);
    }

    fn close(&self, stretch: &Stretch) {
        let (ways, join) = (self.ways_out_of(stretch), self.entry.add_block());
        for &block in &stretch.blocks {
            let end = block.terminator();
            let builder = Builder::before(end);
            match end.opcode() {
                Opcode::Unreachable => builder.branch(stretch.skip),
                Opcode::Return => {
                    let way = ways.iter().position(|&way| way == self.after(block));
                    builder.store(Value::integer(32, way.unwrap_or(0) as u64), self.way);
                    builder.branch(join);
                }
                _ => continue,
            }
            end.delete();
        }
        let (dead, builder) = (Builder::at_end(stretch.skip), Builder::at_end(join));
        dead.store(Value::integer(1, 1), self.is_dead);
        match (&ways[..], &self.flags) {
            (&[Some(after)], _) => {
                barrier(self.module, &builder);
                self.enter(&builder, after);
            }
            ([_, _, ..], Some(flags)) => {
                let flag = Value::integer(32, 0);
                flags.raise(&dead, flag);
                dead.store(Value::integer(32, 0), self.way);
                let ([has_failed], onward) = (flags.meet(&builder, [flag]), self.entry.add_block());
                builder.branch_if(has_failed, self.finish, onward);
                builder.enter(onward);
                builder.store(Value::integer(1, 0), self.is_dead);
                let ways = Vec::from_iter(ways.iter().map(|way| way.unwrap_or(self.finish)));
                builder.switch(builder.load(Type::integer(32), self.way), &ways);
            }
            _ => builder.branch(self.finish),
        }
        dead.branch(join);
    }
}
