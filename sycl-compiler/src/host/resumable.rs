//! Makes a step return at each barrier, and go on from there when it is called again.
//!
//! A value that is needed across a barrier is computed anew if only the arguments and the ids decide it.
//! Otherwise it waits in the chunk's frame, and so do the chunk's variables.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::step::{OUTSIDE, Step};
use super::treatment::is_arithmetic;
use super::turns::PAUSE;
use super::widen::TEMPORARY;
use crate::cfg::Cfg;
use crate::llvm::{Block, Builder, Kind, Machine, Opcode, Type, Value};
use crate::passes::BARRIER;

/// How a step is split.
pub(super) struct Regions {
    /// For each state that it can start from, those that it can end in.
    pub(super) successors: Vec<BTreeSet<u64>>,
    /// The states that are no barrier, but only the end of a chunk's turn.
    pub(super) pauses: BTreeSet<u64>,
    pub(super) frame: Frame,
}

impl Regions {
    /// The pauses that a chunk may go through from `state`, and the other states that it may end in.
    pub(super) fn after(&self, state: u64) -> (BTreeSet<u64>, BTreeSet<u64>) {
        let (mut unvisited, mut seen) = (vec![state], BTreeSet::new());
        while let Some(state) = unvisited.pop() {
            let new = self.successors[state as usize].iter().filter(|&&next| seen.insert(next));
            unvisited.extend(new.filter(|next| self.pauses.contains(next)));
        }
        seen.into_iter().partition(|state| self.pauses.contains(state))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub(super) bytes: u64,
    pub(super) alignment: u64,
}

impl Frame {
    fn reserve(&mut self, bytes: u64, alignment: u64) -> u64 {
        let offset = self.bytes.next_multiple_of(alignment);
        *self = Self { bytes: offset + bytes, alignment: self.alignment.max(alignment) };
        offset
    }
}

/// A group of one chunk is past a barrier as soon as it gets there, if `is_alone`.
pub(super) fn run(machine: &Machine, step: &Step, is_alone: bool) -> Regions {
    let (function, mut frame) = (step.function, Frame { bytes: 0, alignment: 1 });
    machine.run_on_function(function, "unreachableblockelim");
    let mut barriers: Vec<_> =
        function.instructions().into_iter().filter(|it| it.is_call_to(BARRIER)).collect();
    barriers.extract_if(.., |_| is_alone).for_each(Value::delete);
    let numbered = (1..).zip(&barriers);
    let pauses = numbered.filter(|(_, it)| it.is_call_to(PAUSE)).map(|(state, _)| state).collect();
    if barriers.is_empty() {
        return Regions { successors: vec![BTreeSet::from([OUTSIDE])], pauses, frame };
    }

    let (start, old_start) = (function.add_block(), function.blocks()[0]);
    start.move_before(old_start);
    Builder::at_end(start).branch(old_start);
    for alloca in function.instructions().into_iter().filter(|it| it.opcode() == Opcode::Alloca) {
        let prologue = Builder::before(start.terminator());
        if alloca.has_metadata(TEMPORARY) {
            prologue.take(alloca);
        } else {
            let offset =
                frame.reserve(machine.size_of(alloca.allocated_type()), alloca.alignment());
            alloca.replace_with(prologue.offset(step.frame, offset));
            alloca.delete();
        }
    }
    let resumptions: Vec<_> = barriers.iter().map(|&barrier| end_block_at(barrier)).collect();
    let mut recomputer = Recomputer { step, start, answers: HashMap::new() };
    let mut crossings = crossings(&Cfg::of(function), &resumptions);
    crossings.retain(|&(value, _)| !recomputer.hoist(value));

    let offsets = assign_slots(machine, &crossings, &mut frame);
    let variables: Vec<_> = crossings.iter().map(|&(value, _)| demote(value)).collect();
    for (at, (&barrier, &resumption)) in barriers.iter().zip(&resumptions).enumerate() {
        let (leaving, entering) =
            (Builder::before(barrier), Builder::before(resumption.first_instruction()));
        for kept in (0..crossings.len()).filter(|&kept| crossings[kept].1.contains(&at)) {
            let (variable, of) = (variables[kept], variables[kept].allocated_type());
            let (slot, alignment) = (
                |builder: &Builder| builder.offset(step.frame, offsets[kept]),
                alignment(machine, of),
            );
            // Truth values share their bytes, so an idle lane's poison would spread.
            let value = leaving.load(of, variable);
            let is_packed = of.lanes().is_some() && of.element() == Type::integer(1);
            let value = if is_packed { leaving.freeze(value) } else { value };
            leaving.store(value, slot(&leaving)).aligned(alignment);
            entering.store(entering.load(of, slot(&entering)).aligned(alignment), variable);
        }
        leaving.store(barrier.arguments()[0], step.site);
        leaving.leave(Value::integer(32, at as u64 + 1));
        [barrier.next().expect("a branch follows it"), barrier].into_iter().for_each(Value::delete);
    }
    let entries = [start.successors(), resumptions].concat();
    start.terminator().delete();
    Builder::at_end(start).switch(step.state, &entries);

    let cfg = Cfg::of(function);
    let ends = |entry: &Block| {
        let reached = cfg.reach(cfg.number_of(entry.terminator()), |_, _| true);
        let ends =
            (0..cfg.blocks.len()).filter(|&at| reached[at]).map(|at| cfg.blocks[at].terminator());
        let states = ends.filter(|end| end.opcode() == Opcode::Return).map(|end| end.operands()[0]);
        states.map(|state| state.as_integer().unwrap_or(OUTSIDE)).collect()
    };
    let successors = entries.iter().map(ends).collect();
    machine.run_on_function(function, "mem2reg");
    frame.reserve(0, frame.alignment);
    Regions { successors, pauses, frame }
}

/// Moves `barrier`, and all before it, to a new block. The rest's is returned.
fn end_block_at(barrier: Value) -> Block {
    let (tail, function) = (barrier.block(), barrier.function());
    let head = function.add_block();
    for end in function.blocks().into_iter().filter(|&it| it != head).map(Block::terminator) {
        let ways = end.block().successors().into_iter().enumerate();
        ways.filter(|&(_, to)| to == tail).for_each(|(at, _)| end.set_successor(at, head));
    }
    let (builder, instructions) = (Builder::at_end(head), tail.instructions());
    let count = instructions.iter().position(|&it| it == barrier).map_or(0, |at| at + 1);
    instructions[..count].iter().for_each(|&instruction| builder.take(instruction));
    builder.branch(tail);
    // The next barrier may be in the same block, and must not take this one's beginning along.
    let resumption = function.add_block();
    Builder::at_end(resumption).branch(tail);
    head.terminator().set_successor(0, resumption);
    resumption
}

/// Each use of `value`: the user, the operand's position, and the instruction before which it is needed.
fn uses(value: Value) -> Vec<(Value, usize, Value)> {
    let mut seen = HashSet::new();
    let users = value.users().into_iter().filter(|&user| seen.insert(user));
    let each = users.flat_map(|user| {
        let operands = user.operands().into_iter().enumerate().filter(|&(_, it)| it == value);
        operands.map(move |(at, _)| match user.opcode() {
            Opcode::Phi => (user, at, user.incoming()[at].1.terminator()),
            _ => (user, at, user),
        })
    });
    each.collect()
}

/// The values that are live at any of `resumptions`, each with the positions of those.
fn crossings(cfg: &Cfg, resumptions: &[Block]) -> Vec<(Value, BTreeSet<usize>)> {
    let numbers: Vec<_> = resumptions.iter().map(|it| cfg.number_of(it.terminator())).collect();
    let mut found = Vec::new();
    for (home, block) in cfg.blocks.iter().enumerate().skip(1) {
        for value in block.instructions() {
            let needs = uses(value).into_iter().filter_map(|(.., place)| cfg.number_of(place));
            let (mut unvisited, mut live) = (Vec::from_iter(needs), HashSet::new());
            while let Some(at) = unvisited.pop() {
                if at != home && live.insert(Some(at)) {
                    unvisited.extend(&cfg.predecessors[at]);
                }
            }
            let crossed: BTreeSet<_> =
                (0..numbers.len()).filter(|&at| live.contains(&numbers[at])).collect();
            found.extend((!crossed.is_empty()).then_some((value, crossed)));
        }
    }
    found
}

/// Moves values to the block that every call of the step starts with.
struct Recomputer<'a> {
    step: &'a Step,
    start: Block,
    answers: HashMap<Value, bool>,
}

impl Recomputer<'_> {
    /// Says whether `value` is there now.
    fn hoist(&mut self, value: Value) -> bool {
        if value.kind() != Kind::Instruction || value.block() == self.start {
            return true;
        }
        if let Some(&answer) = self.answers.get(&value) {
            return answer;
        }
        let is_harmless = match value.opcode() {
            Opcode::Load => !value.is_volatile() && self.is_fixed_field(value.operands()[0]),
            Opcode::WithLane | Opcode::Pick => true,
            _ => is_arithmetic(value),
        };
        let answer = is_harmless && value.operands().into_iter().all(|operand| self.hoist(operand));
        if answer {
            // These hold only where it was: a field may belong to another variant of an enum.
            ["noundef", "range", "nonnull", "align", "dereferenceable"]
                .into_iter()
                .for_each(|it| value.remove_metadata(it));
            Builder::before(self.start.terminator()).take(value);
        }
        self.answers.insert(value, answer);
        answer
    }

    fn is_fixed_field(&self, pointer: Value) -> bool {
        let is_fixed = |pointer| [self.step.block, self.step.share].contains(&pointer);
        is_fixed(pointer)
            || pointer.opcode() == Opcode::ElementPointer
                && matches!(pointer.operands()[..], [base, by] if is_fixed(base) && by.kind() == Kind::Integer)
    }
}

fn alignment(machine: &Machine, of: Type) -> u64 {
    machine.size_of(of).next_power_of_two().min(64)
}

/// Each value's offset in the frame. A phi shares one with the values that it takes, where no barrier
/// needs both, so that what a region leaves alone is not moved.
fn assign_slots(
    machine: &Machine,
    crossings: &[(Value, BTreeSet<usize>)],
    frame: &mut Frame,
) -> Vec<u64> {
    let mut slots: Vec<(u64, Vec<Value>, BTreeSet<usize>)> = Vec::new();
    let takes = |phi: Value, value| phi.opcode() == Opcode::Phi && phi.operands().contains(&value);
    let mut offset = |(value, crossed): &(Value, BTreeSet<usize>)| {
        let shared = slots.iter().position(|(_, members, busy)| {
            busy.is_disjoint(crossed)
                && members.iter().any(|&it| takes(it, *value) || takes(*value, it))
        });
        let at = shared.unwrap_or_else(|| {
            let of = value.type_of();
            slots.push((
                frame.reserve(machine.size_of(of), alignment(machine, of)),
                Vec::new(),
                BTreeSet::new(),
            ));
            slots.len() - 1
        });
        slots[at].1.push(*value);
        slots[at].2.extend(crossed);
        slots[at].0
    };
    crossings.iter().map(&mut offset).collect()
}

/// Has every use of `value` read it from a new variable.
fn demote(value: Value) -> Value {
    let variable = Builder::at_start(value.function()).alloca(value.type_of());
    let mut loads = HashMap::new();
    for (user, at, place) in uses(value) {
        let load = || Builder::before(place).load(value.type_of(), variable);
        user.set_operand(at, *loads.entry(place).or_insert_with(load));
    }
    let after = if value.opcode() == Opcode::Phi {
        Some(value.block().first_after_phis())
    } else {
        value.next()
    };
    Builder::before(after.expect("a value does not end a block")).store(value, variable);
    variable
}
