//! If any running lane is about to panic, the whole chunk leaves for the code that reports it, with the
//! values of the first such lane. That code stays as it was.

use std::mem::offset_of;

use super::Widener;
use crate::host::step::Step;
use crate::host::work_item_loops::note;
use crate::llvm::{Block, Builder, Kind, Opcode, Value};
use crate::support::abi::Progress;

impl Widener<'_> {
    fn is_doomed(&self, block: Block) -> bool {
        self.shapes.flow.node_of(block).is_none()
    }

    /// Whether doomed code can have `value` only from a variable.
    fn is_lane_s_own(&self, value: Value) -> bool {
        value.kind() == Kind::Instruction && !self.is_doomed(value.block())
            || [self.step.column, self.step.row].contains(&value)
    }

    fn blamed(&self, value: Value) -> Value {
        let blamed = &mut self.variables.borrow_mut().blamed;
        *blamed.entry(value).or_insert_with(|| self.prologue.alloca(value.type_of()))
    }

    /// Tells the runtime whose panic it will be.
    pub(super) fn blame(&self, lane: Value) {
        let Step { progress, number, is_grouped, .. } = *self.step;
        note(&self.builder, progress, offset_of!(Progress, lane), lane);
        if is_grouped {
            note(&self.builder, progress, offset_of!(Progress, round), number);
        }
    }

    pub(super) fn leave_if_panicking(&self, branch: Value) {
        let (builder, from) = (&self.builder, branch.block());
        let successors = from.successors();
        let Some(side) = successors.iter().position(|&block| self.is_doomed(block)) else { return };
        let (doomed, condition, is_safe_if) = (successors[side], branch.condition(), side == 1);
        if doomed.first_instruction().opcode() == Opcode::Unreachable {
            return;
        }
        let leave = |lanes| self.leave_for(doomed, from, self.first_of(lanes));
        if self.shapes.is_uniform(condition) {
            let holds = self.scalar(condition);
            return self.require(if is_safe_if { holds } else { builder.not(holds) }, || {
                leave(self.running())
            });
        }
        let check = || {
            let holds = self.bits(condition);
            let failing =
                builder.and(self.running(), if is_safe_if { builder.not(holds) } else { holds });
            self.require(builder.is_zero(failing), || leave(failing));
            Vec::new()
        };
        match self.surely(condition, is_safe_if) {
            Some(is_safe) => self.either(self.as_a_rule(is_safe), Vec::new, check),
            None => check(),
        };
    }

    fn as_a_rule(&self, holds: Value) -> Value {
        self.builder.intrinsic("expect", &[holds.type_of()], &[holds, holds.type_of().all_ones()])
    }

    fn leave_for(&self, doomed: Block, from: Block, lane: Value) {
        let cfg = &self.shapes.flow.cfg;
        self.blame(lane);
        let reached = cfg.reach(cfg.number_of(doomed.terminator()), |_, _| true);
        let is_reached =
            |block: Block| cfg.number_of(block.terminator()).is_some_and(|at| reached[at]);
        let mut needed = Vec::new();
        for block in (0..cfg.blocks.len()).filter(|&at| reached[at]).map(|at| cfg.blocks[at]) {
            for instruction in block.instructions() {
                if instruction.opcode() != Opcode::Phi {
                    needed.extend(instruction.operands());
                    continue;
                }
                for (value, source) in instruction.incoming() {
                    if source == from && block == doomed {
                        self.builder.store(self.at_lane(value, lane), self.blamed(instruction));
                    }
                    needed.extend(is_reached(source).then_some(value));
                }
            }
        }
        let mut seen = std::collections::HashSet::new();
        for value in needed.into_iter().filter(|&it| self.is_lane_s_own(it) && seen.insert(it)) {
            self.builder.store(self.at_lane(value, lane), self.blamed(value));
        }
        self.builder.branch(doomed);
    }

    /// Has the doomed blocks read the variables.
    pub(super) fn adapt_panics(&self) {
        let blocks = self.shapes.flow.cfg.blocks.iter().copied().filter(|&it| self.is_doomed(it));
        let blocks: Vec<_> = blocks.collect();
        for phi in blocks.iter().flat_map(|block| block.phis()).collect::<Vec<_>>() {
            let variable = self.blamed(phi);
            for (value, source) in phi.incoming().into_iter().filter(|(_, it)| blocks.contains(it))
            {
                Builder::before(source.terminator()).store(value, variable);
            }
            phi.replace_with(
                Builder::before(phi.block().first_after_phis()).load(phi.type_of(), variable),
            );
            phi.delete();
        }
        for instruction in blocks.into_iter().flat_map(Block::instructions) {
            for value in instruction.operands().into_iter().filter(|&it| self.is_lane_s_own(it)) {
                let own = Builder::before(instruction).load(value.type_of(), self.blamed(value));
                instruction.replace_operand(value, own);
            }
        }
    }
}
