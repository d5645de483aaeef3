//! Rewrites one work-item's code as a chunk's.
//!
//! The new blocks are added beside the old, which then become unreachable, except for those that panic.
//! Whatever crosses from one node to another does so in a variable, for `mem2reg` to clean up.

mod arithmetic;
mod control;
mod each_lane;
mod masks;
mod meetings;
mod memory;
mod panics;
mod values;

use std::cell::{Cell, RefCell};

pub(super) use self::each_lane::TEMPORARY;
pub(super) use self::meetings::PERMUTE;
use self::values::{Computed, Parts, Variables};
use super::instruction_set::InstructionSet;
use super::shapes::Shapes;
use super::step::Step;
use super::treatment::Treatment;
use crate::llvm::{Block, Builder, Module, Type, Value};

struct Widener<'a> {
    module: &'a Module,
    step: &'a Step,
    shapes: &'a Shapes<'a>,
    set: &'a InstructionSet,
    /// Whether to spend more code on speed, which the optimiser will then see to.
    is_thorough: bool,
    builder: Builder,
    /// It adds to the new first block.
    prologue: Builder,
    /// The lanes that are work-items, unless all are.
    live: Option<Value>,
    /// Those that run the current node, unless all do. There is at least one.
    mask: Cell<Option<Value>>,
    /// What the current node has computed so far.
    computed: RefCell<Computed>,
    variables: RefCell<Variables>,
    /// For each node, where to go if it may have no lanes, and where if it has some.
    doors: Vec<[Block; 2]>,
    /// For each masked node, a variable: the lanes that are waiting for it.
    queues: Vec<Option<Value>>,
    /// For each of those, another: if it starts a loop, the lanes that last came to that from outside.
    entrants: Vec<Option<Value>>,
}

pub(super) fn run(
    module: &Module,
    step: &Step,
    shapes: &Shapes<'_>,
    set: &InstructionSet,
    is_thorough: bool,
) {
    let (function, nodes) = (step.function, &shapes.flow.nodes);
    let start = function.add_block();
    start.move_before(function.blocks()[0]);
    let doors: Vec<_> = nodes.iter().map(|_| [(); 2].map(|()| function.add_block())).collect();
    Builder::at_end(start).branch(doors[0][1]);

    let (prologue, mask_type) = (Builder::at_start(function), Type::integer(step.chunk.lanes()));
    let queue = || {
        let queue = prologue.alloca(mask_type);
        prologue.store(mask_type.zero(), queue);
        queue
    };
    let widener = Widener {
        module,
        step,
        shapes,
        set,
        is_thorough,
        builder: Builder::at_end(start),
        live: step.live.map(|live| prologue.resize(live, mask_type)),
        mask: Cell::default(),
        computed: RefCell::default(),
        variables: RefCell::default(),
        doors,
        queues: nodes.iter().map(|node| node.is_masked().then(queue)).collect(),
        entrants: nodes.iter().map(|node| node.is_masked().then(queue)).collect(),
        prologue,
    };
    (0..nodes.len()).for_each(|at| widener.node(at));
    widener.fill_variables();
    widener.adapt_panics();
}

impl Widener<'_> {
    fn lanes(&self) -> u32 {
        self.step.chunk.lanes()
    }

    /// Any but a phi or a terminator.
    fn instruction(&self, instruction: Value) {
        let parts = match self.shapes.treatment(instruction) {
            Treatment::Once => vec![self.once(instruction)],
            Treatment::Bases => self.on_bases(instruction),
            Treatment::Lanewise => self.lanewise(instruction),
            Treatment::Private => self.private(instruction),
            Treatment::Rows { step } => self.access_by_rows(instruction, step),
            Treatment::Scattered { may_be_rows } => self.access_anywhere(instruction, may_be_rows),
            Treatment::LastLane => self.store_last_lane(instruction),
            Treatment::Combined => self.combine_updates(instruction),
            Treatment::EachLane => self.each_lane(instruction),
            Treatment::Meeting => self.meet(instruction),
        };
        self.computed.borrow_mut().insert(instruction, parts);
    }

    /// What `then` computes if `condition` holds, and what `otherwise` does if not.
    fn either(
        &self,
        condition: Value,
        then: impl FnOnce() -> Parts,
        otherwise: impl FnOnce() -> Parts,
    ) -> Parts {
        let builder = &self.builder;
        let [yes, no, after] = builder.new_blocks();
        builder.branch_if(condition, yes, no);
        let finish = |parts| {
            builder.branch(after);
            (parts, builder.block())
        };
        builder.enter(yes);
        let (first, yes) = finish(then());
        builder.enter(no);
        let (second, no) = finish(otherwise());
        builder.enter(after);
        first.into_iter().zip(second).map(|(a, b)| builder.choose(&[a, b], &[yes, no])).collect()
    }

    /// Leaves by what `leave` adds, which is rare, unless `condition` holds.
    fn require(&self, condition: Value, leave: impl FnOnce()) {
        let [after, rare] = self.builder.new_blocks();
        self.builder.branch_if(condition, after, rare);
        self.builder.enter(rare);
        leave();
        self.builder.enter(after);
    }
}
