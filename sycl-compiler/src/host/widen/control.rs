//! Takes the chunk from node to node.

use super::Widener;
use crate::host::flow::Way;
use crate::host::treatment::Treatment;
use crate::host::turns;
use crate::llvm::{Opcode, Type, Value};
use crate::passes::BARRIER;

impl Widener<'_> {
    pub(super) fn node(&self, at: usize) {
        let (builder, node) = (&self.builder, &self.shapes.flow.nodes[at]);
        let [unsure, sure] = self.doors[at];
        builder.enter(unsure);
        // The lanes at the end of a loop are in the queue for its start.
        let queue = self.queues[node.repeats.unwrap_or(at)];
        let waiting = |queue: Value| builder.load(queue.allocated_type(), queue);
        if let Some(queue) = queue {
            self.require(builder.not(builder.is_zero(waiting(queue))), || {
                let phis = node.blocks.iter().flat_map(|block| block.phis());
                phis.for_each(|phi| self.forget_arrival(phi));
                self.variables.borrow_mut().endings.push((at, builder.block(), None));
                self.go_on(at, &[]);
            });
        }
        builder.branch(sure);

        builder.enter(sure);
        if let Some(start) = node.repeats {
            if self.step.is_grouped && turns::are_taken_in(self.shapes, [start, at]) {
                self.count_round();
            }
            return builder.branch(self.doors[start][1]);
        }
        let mask = queue.map(waiting).or(self.live);
        queue.inspect(|&queue| _ = builder.store(queue.allocated_type().zero(), queue));
        let is_dear_if_masked = |access: Value| match self.shapes.treatment(access) {
            Treatment::Rows { .. } => !self.set.has_mask_registers,
            treatment => treatment == Treatment::EachLane,
        };
        // A copy of such a node serves when all lanes run. Chunks that stopped at two copies of a barrier
        // would seem to have parted.
        let has_copy = self.is_thorough
            && node.instructions().filter(|it| it.accessed().is_some()).any(is_dear_if_masked)
            && !node.instructions().any(|it| it.is_call_to(BARRIER));
        if let Some(mask) = mask.filter(|_| has_copy) {
            self.require(builder.not(self.is_full(mask)), || self.run_node(at, None));
        }
        self.run_node(at, mask);
    }

    /// Pauses when the chunk's turn is over.
    fn count_round(&self) {
        let (builder, word) = (&self.builder, Type::integer(64));
        let (left, all) = (self.prologue.alloca(word), Value::integer(64, turns::ROUNDS));
        self.prologue.store(all, left);
        let fewer = builder.subtract(builder.load(word, left), word.number(1));
        builder.store(fewer, left);
        let pause = || {
            builder.call_by_name(
                self.module,
                turns::PAUSE,
                Type::void(),
                &[Type::pointer().zero()],
            );
            builder.store(all, left);
            Vec::new()
        };
        self.either(builder.is_zero(fewer), pause, Vec::new);
    }

    fn run_node(&self, at: usize, mask: Option<Value>) {
        let (builder, node) = (&self.builder, &self.shapes.flow.nodes[at]);
        self.mask.set(mask);
        for instruction in node.instructions() {
            match instruction.opcode() {
                Opcode::Phi => {
                    let parts = self.take_arrival(instruction);
                    self.computed.borrow_mut().insert(instruction, parts);
                }
                Opcode::Branch => self.leave_if_panicking(instruction),
                Opcode::Return => builder.leave(self.scalar(instruction.operands()[0])),
                _ => self.instruction(instruction),
            }
        }
        let (ending, running) = (builder.block(), self.running());
        let follow = |way: Way| {
            self.send(at, way, running);
            self.go_on(at, &[way]);
        };
        match (node.condition(), &node.ways[..]) {
            (Some(condition), &[then, otherwise]) if self.shapes.is_uniform(condition) => {
                self.require(self.scalar(condition), || follow(otherwise));
                follow(then);
            }
            (Some(condition), ways @ &[then, otherwise]) => {
                let holds = self.bits_of_branch(condition, at);
                self.send(at, then, builder.and(running, holds));
                self.send(at, otherwise, builder.and(running, builder.not(holds)));
                builder.branch(self.doors[node.next(ways)][0]);
            }
            (_, ways) => ways.iter().copied().for_each(follow),
        }
        self.variables.borrow_mut().endings.push((at, ending, Some(self.computed.take())));
    }

    /// Has `lanes`, of which there may be none, wait at the end of `way`.
    fn send(&self, from: usize, way: Way, lanes: Value) {
        let (builder, nodes) = (&self.builder, &self.shapes.flow.nodes);
        if let Some(queue) = self.queues[nodes[way.node].repeats.unwrap_or(way.node)] {
            let waiting = builder.or(builder.load(lanes.type_of(), queue), lanes);
            builder.store(waiting, queue);
            self.entrants[way.node].inspect(|&entrants| _ = builder.store(waiting, entrants));
        }
        let (node, phis) = (&nodes[from], way.block.phis());
        let only = node.waiting.contains(&way.node).then_some(lanes);
        let arrive = || {
            for &phi in &phis {
                let mut incoming = phi.incoming().into_iter();
                let own = incoming.find(|(_, block)| Some(block) == node.blocks.last());
                self.arrive(phi, own.expect("a phi has a value for each way in").0, only);
            }
            Vec::new()
        };
        // In most rounds of a long loop, no lane leaves.
        if only.is_some() && !phis.is_empty() && nodes[way.node].depth < node.depth {
            self.either(builder.is_zero(lanes), Vec::new, arrive);
        } else {
            arrive();
        }
    }

    /// `taken` is the way that all the node's lanes took, if it had any.
    fn go_on(&self, from: usize, taken: &[Way]) {
        let next = self.shapes.flow.nodes[from].next(taken);
        self.builder
            .branch(self.doors[next][usize::from(taken.iter().any(|way| way.node == next))]);
    }
}
